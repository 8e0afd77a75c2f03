// How the state goes through a router's or a parallel's branches, and through a map's items.

import { listOf, nearMiss, quote } from "../../base/wording.js";
import type { MapNode, ParallelNode, RouterNode } from "../../language/definition.js";
import { onlyPath } from "../../language/template.js";
import { at, keyOf } from "../reporter.js";
import {
  BOOLEAN,
  cannotBe,
  describeShape,
  type Fact,
  isIncidental,
  listShape,
  mayBe,
  NULL,
  NUMBER,
  objectShape,
  oneOf,
  type Shape,
  TEXT,
  UNKNOWN,
  union,
  valuesOf,
} from "../shape.js";
import { enterItems, keep } from "./call-nodes.js";
import type { Flow } from "./flow.js";
import { choiceQuestion, summaryShape } from "./judged-shapes.js";
import { writeKey } from "./reads.js";
import type { Binding, Scope } from "./scope.js";
import { checkPrompt, checkTemplate } from "./templates.js";

export const ERROR_FIELDS = { code: TEXT, message: TEXT, address: TEXT };

function inBranch(flow: Flow, branch: string | number, scope: Scope): Flow {
  return { ...flow, scope, ancestry: flow.ancestry && { ...flow.ancestry, branch } };
}

/** Compares a router's branches with the values that its `value` can take. */
function checkCoverage(node: RouterNode, shape: Shape, { report, scope, findings }: Flow): void {
  const site = at(node, "value");
  if (cannotBe(shape, "string") && (node.otherwise === undefined || !mayBe(shape, "null"))) {
    const message = `A branch is named by text, but this gives ${describeShape(shape)}. Use "when" for a condition.`;
    report.error("type-mismatch", message, site);
    return;
  }
  const values = valuesOf(shape)?.map(String);
  if (!values) return;
  const names = Object.keys(node.branches);
  let unmatched = values.filter((value) => !names.includes(value));
  if (values[0] === node.value && unmatched.length > 0) {
    const message = `This is the text ${quote(node.value)} itself, and no branch has that name. Did you mean ${quote(`{${node.value}}`)}?`;
    report[node.otherwise === undefined ? "error" : "warning"]("unknown-branch", message, site);
    return;
  }
  const isPromised = !isIncidental(shape);
  for (const name of names.filter((other) => !values.includes(other) && other !== node.otherwise)) {
    const near = nearMiss(name, unmatched);
    const never = `${quote(node.value)} is never ${quote(name)}`;
    const branch = keyOf(at(node, "branches", name));
    unmatched = unmatched.filter((value) => value !== near);
    if (near !== undefined) {
      report[isPromised ? "error" : "warning"](
        "unknown-branch",
        `${never}. Did you mean ${quote(near)}?`,
        branch,
      );
    } else if (isPromised) {
      report.warning("unreachable", `This branch is never taken: ${never}.`, branch);
    }
  }
  if (unmatched.length === 0 || node.otherwise !== undefined) return;
  // A condition on the way here may rule a value out in a way that is not followed.
  const isCertain = isPromised && scope.conditionDepth === 0 && !findings.mayHaveEnded;
  const message = `No branch takes ${listOf(unmatched.map(quote))}. Add one, or name a branch in "otherwise".`;
  report[isCertain ? "error" : "warning"]("missing-branch", message, site);
}

export function router(node: RouterNode, flow: Flow): Shape {
  const { scope } = flow;
  const names = Object.keys(node.branches);
  const fallback = node.otherwise ?? node.unsure?.branch;
  const path = onlyPath(node.value);
  const followed = path && scope.subject(path);
  if (node.value === undefined) {
    checkPrompt(node, flow);
  } else {
    checkCoverage(
      node,
      checkTemplate(node.value, at(node, "value"), flow, fallback !== undefined),
      flow,
    );
  }
  const chosen = node.otherwise === undefined ? oneOf(names) : union(TEXT, NULL);
  const value = objectShape({ chosen, taken: oneOf(names), fallback: BOOLEAN });
  const answers =
    node.value === undefined ? summaryShape({ branch: choiceQuestion(names) }) : undefined;
  keep(node, flow, value, answers);

  function factsIn(name: string): Fact[] {
    const field = (key: string) =>
      node.as === undefined ? undefined : scope.subject([node.as, key]);
    const subjects =
      name === fallback ? [field("taken")] : [field("taken"), field("chosen"), followed];
    const facts = subjects.flatMap((subject) =>
      subject ? [{ subject, value: name, holds: true }] : [],
    );
    if (name !== node.otherwise || !followed) return facts;
    const others = names.filter((other) => other !== name);
    return [
      ...facts,
      ...others.map((other) => ({ subject: followed, value: other, holds: false })),
    ];
  }

  const branches = Object.entries(node.branches).map(([name, { body }]) => {
    const inner = inBranch(flow, name, scope.branch(factsIn(name)));
    flow.block(body, inner);
    return inner.scope;
  });
  scope.join(branches, `only some branches of ${quote(node.label)} set it`);
  return value;
}

export function parallel(node: ParallelNode, flow: Flow): undefined {
  const branches = node.branches.map((body, index) => {
    const inner = inBranch(flow, index, flow.scope.fork());
    flow.block(body, inner);
    return inner.scope;
  });
  const written = new Map<string, Binding>();
  for (const branch of branches.filter(({ ended }) => !ended)) {
    for (const [key, binding] of branch.writes) {
      const first = written.get(key);
      written.set(key, first && !first.sometimes ? first : binding);
      if (!first?.site || !binding.site || key.includes("$")) continue;
      const isCertain = !first.sometimes && !binding.sometimes;
      const { line } = flow.report.placeOf(first.site);
      const message = `Another branch of ${quote(node.label)} ${isCertain ? "writes" : "may write"} ${quote(key)} too, on line ${line}. Give each its own key.`;
      flow.report[isCertain ? "error" : "warning"]("parallel-write", message, binding.site);
      branch.writes.set(key, { ...binding, shape: UNKNOWN });
    }
  }
  for (const branch of branches) flow.scope.commit(branch);
}

export function map(node: MapNode, flow: Flow): Shape {
  const { length, inner } = enterItems(node, flow);
  const last = flow.block(node.body, inner) ?? UNKNOWN;
  const result =
    node.result === undefined ? last : checkTemplate(node.result, at(node, "result"), inner);
  if (node.itemErrorsAs === undefined) return keep(node, flow, listShape(result, length));
  const error = objectShape({ item_index: NUMBER, ...ERROR_FIELDS });
  writeKey(
    flow,
    node.itemErrorsAs,
    listShape(error, { min: 0, max: length.max }),
    at(node, "itemErrorsAs"),
  );
  const failed: Shape = [{ kind: "null", cause: `an item of ${quote(node.label)} may fail` }];
  return keep(node, flow, listShape(union(result, failed), length));
}
