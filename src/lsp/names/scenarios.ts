// The labels, keys and schema names of a workflow that a scenario file uses.
import { isObject, type Json, member } from "../../base/json.js";
import type { AnalysedWorkflow } from "../../check/analyse.js";
import { approvalQuestionStart } from "../../language/agents.js";
import type { Node } from "../../language/definition.js";
import { isKeyList, onlyPath, projectionTemplate } from "../../language/template.js";
import type { Source } from "../../load/source.js";
import { addressComparisons, mentions, type Name, type NameIndex, sameName } from "./occurrence.js";
import { pathReads } from "./path-reads.js";
import { followAddress, isAddress, type ScenarioText, scenarioTexts } from "./scenario-texts.js";
import { type KeyScope, scopesOf } from "./scopes.js";
import { showsState } from "./workflow.js";

/** A name within a scenario's text. */
type Found = { name: Name; offset: number };

/** The key that the last step of a state path names, if it names one. */
function lastKeys(scope: KeyScope, path: string[]): Found[] {
  return scope
    .keysIn(path)
    .flatMap(({ step, name }) => (step === path.length - 1 ? [{ name, offset: 0 }] : []));
}

/** The keys that the last step of `path` names, where that is a path in what a projection gives. */
function keysShown(scope: KeyScope, projection: Json, path: string[]): Found[] {
  if (
    isKeyList(projection) &&
    path.length === 1 &&
    member(projectionTemplate(projection), path[0] as string)
  ) {
    const steps = (path[0] as string).split(".");
    const offsetOf = (step: number) =>
      steps.slice(0, step).reduce((sum, name) => sum + name.length + 1, 0);
    return scope.keysIn(steps).map(({ step, name }) => ({ name, offset: offsetOf(step) }));
  }
  let template: Json | undefined = projectionTemplate(projection);
  for (const [depth, step] of path.entries()) {
    const copied = onlyPath(template);
    if (copied) return lastKeys(scope, [...copied, ...path.slice(depth)]);
    template = member(template, step);
  }
  return [];
}

export function indexScenarios(source: Source, analysed: AnalysedWorkflow): NameIndex {
  const index: NameIndex = { occurrences: [], obstacles: [], steps: [] };
  const { workflows, nodes: scopes } = scopesOf(analysed);
  const root = workflows[0] as KeyScope;
  const scopeOf = (node: Node) => scopes.get(node) as KeyScope;
  const labelOf = (node: Node) => scopeOf(node).name("label", node.label);
  const nodes = [...scopes.keys()];

  function add({ locate }: ScenarioText, found: Found[]): void {
    for (const { name, offset } of found)
      index.occurrences.push({ name, place: locate(offset, name.text) });
  }

  function obstruct(written: ScenarioText, reason: string, blocks: (name: Name) => boolean): void {
    index.obstacles.push({ place: written.locate(0, written.text), reason, blocks });
  }

  /** The text belongs to one of several nodes. Renaming is safe only if it means the same for all. */
  function addForAll(written: ScenarioText, readings: Found[][]): void {
    const all = readings.flat();
    add(written, readings.find((found) => found.length > 0) ?? []);
    if (all.length === 0) return;
    const isIn = (found: Found[], name: Name) => found.some((one) => sameName(one.name, name));
    obstruct(
      written,
      "This may belong to more than one node.",
      (name) => isIn(all, name) && !readings.every((found) => isIn(found, name)),
    );
  }

  const callersByKey = new Map<string, Node[]>();
  /** The nodes whose own calls a key of `replies` or `requests` stands for. */
  function callersOf(key: string): Node[] {
    if (!callersByKey.has(key)) {
      const followed = followAddress(analysed.definition, key);
      const isOwn = !followed.isDelegated && !followed.unknown;
      const agents = nodes.filter((node) => node.node === "agent" && `agent:${node.agent}` === key);
      callersByKey.set(key, isOwn ? followed.nodes.slice(-1).map(({ node }) => node) : agents);
    }
    return callersByKey.get(key) as Node[];
  }

  function addShown(written: ScenarioText, candidates: Node[], path: string[]): void {
    const readings = candidates.flatMap((node) => {
      const scope = scopeOf(node);
      if (!("state" in node) || node.state === undefined || !showsState(node, scope.definition))
        return [];
      if (node.node === "sift" && path[0] !== "context") return [];
      const inner = node.node === "sift" ? path.slice(1) : path;
      const template = projectionTemplate(node.state);
      const showsIt = !isObject(template) || Object.hasOwn(template, inner[0] ?? "");
      return showsIt ? [keysShown(scope, node.state, inner)] : [];
    });
    addForAll(written, readings);
  }

  function addPin(written: ScenarioText): void {
    const { path, text, isKey } = written;
    const [, key = "", field, ...rest] = path;
    if (isKey && (field === "state" || field === "nextState"))
      addShown(written, callersOf(key), rest);
    if (field !== "out") return;
    // A request's schema holds those that it refers to under `$defs`.
    const reference =
      !isKey && path.at(-1) === "$ref" ? /^#\/\$defs\/([^/]+)/.exec(text)?.[1] : undefined;
    const name = isKey && rest.length === 2 && rest[0] === "$defs" ? text : reference;
    if (name === undefined) return;
    const offset = isKey ? 0 : "#/$defs/".length;
    addForAll(
      written,
      callersOf(key).map((node) => [{ name: scopeOf(node).name("schema", name), offset }]),
    );
  }

  function addExpectation(written: ScenarioText): void {
    const { path, text, isKey } = written;
    const [, field, ...rest] = path;
    if (!isKey) {
      const isLabel = /^expect\/(escalation|questions\/[^/]+)\/label$/.test(path.join("/"));
      const labelled = isLabel ? nodes.filter(({ label }) => label === text) : [];
      addForAll(
        written,
        labelled.map((node) => [{ name: labelOf(node), offset: 0 }]),
      );
    } else if (
      field === "state" ||
      (field === "output" && analysed.definition.result === undefined)
    ) {
      add(written, lastKeys(root, rest));
    } else if (field === "questions" && rest[1] === "state") {
      addShown(
        written,
        nodes.filter(({ node }) => node === "ask"),
        rest.slice(2),
      );
    } else if (field === "escalation" && rest[0] === "state") {
      const escalating = nodes.filter((node) =>
        /"escalate"/.test(
          JSON.stringify([
            node.node,
            "onExhausted" in node && node.onExhausted,
            "verify" in node && node.verify?.onExhausted,
          ]),
        ),
      );
      addForAll(
        written,
        escalating.map((node) => lastKeys(scopeOf(node).inside(node), rest.slice(1))),
      );
    }
  }

  /** The question that Docket asks for an approval quotes the agent's label. */
  function addApprovalQuestion(written: ScenarioText): void {
    const readings = nodes.flatMap((node) => {
      const start = approvalQuestionStart(node.label);
      const asksIt = "approve" in node && written.text.startsWith(start);
      return asksIt ? [[{ name: labelOf(node), offset: start.indexOf('"') + 1 }]] : [];
    });
    addForAll(written, readings);
  }

  function addRule({ text, holder, locate }: ScenarioText): void {
    const [node] = callersOf(String(member(holder, "before") ?? ""));
    index.obstacles.push(...addressComparisons(text, locate(0, text)));
    for (const { steps } of pathReads({ path: [], syntax: "condition", value: text })) {
      for (const { step, name } of (node ? scopeOf(node) : root).keysIn(
        steps.map((one) => one.name),
      )) {
        const { offset, spelling } = steps[step] as (typeof steps)[number];
        index.occurrences.push({ name, place: locate(offset, name.text), spelling });
      }
    }
  }

  for (const written of scenarioTexts(source)) {
    const { path, text, isKey, holder } = written;
    const [section, last] = [path[0], path.at(-1)];
    const isObserved = !isKey && (section === "expect" || section === "requests");
    // What `failedAs` keeps has an address too, wherever it has been copied to.
    const isErrorAddress = isObserved && last === "address" && member(holder, "code") !== undefined;
    if (isAddress(written) || isErrorAddress) {
      const followed = followAddress(analysed.definition, text);
      add(
        written,
        followed.nodes.map(({ node, offset }) => ({ name: labelOf(node), offset })),
      );
    } else if (isObserved && last === "address") {
      obstruct(
        written,
        "This may be a node's address.",
        (name) => name.kind === "label" && mentions(text, name.text),
      );
    } else if (isObserved && last === "question") {
      addApprovalQuestion(written);
    } else if (isObserved && last === "message") {
      const isQuoted = (name: string) =>
        (text.match(/"[^"]*"|\{[^}]*\}/g) ?? []).some((part) => mentions(part, name));
      obstruct(written, "This message may be one in which Docket quotes the name.", (name) =>
        isQuoted(name.text),
      );
    } else if (section === "replies" && !isKey && path.slice(-2).join("/") === "args/code") {
      obstruct(
        written,
        "This script may read the key from its agent's state.",
        (name) => name.kind === "key" && mentions(text, "state") && mentions(text, name.text),
      );
    } else if (section === "input" && isKey && path.length === 2) {
      add(written, lastKeys(root, [text]));
    } else if (section === "requests") {
      addPin(written);
    } else if (section === "expect") {
      addExpectation(written);
    } else if (section === "rules" && last === "assert" && !isKey) {
      addRule(written);
    }
  }
  return index;
}
