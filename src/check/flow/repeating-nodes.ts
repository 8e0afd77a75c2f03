// How the state goes through the rounds of a loop, a verify, and an agent's verify clause.

import { quote } from "../../base/wording.js";
import {
  type AgentNode,
  type Check,
  DEFAULTS,
  type LoopNode,
  type VerifyNode,
} from "../../language/definition.js";
import { isAssertion } from "../../language/nodes.js";
import { at, SILENT } from "../reporter.js";
import {
  BOOLEAN,
  type Fact,
  isAbsent,
  isNothing,
  listShape,
  MISSING,
  NUMBER,
  objectShape,
  type Shape,
  TEXT,
  UNKNOWN,
  union,
} from "../shape.js";
import { keep } from "./call-nodes.js";
import { checkCondition } from "./conditions.js";
import type { Flow } from "./flow.js";
import { writeKey } from "./reads.js";
import type { Scope } from "./scope.js";
import { checkPrompt, checkTemplate } from "./templates.js";

/**
 * What a round writes, which the next may read. A lookahead takes nothing from the state, so one is
 * enough for any number of rounds, and loops inside it need none of their own.
 */
function lookAhead(flow: Flow, round: (flow: Flow) => unknown): Scope {
  const scope = flow.scope.fork();
  if (!flow.lookahead)
    round({ ...flow, scope, report: SILENT, observer: undefined, lookahead: true });
  return scope;
}

export function loop(node: LoopNode, flow: Flow): Shape {
  const inner = { ...flow, scope: flow.scope.fork() };
  const { scope } = inner;
  const { indexAs } = node;
  if (indexAs !== undefined) writeKey(inner, indexAs, NUMBER, at(node, "indexAs"), { only: node });
  const index = scope.lookup(indexAs ?? "");
  const earlier = lookAhead(inner, (ahead) => node.maxIters > 1 && flow.block(node.body, ahead));
  const given: Fact[] =
    indexAs === undefined ? [] : [{ subject: scope.subject([indexAs]), value: 0, holds: true }];
  if (earlier.opaqueMergeAt > 0) scope.forgetTypes();
  for (const [key, { shape, site }] of earlier.writes) {
    const cause = "it is not set before the first round";
    const onEntry = scope.narrow(scope.lookup(key).shape, scope.subject([key]));
    const isCertain = onEntry.every(isAbsent);
    const first = onEntry.map((form) =>
      isNothing(form)
        ? {
            ...form,
            given: [...(form.given ?? []), ...given],
            ...(isCertain && { cause, firstRoundDepth: scope.optionalDepth }),
          }
        : form,
    );
    const later = shape.map((form) =>
      isNothing(form) ? { kind: form.kind, cause: form.cause } : form,
    );
    scope.write(key, union(first, later), site, true);
  }
  flow.block(node.body, inner);
  const { whenTrue } = checkCondition(node.until, at(node, "until"), inner);
  if (node.onExhausted !== "continue") scope.assume(whenTrue);
  flow.scope.commit(scope, index);
  return keep(node, flow, objectShape({ rounds: NUMBER, exhausted: BOOLEAN }));
}

function runChecks(checks: Check[], flow: Flow): void {
  for (const check of checks) {
    if (isAssertion(check)) {
      const { whenTrue, whenFalse } = checkCondition(check.assert, at(check, "assert"), flow);
      checkTemplate(check.feedback, at(check, "feedback"), {
        ...flow,
        scope: flow.scope.branch(whenFalse),
      });
      flow.scope.assume(whenTrue);
    } else {
      flow.block([check], flow);
    }
  }
}

/** What a rejected round wrote. Its checks may have stopped before the last. */
function previousShape(node: VerifyNode, flow: Flow): Shape {
  const made = lookAhead(flow, (ahead) => flow.block(node.body, ahead));
  const [first, ...others] = node.checks as [Check, ...Check[]];
  const certain = lookAhead({ ...flow, scope: made }, (ahead) => runChecks([first], ahead));
  const possible = lookAhead({ ...flow, scope: certain }, (ahead) => runChecks(others, ahead));
  const cause = "an earlier check may have rejected the round";
  const written = new Map<string, Shape>();
  for (const scope of [made, certain])
    for (const [key, { shape }] of scope.writes) written.set(key, shape);
  for (const [key, { shape }] of possible.writes) {
    written.set(key, union(shape, written.get(key) ?? [{ kind: "missing", cause }]));
  }
  return objectShape(written, possible.hasOpaqueMerge() ? UNKNOWN : MISSING);
}

export function verify(node: VerifyNode, flow: Flow): undefined {
  const { feedbackAs = DEFAULTS.feedbackAs, maxReviews = DEFAULTS.maxReviews } = node;
  const inner = { ...flow, scope: flow.scope.fork() };
  const { unread } = flow.findings;
  const feedback = union(
    [
      {
        kind: "null",
        cause: "the first round has no feedback",
        firstRoundDepth: flow.scope.optionalDepth,
      },
    ],
    objectShape({ reasons: listShape(TEXT), previous: previousShape(node, flow) }),
  );
  writeKey(inner, feedbackAs, feedback, at(node, "feedbackAs"), { only: node });
  const binding = inner.scope.lookup(feedbackAs);
  unread.add(binding.version);
  flow.block(node.body, inner);
  if (unread.delete(binding.version) && maxReviews > 1) {
    const message = `Nothing in the body of ${quote(node.label)} reads ${quote(feedbackAs)}, so a new round cannot know why the last was rejected. Add it to a node's "state".`;
    flow.report.warning("unused-feedback", message, at(node, "label"));
  }
  runChecks(node.checks, inner);
  flow.scope.commit(inner.scope, binding);
}

export function agent(node: AgentNode, flow: Flow): Shape {
  checkPrompt(node, flow);
  const value = keep(node, flow, node.out === undefined ? TEXT : flow.shapeOf(node.out));
  if (node.verify) runChecks(node.verify.checks, flow);
  return value;
}
