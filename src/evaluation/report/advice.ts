// What to do about a recommended threshold, in the terms of the node that was evaluated.
import type { Judging } from "../../check/cases/judge.js";
import type { Recommendation } from "../thresholds.js";
import { percent, span } from "./wording.js";

const isIdentifier = (name: string): boolean => /^[A-Za-z_$][\w$]*$/.test(name);

/** Where a condition finds the confidence of an answer. */
function confidencePath(node: Judging, question: string): string {
  const key = (node.as ?? node.label) + (node.node === "sift" ? "" : "$answers");
  const root = isIdentifier(key) ? key : `$[${JSON.stringify(key)}]`;
  const step = isIdentifier(question) ? `.${question}` : `[${JSON.stringify(question)}]`;
  return `${root}${node.node === "sift" ? ".answers[N]" : ""}.confidence${step}`;
}

function actionFor(node: Judging, question: string, below: number): string {
  if (below === 0) return "no threshold is needed";
  if (node.node === "router")
    return `write unsure.below: ${below}${node.unsure ? "" : " and an unsure.branch"}`;
  const answer = node.node === "sift" ? "the answer about item N" : "the answer";
  return `act on ${answer} only when ${confidencePath(node, question)} >= ${below}`;
}

export function advice(recommendation: Recommendation, node: Judging, question: string): string {
  const target = `${Number((100 * recommendation.target).toPrecision(10))}% accuracy`;
  if (recommendation.outcome === "out-of-reach")
    return `No threshold reaches ${target}: even the most confident answers are wrong too often.`;
  if (recommendation.outcome === "too-few-cases") {
    return `Too few cases to tell whether any threshold reaches ${target}. That takes ${recommendation.needed} decided cases if all are right, and more if some are wrong.`;
  }
  const { below, decided, accuracy, interval } = recommendation;
  return `For ${target}, ${actionFor(node, question, below)}. That decides ${percent(decided)} of the cases, ${percent(accuracy)} of them rightly (${span(interval)}).`;
}
