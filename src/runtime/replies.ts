// Adapters are not trusted: what one returns becomes a reply only here.

import { Failure, messageOf } from "../base/errors.js";
import { isObject, type Json, type JsonObject, NotJson, toJson } from "../base/json.js";
import { parseExactJson } from "../base/numbers.js";
import { quote } from "../base/wording.js";
import { readAnswers } from "../language/answers.js";
import { CallError } from "../protocol/call-error.js";
import type { Call, HostToolCall, Reply } from "../protocol/calls.js";
import type { JudgeReply, ReplyDetails, ToolCall } from "../protocol/host.js";
import type { TokenUsage } from "../protocol/usage.js";
import { AMOUNTS, CACHE_FIELDS } from "../protocol/usage.js";
import { misfit } from "../schema/fit.js";

function invalid(call: Call, problem: string): never {
  throw new Failure("invalid_reply", `The ${call.kind}'s reply ${problem}.`);
}

function readUsage(call: Call, usage: Json): TokenUsage {
  if (!isObject(usage)) invalid(call, `has the usage ${quote(usage)}`);
  const read: TokenUsage = {};
  for (const field of AMOUNTS) {
    const amount = usage[field];
    if (amount === undefined || amount === null) continue;
    if (typeof amount !== "number" || amount < 0)
      invalid(call, `has ${quote(amount)} as its ${field}`);
    read[field] = amount;
  }
  for (const field of CACHE_FIELDS) {
    const amount = usage[field];
    if (typeof amount === "number") read[field] = amount;
  }
  return read;
}

function readDetails(call: Call, { model, usage, memo }: JsonObject): ReplyDetails {
  const details: ReplyDetails = {};
  if (typeof model === "string") details.model = model;
  if (usage !== undefined && usage !== null) details.usage = readUsage(call, usage);
  if (memo !== undefined) details.memo = memo;
  return details;
}

function readToolCalls(call: Call, toolCalls: Json): ToolCall[] {
  if (!Array.isArray(toolCalls)) invalid(call, 'has "toolCalls" that are not a list');
  return toolCalls.map((given, index) => {
    if (!isObject(given) || typeof given.name !== "string")
      invalid(call, `has a tool call with no name: ${quote(given)}`);
    return { id: String(given.id ?? `call_${index}`), name: given.name, args: given.args ?? {} };
  });
}

function readContent(
  call: Call,
  { value, answers, shown, deadline, toolCalls = [] }: JsonObject,
  repeatable: boolean,
): Reply {
  if (call.kind === "judge") {
    if ((value === undefined) === (answers === undefined))
      invalid(call, 'must hold either "answers" or "value"');
    const reply = (value === undefined ? { answers } : { value }) as JudgeReply;
    readAnswers(call.request.questions, reply);
    return reply;
  }
  if (call.kind === "ask" && deadline === true) return { deadline };
  const calls = call.kind === "agent" ? readToolCalls(call, toolCalls ?? []) : [];
  if (calls.length > 0) {
    return value === undefined
      ? { toolCalls: calls }
      : invalid(call, 'holds both "value" and "toolCalls"');
  }
  if (value === undefined)
    invalid(
      call,
      call.kind === "agent" ? 'holds neither "value" nor "toolCalls"' : 'holds no "value"',
    );
  // What a tool that is not repeatable returned is kept even if it is unfit, so it never runs twice.
  const problem =
    repeatable &&
    call.demands !== undefined &&
    misfit(call.demands, value, `The ${call.kind}'s value`, { forPerson: !call.caught });
  if (problem) throw new Failure("invalid_output", problem);
  return call.kind === "tool" && shown !== undefined ? { value, shown } : { value };
}

/** The value that a script with `out` printed. One that is not repeatable has done its work even so. */
export function readScriptJson({ script }: HostToolCall, output: string): Json {
  try {
    return parseExactJson(output.trim());
  } catch (error) {
    const problem =
      output.trim() === ""
        ? "it printed nothing"
        : `what it printed is not JSON (${messageOf(error)}): ${quote(output)}`;
    const message = `The script has "out", but ${problem}. Print one JSON value, and anything else to standard error.`;
    throw new CallError("invalid_reply", message, script?.repeatable ? {} : { retryable: false });
  }
}

/** A reply of our own, in the shape that the call needs. Otherwise throws a `CallError`. */
export function readReply(call: Call, returned: unknown, repeatable: boolean): Reply {
  let details: ReplyDetails = {};
  let rejected: Json | undefined;
  try {
    const given = toJson(returned ?? null);
    if (!isObject(given)) invalid(call, `must be an object, but is ${quote(returned)}`);
    rejected = "value" in given ? given.value : (given.answers ?? given.toolCalls);
    details = readDetails(call, given);
    return Object.assign(readContent(call, given, repeatable), details);
  } catch (error) {
    const options = { usage: details.usage, rejected, ...(!repeatable && { retryable: false }) };
    if (error instanceof Failure) throw new CallError(error.code, error.message, options);
    if (!(error instanceof NotJson)) throw error;
    throw new CallError(
      "invalid_reply",
      `The ${call.kind}'s reply is not JSON: ${error.message}.`,
      options,
    );
  }
}
