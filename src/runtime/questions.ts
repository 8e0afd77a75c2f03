// What a run asks of people, and what they hand back when they resume it.

import { DocketError } from "../base/errors.js";
import { isObject, type Json, type JsonSchema, NotJson, toJson } from "../base/json.js";
import { formatTime } from "../base/time.js";
import { didYouMean, listOf, quote } from "../base/wording.js";
import type { Verdict } from "../engine/agent/approval.js";
import { Waiting } from "../engine/stops.js";
import type { AskCall, Call, HostToolCall } from "../protocol/calls.js";
import type { EventOf } from "../protocol/events.js";
import { isFinished, type OpenQuestion, type RunResult } from "../protocol/outcome.js";
import { misfit } from "../schema/fit.js";
import { dueAtOf, hasExpired } from "./deadlines.js";
import { type Past, type PastCall, standingOf } from "./past.js";

export interface Decisions {
  /** By address: the answer to a question, or the result of a tool whose outcome is unknown. */
  answers?: Record<string, unknown>;
  /** The addresses of tool calls with an unknown outcome, to be made again. */
  retry?: string[];
  /** Who gives the answers. It is journaled with each, as given. */
  by?: string;
}

type Posted = { address: string; answer?: EventOf<"call.end">; retry?: true };

/** What an unanswered question stops its branch with, given the start of its call. */
export function waitForAnswer(start: EventOf<"call.start">): Waiting {
  const { address, label, request, approves } = start.call as AskCall;
  const dueAt = dueAtOf(start);
  const question: OpenQuestion = {
    address,
    label,
    ...request,
    ...(approves && { approval: true }),
    ...(dueAt !== undefined && { askedAt: start.time, dueAt }),
  };
  return new Waiting([question], dueAt);
}

/** What a result that a person gives must fit. With no `out`, a script's value is text. */
function resultSchema(call: Call): JsonSchema {
  return call.demands ?? (call.kind === "tool" && call.script ? { type: "string" } : {});
}

export function outcomeQuestion(call: HostToolCall, cause: string): OpenQuestion {
  const { address, label, request } = call;
  const question = `It is not known whether the tool ${quote(request.tool)} did its work. ${cause} Give its result, or order a retry.`;
  return {
    address,
    label,
    question,
    state: request.args,
    out: resultSchema(call),
    tool: request.tool,
  };
}

/** The question about each recorded tool call, in the words in which the latest walk asked it. */
export function recordedQuestions({ ending }: Past): (call: Call) => OpenQuestion {
  const asked = new Map(ending?.questions?.map((question) => [question.address, question]));
  return (call) =>
    asked.get(call.address) ??
    outcomeQuestion(call as HostToolCall, "The run stopped while it was under way.");
}

/** Nothing more can be answered, but the side effects whose outcome is unknown are not hidden. */
export function terminated(
  open: OpenQuestion[] = [],
): Pick<RunResult, "status" | "terminated" | "questions"> {
  const questions = open.filter(({ tool }) => tool !== undefined);
  return { status: "cancelled", terminated: true, ...(questions.length > 0 && { questions }) };
}

export function runTerminated(runId: string): DocketError {
  return new DocketError(
    "run_terminated",
    `The run ${quote(runId)} was terminated, and cannot go on.`,
  );
}

/** The decisions that wait in a run's mailbox. Its answers are added to `past`. */
export function readPosted(
  mailbox: { read(): Posted[] },
  past: Past,
): { answers: EventOf<"call.end">[]; retry: string[] } {
  const messages = mailbox.read();
  const answers = messages.flatMap(({ answer }) => answer ?? []);
  for (const answer of answers) past.add(answer);
  return { answers, retry: messages.flatMap(({ address, retry }) => (retry ? address : [])) };
}

function refuse(message: string): never {
  throw new DocketError("invalid_answer", message);
}

/** The calls that a person may settle. A question in a branch that the run has left is moot. */
function openCalls({ calls, ending }: Past): Map<string, PastCall> {
  if (isFinished(ending?.status)) return new Map();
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
  const end = past.calls.get(address)?.end;
  const answered = end?.source === "person";
  const by = end?.status === "complete" && end.by !== undefined ? `, by ${quote(end.by)}` : "";
  const others =
    open.length === 0
      ? "The run has no open question."
      : `The run waits at ${listOf(open.map(quote), "and")}.`;
  return refuse(
    answered && standingOf(past.calls.get(address) as PastCall) === "settled"
      ? `The question at ${quote(address)} is already answered${by}. ${others}`
      : `There is no open question at ${quote(address)}.${didYouMean(address, open)} ${others}`,
  );
}

/** `advice` follows the message, as what to do next depends on who goes on with the run. */
export function checkInTime(address: string, { calls }: Past, now: number, advice = ""): void {
  const past = calls.get(address);
  if (!past || !hasExpired(past, now)) return;
  const dueAt = formatTime(dueAtOf(past.start) as number);
  const message = `The question at ${quote(address)} expired at ${dueAt}, and takes no answer.${advice}`;
  throw new DocketError("deadline_passed", message);
}

function problemWith(value: Json, call: Call, subject: string): string | undefined {
  const audience = { forPerson: true };
  if (call.kind !== "ask") return misfit(resultSchema(call), value, subject, audience);
  const problem = misfit(call.request.out, value, subject, audience);
  if (problem || !call.approves) return problem;
  const { approved, args } = value as Verdict;
  const edited = `${subject} has "args" for ${quote(call.approves.name)}, and that`;
  return approved && args ? misfit(call.approves.parameters, args, edited, audience) : undefined;
}

function readAnswer(call: Call, given: unknown): Json {
  const subject = `The answer for ${quote(call.address)}`;
  try {
    const value = toJson(given);
    const problem = problemWith(value, call, subject);
    return problem ? refuse(problem) : value;
  } catch (error) {
    if (error instanceof NotJson) refuse(`${subject} is not JSON: ${error.message}.`);
    throw error;
  }
}

/** Refuses what is not even the right kind of value. */
export function checkDecisions({ answers = {}, retry = [], by }: Decisions): void {
  if (!isObject(answers))
    refuse(`"answers" must map addresses to values, but is ${quote(answers)}.`);
  if (!Array.isArray(retry)) refuse(`"retry" must be a list of addresses, but is ${quote(retry)}.`);
  if (by !== undefined && (typeof by !== "string" || by.trim() === ""))
    refuse(`"by" must name who answers, but is ${quote(by)}.`);
}

/** Checks every decision, and gives the answers as the ends of their calls. Changes nothing. */
export function readDecisions(past: Past, decisions: Decisions): EventOf<"call.end">[] {
  checkDecisions(decisions);
  const { answers = {}, retry = [], by } = decisions;
  const now = Date.now();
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
    checkInTime(address, past, now, " Resume the run without one.");
    return answerEvent(callAt(address), given, by, now);
  });
}

/** The end of a call that a person has answered. Throws if the answer does not fit. */
export function answerEvent(
  call: Call,
  given: unknown,
  by: string | undefined,
  now: number,
): EventOf<"call.end"> {
  return {
    type: "call.end",
    address: call.address,
    kind: call.kind,
    source: "person",
    durationMs: 0,
    status: "complete",
    reply: { value: readAnswer(call, given) },
    ...(by !== undefined && { by }),
    time: now,
  };
}
