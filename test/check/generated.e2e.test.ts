// Random workflows, run against a random host, hold the checker and the plan to their word.
import fc from "fast-check";
import { expect, test } from "vitest";
import { plan } from "../../src/check/bounds/plan.js";
import { parse, run } from "../../src/index.js";
import { COUNTS } from "../../src/protocol/usage.js";
import { document } from "../support/workflows.js";
import { diagnose } from "./diagnose.js";

const VALUE = {
  type: "object",
  required: ["ok", "list"],
  properties: {
    ok: { type: "boolean" },
    kind: { enum: ["x", "y"] },
    list: { type: "array", maxItems: 3, items: { $ref: "#/schemas/Value" } },
  },
};
const LITERAL = "{ ok: true, list: [] }";
const REST = {
  schemas: {
    Value: VALUE,
    Good: { type: "object", properties: { ok: { type: "boolean", description: "Is it good?" } } },
  },
  input: { type: "object", required: ["a"], properties: { a: VALUE, b: VALUE } },
};

/** Choices that follow from a stream of numbers. */
function chooser(stream) {
  const below = (bound) => stream.next().value % bound;
  return { below, among: (...options) => options[below(options.length)] };
}

function createNodes({ below, among }) {
  let count = 0;
  const key = () => among("a", "a", "b", "c", "d", "item", "feedback.previous.c", "c.item");
  const read = () => `{${key()}${among("", ".ok", ".ok", ".kind", ".kind?", ".list", "?")}}`;
  const condition = () =>
    among(
      "a.ok",
      "!a.ok",
      `${key()}.ok`,
      `${key()} != null`,
      `${key()} == null`,
      `${key()}?.kind == "x"`,
      "!error",
      "round > 0",
      "feedback != null",
    );
  const as = () => among("b", "c", "d");
  const items = () => `{${key()}.list}`;
  const block = (depth) => Array.from({ length: 1 + below(2) }, () => node(depth - 1));
  const checks = () => [
    among(
      { assert: condition(), feedback: read() },
      { node: "judge", label: `n${count++}`, state: read(), out: "Good" },
    ),
  ];
  const agent = () => ({
    node: "agent",
    instructions: "Go.",
    state: [read(), "{feedback?}"].slice(0, 1 + below(2)),
    out: "Value",
    as: as(),
    tools: ["make"],
    maxTurns: 4,
    maxToolCalls: 2,
    lifetime: among("task", "workflow"),
  });
  const leaves = [
    () => ({ node: "tool", tool: "make", args: read(), out: "Value", as: as() }),
    () => ({ node: "tool", tool: "make", out: "Value", as: as() }),
    () => ({ node: "judge", state: read(), out: "Good", as: as() }),
    () => ({
      node: "code",
      code: `s => s.a.ok ? { ${as()}: ${LITERAL} } : { ${as()}: ${LITERAL} }`,
    }),
    () => ({ node: "escalate", when: condition(), reason: read() }),
    () => ({ node: "sift", items: items(), out: "Good", batch: 2 }),
    () => ({
      node: "pick",
      items: items(),
      describe: read(),
      instructions: "Go.",
      allowNone: true,
      as: "c",
    }),
    agent,
    () => ({ ...agent(), verify: { checks: checks(), onExhausted: "escalate" } }),
  ];
  const holders = [
    (depth) => ({ node: "group", body: block(depth) }),
    (depth) => ({ node: "parallel", branches: [block(depth), block(depth)] }),
    (depth) => ({ node: "map", items: items(), body: block(depth), result: read() }),
    (depth) => ({
      node: "router",
      ...among(
        { value: `{${key()}.kind}`, otherwise: "y" },
        { state: read(), instructions: "Go." },
      ),
      branches: { x: { body: block(depth) }, y: { body: block(depth) } },
    }),
    (depth) => ({
      node: "loop",
      body: block(depth),
      until: condition(),
      maxIters: 3,
      indexAs: "round",
      onExhausted: among("continue", "escalate", "fail"),
    }),
    (depth) => ({
      node: "verify",
      body: [{ ...agent(), label: `n${count++}`, state: ["feedback"] }, ...block(depth)],
      checks: checks(),
      onExhausted: among("escalate", "fail"),
    }),
  ];
  function node(depth) {
    const fields = depth > 0 && below(2) ? among(...holders)(depth) : among(...leaves)();
    const when = below(4) === 0 ? { when: condition() } : {};
    return {
      label: `n${count++}`,
      ...when,
      ...(below(8) === 0 && { failedAs: "error" }),
      ...fields,
    };
  }
  return node;
}

function createValue({ below, among }, depth = 2) {
  const list = Array.from({ length: depth && below(4) }, () =>
    createValue({ below, among }, depth - 1),
  );
  return { ok: among(true, false), list, ...among({}, { kind: "x" }, { kind: "y" }) };
}

function createHost(random) {
  const { below, among } = random;
  const answer = ({ type, criteria }) =>
    type === "noul" ? among(true, false) : among(...Object.keys(criteria));
  return {
    judge: async ({ questions }) => ({
      value: Object.fromEntries(
        Object.entries(questions).map(([id, asked]) => [id, answer(asked)]),
      ),
    }),
    agent: async () =>
      below(3) > 0
        ? { value: below(6) > 0 ? createValue(random) : "misfit" }
        : { toolCalls: [{ id: "1", name: "make", args: {} }] },
    tools: { make: { repeatable: true, run: () => (below(12) > 0 ? createValue(random) : null) } },
  };
}

/** Most random nodes read something that is not there, so only those with no diagnostic are kept. */
async function cleanWorkflow(random) {
  const node = createNodes(random);
  const steps = [];
  for (let tries = 0; tries < 40 && steps.length < 6; tries++) {
    const next = node(2);
    if ((await diagnose(document([...steps, next], REST))).length === 0) steps.push(next);
  }
  return document(steps, REST);
}

test("a workflow with no diagnostics misses no path, and stays within its plan", async () => {
  const statuses = new Set();
  const property = fc.asyncProperty(
    fc.infiniteStream(fc.noBias(fc.nat()), { noHistory: true }),
    async (stream) => {
      const random = chooser(stream);
      const written = await cleanWorkflow(random);
      const workflow = await parse(written);
      const bounds = plan(workflow);
      for (let attempt = 0; attempt < 10; attempt++) {
        const events = [];
        const input = { a: createValue(random), ...random.among({}, { b: createValue(random) }) };
        const onEvent = (event) => events.push(event);
        const { status, usage } = await run(workflow, input, { host: createHost(random), onEvent });
        const context = JSON.stringify({ steps: written.steps, input });
        statuses.add(status);
        // The events also show the failures that were caught.
        expect(JSON.stringify(events).match(/missing_path.{0,200}/)?.[0], context).toBeUndefined();
        for (const count of status === "failed" ? [] : COUNTS) {
          expect(usage[count], `${count} of ${context}`).toBeGreaterThanOrEqual(bounds[count].min);
          expect(usage[count], `${count} of ${context}`).toBeLessThanOrEqual(
            bounds[count].max ?? Infinity,
          );
        }
      }
    },
  );
  await fc.assert(property, {
    seed: 1,
    numRuns: 25,
    includeErrorInReport: true,
    endOnFailure: true,
  });
  expect([...statuses].sort()).toEqual(["complete", "escalated", "failed"]);
});
