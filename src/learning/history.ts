// What stored runs hold of a judge: its answers to learn from, and the audits of a learned one.
import { getOwn, type Json, mapValues, member, sameJson } from "../base/json.js";
import { answerValue, readAnswers } from "../language/answers.js";
import type { Questions } from "../language/questions.js";
import type { JudgeCall } from "../protocol/calls.js";
import type { RunEvent } from "../protocol/events.js";
import type { JudgeReply } from "../protocol/host.js";
import { isLearned } from "../protocol/model-names.js";
import { intervalOf, refutes, shows } from "./calibration.js";
import type { LoadedModel } from "./file.js";
import type { Passage } from "./judge.js";
import type { LabelledState } from "./learn.js";
import type { Labels } from "./model.js";

/** One answer of the real judge. */
export interface Judged extends LabelledState {
  costUsd?: number | null;
  passage?: Passage;
}

/** The real judge's answers to exactly these questions. A learned judge's are never among them. */
export function* judgedIn(events: Iterable<RunEvent>, questions: Questions): Generator<Judged> {
  const asked = new Map<string, JudgeCall>();
  for (const event of events) {
    if (event.type === "call.start" && event.call.kind === "judge")
      asked.set(event.address, event.call);
    if (event.type !== "call.end") continue;
    const request = asked.get(event.address)?.request;
    asked.delete(event.address);
    // A reused reply is in the journal already, with the run that paid for it.
    if (!request || event.status !== "complete" || event.source !== "host") continue;
    const reply = event.reply as JudgeReply;
    if (isLearned(reply.model) || !sameJson(request.questions as Json, questions as Json)) continue;
    const passage = member(reply.memo, "learned") as Passage | undefined;
    yield {
      state: request.state,
      labels: mapValues(readAnswers(questions, reply), answerValue) as Labels,
      // What a learned judge passed on because it was unsure is harder than the traffic is.
      isFair: passage?.audit ?? true,
      costUsd: reply.usage?.costUsd,
      passage,
    };
  }
}

export interface Audit {
  outcome: "holds" | "broken" | "too-few-cases";
  target: number;
  /** The audited requests that the learned judge would have answered. */
  cases: number;
  /** Their share of all audited requests. */
  share: number | null;
  agreement: number | null;
  interval: [low: number, high: number];
}

export function auditOf({ id, target }: LoadedModel, judged: Judged[]): Audit {
  const audits = judged.filter(({ passage }) => passage?.id === id && passage.audit);
  const answered = audits.filter(({ passage }) => passage?.labels);
  const agreed = answered.filter(({ labels, passage }) =>
    Object.entries(labels).every(
      ([question, label]) => getOwn(passage?.labels, question) === label,
    ),
  );
  const tally = { answered: answered.length, agreed: agreed.length };
  const shareOf = (part: unknown[], whole: unknown[]) =>
    whole.length === 0 ? null : part.length / whole.length;
  return {
    outcome: shows(tally, target) ? "holds" : refutes(tally, target) ? "broken" : "too-few-cases",
    target,
    cases: answered.length,
    share: shareOf(answered, audits),
    agreement: shareOf(agreed, answered),
    interval: intervalOf(tally),
  };
}

export interface Savings {
  requests: number;
  spentUsd: number;
  savedUsd: number;
}

/** What answering this share locally would have saved. Undefined if no answer has a price. */
export function savingsOn(judged: Judged[], share: number): Savings | undefined {
  // The other requests that a learned judge passed on are ones that it could not answer.
  const priced = judged.filter(({ isFair, costUsd }) => isFair && typeof costUsd === "number");
  if (priced.length === 0) return undefined;
  const spentUsd = priced.reduce((total, { costUsd }) => total + (costUsd as number), 0);
  return { requests: priced.length, spentUsd, savedUsd: spentUsd * share };
}
