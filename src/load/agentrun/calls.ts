// v2's `call` as a tool node, inside a loop if it polls.

import { quote } from "../../base/wording.js";
import type * as V2 from "../../generated/agentrun.js";
import { type Draft, withoutUndefined } from "./draft.js";
import { duration, keyOf, sharedFields } from "./fields.js";
import { literal } from "./javascript.js";
import { condition } from "./predicates.js";
import { readsKey, template } from "./reads.js";

function tool(node: V2.ToolCall, as: string, draft: Draft): void {
  const { args, retry } = node;
  draft.own({
    node: "tool",
    tool: node.tool,
    args: args && template(args, ["args"], draft),
    out: node.out,
    as,
    timeout: duration(node.deadline_s),
    retry:
      retry && withoutUndefined({ attempts: retry.attempts, backoff: duration(retry.backoff_s) }),
    ...sharedFields(node, draft),
  });
}

function poll(node: V2.ToolCall, clause: V2.Poll, as: string, draft: Draft): void {
  const { until, fail_when, interval_s, deadline_s } = clause;
  const round = draft.inner();
  tool(node, as, round);
  if (fail_when) {
    const field = ["poll", "fail_when"];
    const message = `The result of ${quote(node.tool)} meets fail_when`;
    round.extra("failed", field, {
      node: "code",
      when: condition(fail_when, { draft: round, field, base: as }),
      code: `() => { throw new Error(${literal(message)}); }`,
    });
  }
  // The engine has no clock, so the deadline is the number of rounds that start before it.
  const rounds = Math.ceil(Number((deadline_s / interval_s).toPrecision(12)));
  draft.extra("poll", ["poll"], {
    node: "loop",
    until: condition(until, { draft: round, field: ["poll", "until"], base: as }),
    every: duration(interval_s),
    maxIters: Math.min(rounds, Number.MAX_SAFE_INTEGER),
    body: round.nodes,
  });
}

export function call(node: V2.ToolCall, draft: Draft): void {
  if (node.via !== "tool") {
    const advice = 'Give the host a tool that does this, and call it with "via": "tool".';
    draft.unsupported(`A call via ${quote(node.via)}`, advice, ["via"]);
    return;
  }
  const key = keyOf(node, draft);
  const clause = node.poll;
  if (!clause) {
    draft.writing(key, (as) => tool(node, as, draft));
    return;
  }
  // Every round is the same call, even if its arguments name the key that its result goes to.
  const detour = readsKey(
    [node.args ?? {}, ...(node.requires ?? []).map((path) => `{${path}}`)],
    key,
  );
  draft.writing(key, (as) => poll(node, clause, as, draft), detour);
}
