// A judge's answers in a run's events, and what people have said of them since.
import { type Json, member } from "../base/json.js";
import { type Answers, type Label, readAnswers } from "../language/answers.js";
import type { Questions } from "../language/questions.js";
import type { JudgeCall } from "./calls.js";
import type { ReplySource, RunEvent } from "./events.js";
import type { JudgeReply, ReplyDetails } from "./host.js";
import { isLearned } from "./model-names.js";

/** One request that a judge answered. */
export interface Judgement {
  call: JudgeCall;
  reply: JudgeReply;
  answers: Answers;
  source: ReplySource;
}

/** A person's label for one question of a call. If it is the judge's answer too, it confirms that. */
export interface Correction {
  address: string;
  question: string;
  label: Label;
  by?: string;
  /** In milliseconds since 1970. */
  time: number;
}

/** By question id, the latest correction of any call with this very state and these questions. */
export type CorrectionsOf = (request: JudgeCall["request"]) => Record<string, Correction>;

/** `local`: a learned judge gave the reply. `audit`: the real judge did, to check on a learned one. */
export type Learned = "local" | "audit";

export function learnedOf({ model, memo }: ReplyDetails): Learned | undefined {
  if (isLearned(model)) return "local";
  return member(member(memo, "learned") as Json, "audit") === true ? "audit" : undefined;
}

/** Undefined for a malformed reply, on which the node has failed and says why. */
export function answersIn(questions: Questions, reply: JudgeReply): Answers | undefined {
  try {
    return readAnswers(questions, reply);
  } catch {
    return undefined;
  }
}

export function* judgementsIn(events: Iterable<RunEvent>): Generator<Judgement> {
  const asked = new Map<string, JudgeCall>();
  for (const event of events) {
    if (event.type === "call.start" && event.call.kind === "judge")
      asked.set(event.address, event.call);
    if (event.type !== "call.end") continue;
    const call = asked.get(event.address);
    asked.delete(event.address);
    if (!call || event.status !== "complete") continue;
    const reply = event.reply as JudgeReply;
    const answers = answersIn(call.request.questions, reply);
    if (answers) yield { call, reply, answers, source: event.source };
  }
}
