// What a workflow gives: after its last node, or at an end node.

import { quote } from "../../base/wording.js";
import type { Definition, EndNode, Node } from "../../language/definition.js";
import { traitsOf } from "../../language/kinds.js";
import { at } from "../reporter.js";
import { isOpen, keysOf, MISSING, objectShape, type Shape, UNKNOWN } from "../shape.js";
import { checkFit } from "./fit.js";
import type { Ancestry, Flow } from "./flow.js";
import type { Scope } from "./scope.js";
import { checkTemplate } from "./templates.js";

function finalState(scope: Scope, { declared: input, passed, extra }: Flow["input"]): Shape {
  const keys = [...keysOf(input ? [...input, ...passed] : []), ...scope.keys()].filter(
    (key) => !key.includes("$"),
  );
  const isClosed =
    input?.every((form) => form.kind === "object" && !isOpen(form)) && !scope.hasOpaqueMerge();
  const shapes = keys.map((key): [string, Shape] => {
    const shape = scope.narrow(scope.lookup(key).shape, scope.subject([key]));
    return [
      key,
      shape.map((form) => (form.kind === "presumed" ? { ...form, kind: "missing" } : form)),
    ];
  });
  const mayHoldMore = !extra("$").every(({ kind }) => kind === "missing");
  return objectShape(new Map(shapes), isClosed && !mayHoldMore ? MISSING : UNKNOWN);
}

/** Checks the owner's `result`, or the final state if it has none, as the output from this point. */
export function checkOutput(owner: Definition | EndNode, flow: Flow): void {
  const { definition, scope, findings, input } = flow;
  const { result } = owner;
  const site = at(owner, result === undefined ? "output" : "result");
  const made = result === undefined ? finalState(scope, input) : checkTemplate(result, site, flow);
  if (!scope.ended || findings.outputs.length === 0) findings.outputs.push(made);
  if (scope.ended || definition.output === undefined) return;
  if (result === undefined && findings.hasLostWrites) return;
  const subject =
    result === undefined ? 'With no "result", the output is the final state, which' : "The result";
  checkFit(made, flow.shapeOf(definition.output), { subject }, site, flow);
}

function nearestForbiddingEnd(around: Ancestry | undefined): Node | undefined {
  if (!around) return undefined;
  return traitsOf(around.node).allowsEnd ? nearestForbiddingEnd(around.outer) : around.node;
}

export function end(node: EndNode, flow: Flow): undefined {
  const around = nearestForbiddingEnd(flow.ancestry?.outer);
  if (around) {
    const message = `An end node cannot stand inside the ${around.node} ${quote(around.label)}. Put it after that node, with a "when".`;
    flow.report.error("misplaced-end", message, at(node, "node"));
    return;
  }
  if (node.error !== undefined) checkTemplate(node.error, at(node, "error"), flow);
  if (!flow.lookahead) {
    if (node.error === undefined)
      checkOutput(node.result === undefined ? flow.definition : node, flow);
    flow.findings.mayHaveEnded = true;
  }
  flow.scope.ended = true;
}
