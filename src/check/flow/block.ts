// Walks a block as the engine would, with shapes in place of values. This file has what all nodes
// share: `when`, `requires` and `failedAs`.

import { quote } from "../../base/wording.js";
import type { Node } from "../../language/definition.js";
import { type ByKind, byKind } from "../../language/kinds.js";
import { keysBeside, valueKey } from "../../language/nodes.js";
import { splitPath } from "../../language/state-paths.js";
import { checkCode, plainlyMerges } from "../code/node.js";
import { at } from "../reporter.js";
import { type Fact, objectShape, type Shape, union } from "../shape.js";
import { ERROR_FIELDS, map, parallel, router } from "./branching-nodes.js";
import { ask, escalate, judge, pick, script, sift, tool, wait, workflow } from "./call-nodes.js";
import { checkCondition } from "./conditions.js";
import { presence, truthOf } from "./facts.js";
import type { Flow } from "./flow.js";
import { end } from "./output.js";
import { assumeAnything, pathOffsets, readPath, writeKey } from "./reads.js";
import { agent, loop, verify } from "./repeating-nodes.js";

const KINDS: ByKind<Shape | undefined, [Flow]> = {
  agent,
  ask,
  code: checkCode,
  end,
  escalate,
  group: (node, flow) => void checkBlock(node.body, flow),
  invalid: assumeAnything,
  judge,
  loop,
  map,
  parallel,
  pick,
  router,
  script,
  sift,
  tool,
  verify,
  wait,
  workflow,
};

function checkRequires(node: Node, flow: Flow): void {
  for (const [index, written] of (node.requires ?? []).entries()) {
    const site = at(node, "requires", index);
    const bare = /^\{(.+)\}$/.exec(written)?.[1];
    if (bare)
      flow.report.error(
        "placeholder-spelling",
        `"requires" lists paths without braces: write ${quote(bare)}.`,
        site,
      );
    const path = splitPath(bare ?? written);
    if (path.length === 0) continue;
    // Failing when the value is missing is what `requires` is for, so that is not warned of.
    const read = {
      path,
      site,
      offsets: pathOffsets(path, 0),
      needed: path.length,
      expected: path.length,
    };
    readPath(read, flow);
    flow.scope.assume(presence(path, flow.scope));
  }
}

function checkRunning(node: Node, flow: Flow): Shape | undefined {
  checkRequires(node, flow);
  return byKind(KINDS, node, flow);
}

function checkCatching(node: Node, flow: Flow): Shape | undefined {
  const { scope } = flow;
  if (node.failedAs === undefined) return checkRunning(node, flow);
  const [succeeded, failed] = [scope.branch(), scope.branch()];
  const value = checkRunning(node, { ...flow, scope: succeeded });
  const cause = `${quote(node.label)} may fail`;
  const nothing: Shape = [{ kind: "null", cause }];
  const key = node.node === "code" && plainlyMerges(node, flow) ? undefined : valueKey(node);
  if (key !== undefined) {
    failed.write(key, nothing, at(node, "label"));
    for (const beside of keysBeside(key))
      if (scope.lookup(beside).site) failed.write(beside, nothing, at(node, "label"));
  }

  // The error and the value depend on each other, so a test of either narrows both.
  const given: Fact[] = [];
  const noError: Shape = [{ kind: "null", cause: `${quote(node.label)} may succeed`, given }];
  writeKey(flow, node.failedAs, union(objectShape(ERROR_FIELDS), noError), at(node, "failedAs"));
  const subject = scope.subject([node.failedAs]);
  const outcome = (hasFailed: boolean): Fact[] => [
    { subject, value: null, holds: !hasFailed },
    { subject: truthOf(subject), value: true, holds: hasFailed },
  ];
  succeeded.assume(outcome(false));
  failed.assume(outcome(true));
  scope.join([succeeded, failed], cause);
  if (key !== undefined) {
    const kept = scope.subject([key]);
    given.push(
      { subject: kept, value: null, holds: false },
      { subject: truthOf(kept), value: true, holds: true },
    );
  }
  return value && union(value, nothing);
}

function checkNode(node: Node, outer: Flow): Shape | undefined {
  const flow = { ...outer, ancestry: { node, outer: outer.ancestry } };
  flow.observer?.enter?.(at(node), flow);
  if (node.when === undefined || node.when === "true") return checkCatching(node, flow);
  if (node.when === "false") {
    flow.report.warning("unreachable", `${quote(node.label)} never runs.`, at(node, "when"));
  }
  const { whenTrue, whenFalse } = checkCondition(node.when, at(node, "when"), flow);
  const [ran, skipped] = [flow.scope.branch(whenTrue), flow.scope.branch(whenFalse)];
  const value = checkCatching(node, { ...flow, scope: ran });
  flow.scope.join([ran, skipped], `${quote(node.label)} may be skipped`);
  return value;
}

export function checkBlock(nodes: Node[], flow: Flow): Shape | undefined {
  const { scope } = flow;
  let value: Shape | undefined;
  for (const [index, node] of nodes.entries()) {
    const wasReached = !scope.ended;
    value = checkNode(node, flow);
    flow.observer?.leave?.(node, flow);
    if (!wasReached || !scope.ended) continue;
    // No state ever gets further, so nothing is said about what is read there.
    scope.forgetTypes();
    const next = nodes[index + 1];
    if (next) {
      const message = `${quote(next.label)} never runs, because ${quote(node.label)} always ends the run.`;
      flow.report.warning("unreachable", message, at(next, "label"));
    }
  }
  return value;
}
