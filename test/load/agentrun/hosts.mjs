// The hosts that the conformance run uses.
import { convertDocument } from "../../../dist/load/agentrun/document.js";

/** Every object inside a value, itself included. */
function objectsIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return [value, ...Object.values(value).flatMap(objectsIn)];
}

function toolsFor(document, run) {
  const names = objectsIn(document).flatMap((part) =>
    part.node ? [part.tool ?? [], part.tools ?? []].flat() : [],
  );
  return Object.fromEntries(
    names.map((name) => [name, { run: (_, { address }) => run(address, name) }]),
  );
}

/** The converted node at an address, and the number of each item or round on the way to it. */
function follow(address, converted) {
  let node = { workflow: converted };
  let inChildren;
  let nodes;
  const numbers = [];
  for (const segment of address.split("/").filter((part) => !part.startsWith("$"))) {
    if (node.workflow) {
      nodes = objectsIn(node.workflow.steps);
      inChildren = new Set(nodes.flatMap((part) => objectsIn(part.workflow)));
    }
    const [, label, number] = /^(.*?)(?:\[(\d+)\])?$/.exec(segment);
    node = nodes.find((part) => part.node && part.label === label && !inChildren.has(part));
    if (number !== undefined) numbers.push(number);
  }
  return { node, numbers };
}

/** The path by which a case's script knows the call at a Docket address. */
function executionPath(address, document) {
  const origins = new Map();
  const { node, numbers } = follow(
    address,
    convertDocument(document, [], { origins, report() {} }),
  );
  const steps = [];
  let owner = document;
  for (const step of origins.get(node)) {
    if (owner.node === "map") steps.push("items", numbers.shift());
    if (owner.node === "loop") steps.push("iterations", numbers.shift());
    if (!(owner.node && ["until", "when", "verify"].includes(step))) steps.push(step);
    owner = owner[step];
  }
  return `/${steps.join("/")}`;
}

function siftAnswers(items) {
  const entries = items.flatMap(({ answers }, index) =>
    Object.entries(answers).map(([id, answer]) => [`item_${index}.${id}`, answer]),
  );
  return Object.fromEntries(entries);
}

/** Replies from a case's script. `unscripted` gathers the calls that it has no reply for. */
export function scriptedHost(document, script) {
  const unscripted = [];

  function replyTo(channel, address) {
    const path = executionPath(address, document);
    const reply = script[channel]?.[path];
    if (!reply) unscripted.push(`${channel} ${path}`);
    if (!reply || "throw" in reply) throw new Error(JSON.stringify(reply?.throw ?? "No reply"));
    return reply;
  }

  const host = {
    async agent({ address }) {
      const { submission, markdown } = replyTo("gen", address);
      return { value: markdown ?? submission };
    },
    async judge({ address }) {
      const { answers, items } = replyTo("judge", address);
      return { answers: answers ?? siftAnswers(items) };
    },
    tools: toolsFor(document, (address) => replyTo("effect", address).result),
  };
  return { host, unscripted };
}

/** A small value that fits a plain schema. */
function sample(schema = { type: "string" }) {
  if ("const" in schema || schema.enum) return schema.const ?? schema.enum[0];
  if (schema.type === "array") return [sample(schema.items)];
  if (schema.type !== "object")
    return { boolean: true, number: 1, integer: 1 }[schema.type] ?? "text";
  return Object.fromEntries(
    (schema.required ?? []).map((key) => [key, sample(schema.properties?.[key])]),
  );
}

/** Says yes to every question, takes the first of every choice, and returns whatever fits. */
export function agreeableHost(document) {
  const answer = ({ type, criteria }) => type === "noul" || Object.keys(criteria)[0];
  const outOf = (name) => objectsIn(document).find(({ tool }) => tool === name).out;
  return {
    agent: async ({ out }) => ({ value: sample(out) }),
    judge: async ({ questions }) => ({
      value: Object.fromEntries(
        Object.entries(questions).map(([id, question]) => [id, answer(question)]),
      ),
    }),
    tools: toolsFor(document, (_, name) => sample(document.schemas[outOf(name)])),
  };
}
