// What stored runs hold of a judge: its answers to learn from, and the audits of a learned one.
import { getOwn, type Json, mapValues, member, sameJson } from "../base/json.js";
import { answerValue } from "../language/answers.js";
import type { Questions } from "../language/questions.js";
import type { RunEvent } from "../protocol/events.js";
import { type Correction, type CorrectionsOf, judgementsIn } from "../protocol/judgements.js";
import { isLearned } from "../protocol/model-names.js";
import { intervalOf, refutes, shows } from "./calibration.js";
import type { LoadedModel } from "./file.js";
import type { Passage } from "./judge.js";
import type { LabelledState } from "./learn.js";

/** One answer of the real judge, or one that a person has labelled. */
export interface Judged extends LabelledState {
  costUsd?: number | null;
  passage?: Passage;
  /** Whether a person gave any of its labels. */
  isReviewed: boolean;
}

export interface PastRun {
  events: Iterable<RunEvent>;
  corrections: Correction[];
}

/**
 * The answers to exactly these questions, with people's labels in place of the judge's. A learned
 * judge's own answers are never among them.
 */
export function* judgedIn(
  { events, corrections }: PastRun,
  questions: Questions,
  correctionsOf: CorrectionsOf,
): Generator<Judged> {
  const corrected = new Set(corrections.map(({ address }) => address));
  for (const { call, reply, answers, source } of judgementsIn(events)) {
    if (!sameJson(call.request.questions as Json, questions as Json)) continue;
    const { state } = call.request;
    const given = mapValues(correctionsOf(call.request), ({ label }) => label);
    const isReviewed = Object.keys(given).length > 0;
    // A reused reply is in the journal already, with the run that paid for it.
    if (source !== "host" || isLearned(reply.model)) {
      // People choose what they label, so a case that is here only for that is no fair sample.
      if (corrected.has(call.address)) yield { state, labels: given, isFair: false, isReviewed };
      continue;
    }
    const passage = member(reply.memo, "learned") as Passage | undefined;
    yield {
      state,
      labels: { ...mapValues(answers, answerValue), ...given },
      // What a learned judge passed on because it was unsure is harder than the traffic is.
      isFair: passage?.audit ?? true,
      isReviewed,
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
