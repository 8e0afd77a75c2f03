// What a journal knows of each call, as a scenario's replies and tools.

import type { ErrorInfo } from "../../base/errors.js";
import { getOwn, type JsonObject, setOwn } from "../../base/json.js";
import type { ScriptedReply } from "../../generated/scenarios.js";
import { isHostTool } from "../../language/agents.js";
import type { HostToolCall } from "../../protocol/calls.js";
import type { EventOf, RunEvent } from "../../protocol/events.js";
import { retryOf } from "../../runtime/attempts.js";
import { type Past, type PastCall, standingOf } from "../../runtime/past.js";
import { outcomeQuestion } from "../../runtime/questions.js";
import type { Replies, Scenario } from "../scenario-file.js";

type FailedAttempt = Pick<EventOf<"call.retry">, "error" | "usage">;

function errorReply(
  { error: { code, message }, usage }: FailedAttempt,
  retryable?: boolean,
): ScriptedReply {
  return {
    error: { code, message, ...(retryable !== undefined && { retryable }) },
    ...(usage && { usage }),
  };
}

/** The words of an open question that say why a tool's outcome is unknown. */
function causeOfDoubt(call: HostToolCall, { ending }: Past): string {
  const asked = ending?.questions?.find(({ address }) => address === call.address);
  const [before = "", after = ""] = outcomeQuestion(call, "\0").question.split("\0");
  return asked?.question.slice(before.length, -after.length) ?? "The run stopped.";
}

/** Undefined for a call that was cut off, and for a question that is still open. */
function lastReply(recorded: PastCall, attempt: number, past: Past): ScriptedReply | undefined {
  const { call } = recorded.start;
  const { end } = recorded;
  if (end?.status === "complete") {
    // A memo means something only to the adapter that wrote it, and `shown` only to a real model.
    const { memo: _memo, shown: _shown, ...reply } = end.reply as JsonObject;
    return reply;
  }
  if (end?.status === "failed") {
    return errorReply(end, attempt < (call.retry?.attempts ?? 1) ? false : undefined);
  }
  if (standingOf(recorded) !== "unknown") return undefined;
  const message = causeOfDoubt(call as HostToolCall, past);
  return errorReply({
    error: { code: "outcome_unknown", message, address: "" },
    usage: end?.usage,
  });
}

/** By address. A call that a resume made again has only the attempts of its latest start. */
export function recordedReplies(events: readonly RunEvent[], past: Past): Replies {
  const retries = new Map<string, FailedAttempt[]>();
  for (const event of events) {
    if (event.type === "call.start") retries.set(event.address, []);
    if (event.type === "call.retry") retries.get(event.address)?.push(event);
  }
  const replies: Replies = {};
  for (const [address, recorded] of past.calls) {
    const failed = retries.get(address) ?? [];
    const last = lastReply(recorded, failed.length + 1, past);
    if (!last) continue;
    const { call, repeatable = true } = recorded.start;
    const retryable = retryOf(call, repeatable) ? undefined : true;
    const earlier = failed.map((attempt) => errorReply(attempt, retryable));
    setOwn(replies, address, earlier.length > 0 ? [...earlier, last] : last);
  }
  return replies;
}

/** The addresses of the waits that began and have not ended. */
export function unfinishedWaits(events: readonly RunEvent[]): Set<string> {
  const waits = new Set<string>();
  for (const event of events) {
    if (event.type === "wait.start") waits.add(event.address);
    if (event.type === "node.end" && event.status === "complete") waits.delete(event.address);
  }
  return waits;
}

/** Failures that depend on what a replay lacks: the order of concurrent calls, and the host's tools. */
export function refusalsIn(events: readonly RunEvent[]): Map<string, ErrorInfo> {
  const refusals = new Map<string, ErrorInfo>();
  for (const event of events) {
    if (event.type !== "node.end") continue;
    const { address, error } = event;
    const refused = error?.code === "budget_exhausted" || error?.code === "invalid_arguments";
    if (refused) refusals.set(address, error);
    else refusals.delete(address);
  }
  return refusals;
}

/** The host's tools as the run's agents were shown them. */
export function recordedTools({ calls }: Past): Scenario["tools"] {
  const tools: Scenario["tools"] = {};
  const learn = (name: string, fields: Scenario["tools"][string]): void =>
    setOwn(tools, name, { ...getOwn(tools, name), ...fields });
  for (const { start } of calls.values()) {
    const { call, repeatable } = start;
    if (call.kind === "tool" && !call.script && !repeatable)
      learn(call.request.tool, { repeatable: false });
    for (const { name, ...definition } of call.kind === "agent" ? call.request.tools : []) {
      // A replay finds the tools of a whole MCP server only by these names.
      const matters = Object.keys(definition).length > 0 || name.startsWith("mcp__");
      if (isHostTool(name) && matters) learn(name, definition);
    }
  }
  return tools;
}
