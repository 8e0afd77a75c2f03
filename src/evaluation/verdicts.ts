// A judge's answers in the one form that is scored, whatever the kind of node or question.

import { type Json, mapValues } from "../base/json.js";
import type { Judging } from "../check/cases/judge.js";
import type { Answer, Label } from "../language/answers.js";
import { type AnswerSummary, answerValue, confidenceOf } from "../language/answers.js";
import { DEFAULTS } from "../language/definition.js";
import type { EventOf } from "../protocol/events.js";

export interface Verdict {
  label: Label;
  /** The figure that `unsure.below` is compared with. */
  confidence: number;
  probabilities: Record<string, number>;
}

/** A pick with no items makes no call. */
const NOTHING_TO_PICK: Verdict = { label: "none", confidence: 1, probabilities: { none: 1 } };

/** The probability of yes from which the workflow acts on an answer as a yes. */
function thresholdOf(node: Judging, question: string): number {
  if (node.node === "judge") return node.threshold ?? DEFAULTS.threshold;
  const keep = node.node === "sift" && node.keep?.question === question ? node.keep : undefined;
  return keep?.atLeast ?? DEFAULTS.threshold;
}

export function toVerdict(node: Judging, question: string, answer: Answer): Verdict {
  const confidence = confidenceOf(answer);
  if (answer.type !== "noul")
    return { label: answerValue(answer), confidence, probabilities: answer.probabilities };
  return {
    label: answer.noul >= thresholdOf(node, question),
    confidence,
    probabilities: { true: answer.noul, false: 1 - answer.noul },
  };
}

/**
 * By question, from what a completed node wrote at keys that were unset. A sift has one entry for
 * each item, and every other kind just one.
 */
export function verdictsOf(
  node: Judging,
  { patch }: EventOf<"node.end">,
): Record<string, Verdict>[] {
  const written = patch.at(-1)?.value as Json;
  const summaries = (
    node.node === "sift" ? (written as { answers: Json }).answers : [written]
  ) as AnswerSummary[];
  return summaries.map(({ answers, weakest }) =>
    weakest === null
      ? { pick: NOTHING_TO_PICK }
      : mapValues(answers, (answer, question) => toVerdict(node, question, answer)),
  );
}
