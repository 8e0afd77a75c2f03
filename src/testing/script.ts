// A scenario's replies in the place of a host.
import { FatalFailure } from "../engine/stops.js";
import type { Call } from "../language/calls.js";
import { CallError } from "../language/errors.js";
import type { ScriptedReply } from "../language/generated/scenarios.js";
import { getOwn, type Json, sameJson } from "../language/json.js";
import { didYouMean, listOf, plural, quote } from "../language/wording.js";
import type { Responder } from "../runtime/responder.js";
import type { Scenario } from "./scenario-file.js";

/** The keys of `replies` that can answer a call, most specific first. */
export function replyKeys(call: Call): string[] {
  const keys = [call.address];
  if (call.kind === "agent" && call.delegated)
    keys.push(call.address.replace(/\/\$turn\[\d+\]$/, ""));
  // What an agent calls is not the node's own call.
  else if (call.kind !== "tool" || call.address === call.nodeAddress)
    keys.push(call.nodeAddress, call.node);
  if (call.kind === "tool") keys.push(`tool:${call.request.tool}`);
  if (call.kind === "agent" && call.request.agent !== undefined)
    keys.push(`agent:${call.request.agent}`);
  return [...new Set(keys)];
}

function scriptedError(call: Call, error: NonNullable<ScriptedReply["error"]>): CallError {
  const { code = call.kind === "tool" ? "tool_error" : "adapter_error", message = code } =
    typeof error === "string" ? { message: error } : error;
  return new CallError(code, message);
}

export interface Script extends Responder {
  /** A sentence for each of the scenario's own replies that no call has taken. */
  unused(): string[];
}

export function createScript({ replies, inherited, tools }: Scenario): Script {
  const taken = new Map<string, number>();

  function take(call: Call): ScriptedReply | undefined {
    const key = replyKeys(call).find((candidate) => Object.hasOwn(replies, candidate));
    if (key === undefined) return undefined;
    const given = replies[key];
    const count = taken.get(key) ?? 0;
    taken.set(key, count + 1);
    return Array.isArray(given) ? given[count] : given;
  }

  function noReply(call: Call): FatalFailure {
    const keys = replyKeys(call);
    const usedUp = keys.find((key) => Object.hasOwn(replies, key));
    const spare = Object.keys(replies).filter((key) => !taken.has(key));
    const advice =
      usedUp === undefined
        ? `Give one under ${listOf(keys.map(quote))}.${didYouMean(keys.at(-1) as string, spare)}`
        : `The list under ${quote(usedUp)} is used up.`;
    return new FatalFailure(
      "no_reply",
      `The scenario has no reply for the ${call.kind} call at ${call.address}. ${advice}`,
    );
  }

  return {
    check() {},
    tool: (name) => ({ repeatable: true, ...getOwn(tools, name) }),
    modelOf: (call) => ("model" in call.request ? call.request.model : undefined),
    respond(call) {
      const reply = take(call);
      if (!reply && call.kind !== "ask") throw noReply(call);
      if (reply?.error !== undefined) throw scriptedError(call, reply.error);
      return reply;
    },
    scripted: { skip: take },
    unused: () =>
      Object.entries(replies).flatMap(([key, given]) => {
        const parents = [getOwn(inherited, key) ?? []].flat();
        const left = [given].flat().slice(taken.get(key) ?? 0);
        const own = left.filter(
          (reply) => !parents.some((other) => sameJson(reply as Json, other as Json)),
        );
        return own.length > 0
          ? [`${plural(own.length, "reply", "replies")} under ${quote(key)} went unused.`]
          : [];
      }),
  };
}
