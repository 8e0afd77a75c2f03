// Converts one v2 node of any kind. The kinds that make no call of their own are here.

import { type Path, sameJson } from "../../base/json.js";
import type * as V2 from "../../generated/agentrun.js";
import type { Node } from "../../generated/workflow.js";
import { keysRead, returnsObjects, tryParseCode } from "../../language/code.js";
import { selfContained } from "../../schema/references.js";
import { agent, report } from "./agents.js";
import { call } from "./calls.js";
import { type Conversion, Draft } from "./draft.js";
import { keyOf, sharedFields } from "./fields.js";
import { inCode, literal, stateFunction } from "./javascript.js";
import { judge, pick, route, sift } from "./judges.js";
import { condition } from "./predicates.js";
import { pathAt, reference, refuseHostKey, template, text, WHOLE_STATE } from "./reads.js";

const MAP_CONCURRENCY = 4;

function chain(node: V2.Chain, draft: Draft): void {
  const body = node.steps.flatMap((step, index) => draft.block(step, "steps", index));
  if (node.label === undefined && node.metadata === undefined) {
    for (const inner of body) draft.nodes.push(inner);
  } else {
    draft.own({ node: "group", ...sharedFields(node, draft), body });
  }
}

function code(node: V2.Code, draft: Draft): void {
  const tree = tryParseCode(node.code);
  const offset = node.code.search(/(?<=[.'"`{,]\s*)\$host\b/);
  // Code that uses the state as a whole does not tell which keys it reads, so its text must.
  const readsHost = (tree && keysRead(tree))?.includes("$host") ?? offset >= 0;
  if (readsHost) refuseHostKey("$host", ["code"], draft, offset);
  const add = (source: string, as?: string) =>
    draft.own({ node: "code", code: source, as, ...sharedFields(node, draft) });
  if (node.as !== undefined) {
    draft.writing(node.as, (as) => add(node.code, as));
  } else if (!tree || draft.label === node.label || returnsObjects(tree)) {
    add(node.code);
  } else {
    // What is not an object belongs under the label that v2 has, which this node could not keep.
    add(
      stateFunction(
        `const value = (${node.code.slice(tree.start, tree.end)})(s);`,
        'const merges = typeof value === "object" && value !== null && !Array.isArray(value);',
        `return merges ? value : { [${literal(node.label)}]: value };`,
      ),
    );
  }
}

function parallel(node: V2.Parallel, draft: Draft): void {
  const branches = node.branches.map((branch, index) => draft.block(branch, "branches", index));
  draft.own({ node: "parallel", ...sharedFields(node, draft), branches });
}

function itemResult({ resultPath, body }: V2.Each, end: Draft): string {
  if (resultPath !== undefined) return pathAt(resultPath, ["resultPath"], end);
  if ("as" in body && body.as !== undefined) return reference([body.as], ["body", "as"], end);
  return WHOLE_STATE;
}

function map(node: V2.Each, draft: Draft): void {
  const { failedAs } = node;
  const collects = node.onItemFailure === "collect";
  if (failedAs !== undefined && !collects) {
    const message =
      '"failedAs" lists the items that failed, so it needs "onItemFailure": "collect".';
    draft.error("misplaced-key", message, ["failedAs"], { key: true });
  }
  const body = draft.block(node.body, "body");
  const end = draft.inner();
  const result = itemResult(node, end);
  const add = (as: string, itemErrorsAs?: string) =>
    draft.own({
      node: "map",
      items: pathAt(node.itemsPath, ["itemsPath"], draft),
      concurrency: node.maxConcurrency ?? MAP_CONCURRENCY,
      as,
      itemErrorsAs,
      ...sharedFields(node, draft),
      body: [...body, ...end.nodes],
      result,
    });
  draft.writing(keyOf(node, draft), (as) => {
    if (failedAs !== undefined) draft.writing(failedAs, (errors) => add(as, errors));
    else add(as, collects ? draft.scratchKey("failed") : undefined);
  });
}

function loop(node: V2.Loop, draft: Draft): void {
  const body = draft.block(node.body, "body");
  const test = draft.inner();
  draft.own({
    node: "loop",
    until: condition(node.until, { draft: test, field: ["until"] }),
    maxIters: node.maxIters,
    onExhausted: "continue",
    ...sharedFields(node, draft),
    body: [...body, ...test.nodes],
  });
}

function escalate(node: V2.Escalate, draft: Draft): void {
  draft.own({
    node: "escalate",
    when: condition(node.when, { draft, field: ["when"] }),
    kind: node.kind,
    reason: text(node.summary || node.kind, ["summary"], draft, true),
    ...sharedFields(node, draft, { stage: node.stage }),
  });
}

function workflow(node: V2.Child, draft: Draft): void {
  const { conversion } = draft;
  const { out } = node;
  const child = conversion.child(node.workflow, [...draft.at, "workflow"]);
  const promised = selfContained(node.workflow.output.schemaId, child.schemas ?? {});
  draft.writing(keyOf(node, draft), (as) => {
    const input = template(node.input, ["input"], draft);
    draft.own({ node: "workflow", input, as, ...sharedFields(node, draft), workflow: child });
    if (out === undefined) return;
    const isKnown = Object.hasOwn(conversion.schemas, out);
    if (isKnown && sameJson(selfContained(out, conversion.schemas), promised)) return;
    draft.extra("out", [], { node: "code", code: `s => ${inCode([as])}`, out, as });
  });
}

type Kind<N> = (node: N, draft: Draft) => void;

const KINDS: { [N in V2.Node as N["node"]]: Kind<N> } = {
  agent,
  artifact: report,
  call,
  chain,
  code,
  decide: agent,
  escalate,
  extract: agent,
  judge,
  loop,
  map,
  parallel,
  pick,
  report,
  route,
  sift,
  workflow,
};

export function convertNode(node: V2.Node, at: Path, conversion: Conversion): Node[] {
  const needsLabel = node.node !== "chain" || node.metadata !== undefined;
  const written = node.label ?? (needsLabel ? node.node : undefined);
  const label = written === undefined ? "" : conversion.names.labelOf(String(written), at);
  const draft = new Draft(conversion, label, at);
  (KINDS[node.node] as Kind<V2.Node>)(node, draft);
  return draft.nodes;
}
