// What a run asks of people, and what they hand back when they resume it.

import { DocketError } from "../base/errors.js";
import { isObject, type Json, NotJson, toJson } from "../base/json.js";
import { didYouMean, listOf, quote } from "../base/wording.js";
import type { AskCall, Call, HostToolCall } from "../protocol/calls.js";
import type { EventOf } from "../protocol/events.js";
import type { OpenQuestion } from "../protocol/outcome.js";
import { misfit } from "../schema/fit.js";
import { type Past, type PastCall, standingOf } from "./past.js";

export interface Decisions {
  /** By address: the answer to a question, or the result of a tool whose outcome is unknown. */
  answers?: Record<string, unknown>;
  /** The addresses of tool calls with an unknown outcome, to be made again. */
  retry?: string[];
}

export function askQuestion({ address, label, request }: AskCall): OpenQuestion {
  return { address, label, ...request };
}

export function outcomeQuestion(
  { address, label, request, demands }: HostToolCall,
  cause: string,
): OpenQuestion {
  const question = `It is not known whether the tool ${quote(request.tool)} did its work. ${cause} Give its result, or order a retry.`;
  return { address, label, question, state: request.args, out: demands ?? {}, tool: request.tool };
}

/** The question about each recorded call, in the words in which the latest walk asked it. */
export function recordedQuestions({ ending }: Past): (call: Call) => OpenQuestion {
  const asked = new Map(ending?.questions?.map((question) => [question.address, question]));
  return (call) =>
    call.kind === "ask"
      ? askQuestion(call)
      : (asked.get(call.address) ??
        outcomeQuestion(call as HostToolCall, "The run stopped while it was under way."));
}

function refuse(message: string): never {
  throw new DocketError("invalid_answer", message);
}

/** The calls that a person may settle. A question in a branch that the run has left is moot. */
function openCalls({ calls, ending }: Past): Map<string, PastCall> {
  const waitsAt = ending?.status === "waiting" ? ending.questions : undefined;
  const asked = waitsAt && new Set(waitsAt.map(({ address }) => address));
  return new Map(
    [...calls].filter(([address, past]) => {
      const standing = standingOf(past);
      if (standing === "unknown") return true;
      return (standing === "open" || standing === "unfit") && (asked?.has(address) ?? true);
    }),
  );
}

function notOpen(address: string, past: Past, open: string[]): never {
  const answered = past.calls.get(address)?.end?.source === "person";
  const others =
    open.length === 0
      ? "The run has no open question."
      : `The run waits at ${listOf(open.map(quote), "and")}.`;
  return refuse(
    answered && standingOf(past.calls.get(address) as PastCall) === "settled"
      ? `The question at ${quote(address)} is already answered. ${others}`
      : `There is no open question at ${quote(address)}.${didYouMean(address, open)} ${others}`,
  );
}

function readAnswer(call: Call, given: unknown): Json {
  const subject = `The answer for ${quote(call.address)}`;
  try {
    const value = toJson(given);
    const problem = misfit(call.kind === "ask" ? call.request.out : call.demands, value, subject);
    return problem ? refuse(problem) : value;
  } catch (error) {
    if (error instanceof NotJson) refuse(`${subject} is not JSON: ${error.message}.`);
    throw error;
  }
}

/** Checks every decision, and gives the answers as the ends of their calls. Changes nothing. */
export function readDecisions(
  past: Past,
  { answers = {}, retry = [] }: Decisions,
): EventOf<"call.end">[] {
  if (!isObject(answers))
    refuse(`"answers" must map addresses to values, but is ${quote(answers)}.`);
  if (!Array.isArray(retry)) refuse(`"retry" must be a list of addresses, but is ${quote(retry)}.`);
  const open = openCalls(past);
  const callAt = (address: string): Call =>
    open.get(address)?.start.call ?? notOpen(address, past, [...open.keys()]);
  for (const address of retry) {
    if (Object.hasOwn(answers, address)) refuse(`${quote(address)} has an answer and a retry.`);
    const recorded = past.calls.get(address);
    if (recorded && ["failed", "unfinished"].includes(standingOf(recorded))) continue;
    if (callAt(address).kind === "ask") {
      refuse(`${quote(address)} is a question, which takes an answer and no retry.`);
    }
  }
  return Object.entries(answers).map(([address, given]) => {
    const call = callAt(address);
    return {
      type: "call.end",
      address,
      kind: call.kind,
      source: "person",
      durationMs: 0,
      status: "complete",
      reply: { value: readAnswer(call, given) },
      time: Date.now(),
    };
  });
}
