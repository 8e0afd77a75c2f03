// What a judge's stored answers say of a learned one: whether its promise holds, and what it saves.
import { fieldsOf } from "../base/terms.js";
import { intervalOf, refutes, shows } from "./calibration.js";
import type { LoadedModel } from "./file.js";
import type { Passage } from "./judge.js";
import type { LabelledState } from "./learn.js";
import { agreesWith, type Fitted, Predictor } from "./model.js";

/** One answer of the real judge, or one that a person has labelled. */
export interface Judged extends LabelledState {
  costUsd?: number | null;
  passage?: Passage;
  /** Whether a person gave any of its labels. */
  isReviewed: boolean;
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
  const agreed = answered.filter(({ labels, passage }) => agreesWith(labels, passage?.labels));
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

/**
 * What answering this share of the requests that are like its cases would have saved, less what their
 * embeddings cost. Undefined if no answer has a price.
 */
export function savingsOn(
  model: Fitted,
  judged: Judged[],
  share: number,
  embeddingUsd: number,
): Savings | undefined {
  // The other requests that a learned judge passed on are ones that it could not answer.
  const priced = judged.filter(({ isFair, costUsd }) => isFair && typeof costUsd === "number");
  if (priced.length === 0) return undefined;
  const predictor = new Predictor(model);
  const familiar = priced.filter(({ state }) => predictor.knows(fieldsOf(state)));
  const costOf = (requests: Judged[]): number =>
    requests.reduce((total, { costUsd }) => total + (costUsd as number), 0);
  const savedUsd = Math.max(costOf(familiar) * share - familiar.length * embeddingUsd, 0);
  return { requests: priced.length, spentUsd: costOf(priced), savedUsd };
}
