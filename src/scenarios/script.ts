// A scenario's replies in the place of a host.

import { getOwn, type Json, sameJson } from "../base/json.js";
import { didYouMean, listOf, plural, quote } from "../base/wording.js";
import type { Timer } from "../engine/port.js";
import { FatalFailure } from "../engine/stops.js";
import type { ScriptedReply } from "../generated/scenarios.js";
import { lastStep } from "../protocol/addresses.js";
import { CallError } from "../protocol/call-error.js";
import type { Call } from "../protocol/calls.js";
import { asksModel, CALL_TRAITS } from "../protocol/calls.js";
import type { Responder } from "../runtime/responder.js";
import type { Scenario } from "./scenario-file.js";

/** The keys of `replies` that can answer a call, most specific first. */
export function replyKeys(call: Call): string[] {
  const keys = [call.address];
  if (call.kind === "agent" && call.delegated) keys.push(lastStep(call.address).owner);
  // What an agent calls is not the node's own call.
  else if (asksModel(call) || call.address === call.nodeAddress)
    keys.push(call.nodeAddress, call.node);
  if (call.kind === "tool") keys.push(`tool:${call.request.tool}`);
  if (call.kind === "ask" && call.approves) keys.push(`approve:${call.approves.name}`);
  if (call.kind === "agent" && call.request.agent !== undefined)
    keys.push(`agent:${call.request.agent}`);
  return [...new Set(keys)];
}

function toolsWithReplies(replies: Scenario["replies"]): string[] {
  return Object.keys(replies).flatMap((key) => /^tool:(.+)/.exec(key)?.[1] ?? []);
}

function scriptedError(call: Call, { error = {}, usage }: ScriptedReply): Error {
  const given = typeof error === "string" ? { message: error } : error;
  const { code = CALL_TRAITS[call.kind].errorCode, message = code } = given;
  // As in a real run, nothing retries or catches an exhausted budget.
  if (code === "budget_exhausted") return new FatalFailure(code, message);
  return new CallError(code, message, { retryable: given.retryable, usage });
}

/** How many of the replies after the first `taken` are not among the inherited ones. */
function countUnused(given: ScriptedReply[], taken: number, inherited: ScriptedReply[]): number {
  const spare = [...inherited];
  const isOwn = (reply: ScriptedReply): boolean => {
    const index = spare.findIndex((other) => sameJson(reply as Json, other as Json));
    if (index >= 0) spare.splice(index, 1);
    return index < 0;
  };
  return given.filter((reply, index) => isOwn(reply) && index >= taken).length;
}

interface Script extends Responder {
  /** A sentence for each of the scenario's own replies that no call has taken. */
  unused(): string[];
}

/** `taken` counts the replies that have been used under each key. */
export function createScript(
  { replies, inherited, tools }: Pick<Scenario, "replies" | "inherited" | "tools">,
  taken = new Map<string, number>(),
): Script {
  function take(keys: string[]): ScriptedReply | undefined {
    const key = keys.find((candidate) => Object.hasOwn(replies, candidate));
    if (key === undefined) return undefined;
    const given = replies[key];
    const count = taken.get(key) ?? 0;
    taken.set(key, count + 1);
    return Array.isArray(given) ? given[count] : given;
  }

  function stopsAt({ address, node }: Timer): boolean {
    const reply = take([address, node]);
    if (!reply || reply.waiting !== undefined) return reply?.waiting === true;
    const message = `The reply for the wait at ${address} must be { waiting: true } or { waiting: false }.`;
    throw new FatalFailure("no_reply", message);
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
    toolNames: () => [...Object.keys(tools), ...toolsWithReplies(replies)],
    modelOf: (call) => ("model" in call.request ? call.request.model : undefined),
    respond(call) {
      const reply = take(replyKeys(call));
      if (reply?.waiting && call.kind === "ask") return undefined;
      if (reply?.waiting) {
        const message = `The scenario leaves the ${call.kind} call at ${call.address} waiting, but only a wait or a question can be.`;
        throw new FatalFailure("no_reply", message);
      }
      if (!reply && call.kind !== "ask") throw noReply(call);
      if (reply?.error !== undefined) throw scriptedError(call, reply);
      if (reply?.deadline && !(call.kind === "ask" && call.deadline !== undefined)) {
        const message = `The scenario lets the ${call.kind} call at ${call.address} expire, but that has no deadline.`;
        throw new FatalFailure("no_reply", message);
      }
      return reply;
    },
    scripted: { skip: (call) => take(replyKeys(call)), stopsAt },
    unused: () =>
      Object.entries(replies).flatMap(([key, given]) => {
        const parents = [getOwn(inherited, key) ?? []].flat();
        const count = countUnused([given].flat(), taken.get(key) ?? 0, parents);
        return count > 0
          ? [`${plural(count, "reply", "replies")} under ${quote(key)} went unused.`]
          : [];
      }),
  };
}
