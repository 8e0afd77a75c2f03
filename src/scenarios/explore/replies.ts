// Makes the reply to any call, or varies the one that it had in an earlier run.
import {
  getOwn,
  isObject,
  type Json,
  type JsonSchema,
  member,
  sameJson,
  setOwn,
} from "../../base/json.js";
import type { ScriptedReply } from "../../generated/scenarios.js";
import { EVAL_TOOL } from "../../language/agents.js";
import type { Question } from "../../language/questions.js";
import type { AgentCall, AskCall, Call, JudgeCall } from "../../protocol/calls.js";
import type { JudgeReply } from "../../protocol/host.js";
import { answersIn } from "../../protocol/judgements.js";
import { makeAnswer, makeAnswers, replyWith } from "./answers.js";
import type { Chooser } from "./chooser.js";
import type { Subject } from "./subject.js";
import { fits, makeValue, varyValue } from "./values.js";

export const INJECTED_FAILURE: ScriptedReply = { error: "A made-up failure." };

/** Leaves a question open. It is told by its identity, and is never written down. */
export const NO_ANSWER: ScriptedReply = {};

const TEXT: JsonSchema = { type: "string" };
const OBJECT: JsonSchema = { type: "object" };

/** The properties of a tool's result that may be anything, as an API's `body` may. */
function openParts(result: JsonSchema | undefined): string[] {
  const properties = member(result, "properties");
  return isObject(properties)
    ? Object.keys(properties).filter((key) => sameJson(properties[key], {}))
    : [];
}

/** What the value of a reply must fit. Undefined where what a tool gives must be guessed, if only in part. */
export function valueSchema(
  call: Exclude<Call, JudgeCall>,
  { tools }: Subject,
): JsonSchema | undefined {
  switch (call.kind) {
    case "agent":
      return call.request.out ?? TEXT;
    case "ask":
      return call.request.out;
    case "tool": {
      const result = call.script ? TEXT : getOwn(tools, call.request.tool)?.result;
      return call.demands ?? (openParts(result).length > 0 ? undefined : result);
    }
  }
}

/** Whether a reply from another run can stand here. Only replies that fit their schemas are tried. */
export function suits(reply: ScriptedReply, call: Call, subject: Subject): boolean {
  if (reply.error !== undefined) return call.kind !== "ask";
  if (reply.toolCalls) return call.kind === "agent";
  if (call.kind === "judge")
    return answersIn(call.request.questions, reply as JudgeReply) !== undefined;
  if (reply === NO_ANSWER) return call.kind === "ask";
  if (reply.deadline) return call.kind === "ask" && call.deadline !== undefined;
  const edited = call.kind === "ask" && call.approves && member(reply.value, "args");
  if (edited && !fits(call.approves?.parameters ?? OBJECT, edited)) return false;
  return reply.value !== undefined && fits(valueSchema(call, subject) ?? true, reply.value);
}

function toolCalls({ request }: AgentCall, chooser: Chooser): ScriptedReply {
  const made = Array.from({ length: chooser.random.pick([1, 1, 2]) }, () => {
    const { name, parameters = OBJECT } = chooser.random.pick(request.tools);
    // Text at random is no program.
    const args = name === EVAL_TOOL ? { code: "state" } : makeValue(parameters, name, chooser);
    return { name, args: isObject(args) ? args : {} };
  });
  return { toolCalls: made };
}

/** A person lets the deadline pass, leaves the question open, or decides on a tool call. */
function personsReply(
  call: AskCall,
  subject: Subject,
  chooser: Chooser,
): ScriptedReply | undefined {
  const { random } = chooser;
  if (call.deadline !== undefined && random.chance(0.25)) return { deadline: true };
  if (subject.hasRuleOnWaiting && random.chance(0.15)) return NO_ANSWER;
  if (!call.approves) return undefined;
  const { name, parameters = OBJECT } = call.approves;
  const args = random.chance(0.2) ? makeValue(parameters, name, chooser) : undefined;
  return { value: isObject(args) ? { approved: true, args } : { approved: chooser.boolean() } };
}

function schemaOrGuess(call: Exclude<Call, JudgeCall>, subject: Subject): JsonSchema {
  const schema = valueSchema(call, subject);
  if (schema !== undefined) return schema;
  const result = call.kind === "tool" && getOwn(subject.tools, call.request.tool)?.result;
  if (!isObject(result)) return subject.guessFor(subject.keyOf(call));
  const guesses = openParts(result).map((key) => [key, subject.guessFor(key)]);
  return {
    ...result,
    properties: { ...(result.properties as object), ...Object.fromEntries(guesses) },
  };
}

/** Undefined if no value was found that fits the call's schema. */
export function makeReply(
  call: Call,
  subject: Subject,
  chooser: Chooser,
): ScriptedReply | undefined {
  const { random, leanings } = chooser;
  // A failure that nothing catches only ends the run, so few are spent on that.
  const failure = call.caught ? leanings.failure : leanings.failure / 20;
  if (call.kind !== "ask" && random.chance(failure)) return INJECTED_FAILURE;
  if (call.kind === "judge") return replyWith(makeAnswers(call.request.questions, chooser));
  const special = call.kind === "ask" && personsReply(call, subject, chooser);
  if (special) return special;
  const mayCallTools = call.kind === "agent" && call.request.tools.length > 0 && !call.demands;
  if (mayCallTools && random.chance(0.12)) return toolCalls(call, chooser);
  const value = makeValue(schemaOrGuess(call, subject), subject.keyOf(call), chooser);
  return value === undefined ? undefined : { value };
}

export function varyReply(
  reply: ScriptedReply,
  call: Call,
  subject: Subject,
  chooser: Chooser,
): ScriptedReply | undefined {
  const { random } = chooser;
  const hasParts = reply.answers || (reply.value !== undefined && !("approves" in call));
  if (!hasParts || random.chance(call.kind === "ask" ? 0.4 : 0.1)) {
    return makeReply(call, subject, chooser);
  }
  if (call.kind !== "ask" && call.caught && random.chance(0.2)) return INJECTED_FAILURE;
  if (call.kind === "judge") {
    const answers = { ...answersIn(call.request.questions, reply as JudgeReply) };
    const [id, question] = random.pick<[string, Question]>(Object.entries(call.request.questions));
    setOwn(answers, id, makeAnswer(question, chooser));
    return replyWith(answers);
  }
  const schema = schemaOrGuess(call, subject);
  return { value: varyValue(schema, reply.value as Json, subject.keyOf(call), chooser) };
}
