// Why an evaluation of a judge passed or failed.
import { plural, quote } from "../../base/wording.js";
import type { Goals } from "../plan.js";
import type { Evaluation } from "../scores.js";
import { gateRule } from "./gate.js";
import { percent } from "./wording.js";

function stopReasons({ runId, error, cases, errors }: Evaluation): string[] {
  return [
    `It stopped with ${cases - errors} of ${plural(cases, "case")} answered. ${error?.message ?? "The run was cancelled."}`,
    `The figures cover only the answers so far. To finish it, resume the run ${quote(runId)}.`,
  ];
}

function accuracyReasons({ questions }: Evaluation, { minAccuracy, noWorse }: Goals): string[] {
  return Object.entries(questions).flatMap(([id, { accuracy, wrong }]) => {
    if (minAccuracy !== undefined) {
      const side = accuracy < minAccuracy ? "is below" : "meets";
      return `The accuracy of ${quote(id)}, ${percent(accuracy)}, ${side} the minimum of ${percent(minAccuracy)}.`;
    }
    if (noWorse || wrong.length === 0) return [];
    return `${quote(id)} has ${plural(wrong.length, "wrong answer")}. Without --min-accuracy or --no-worse, one is enough to fail.`;
  });
}

export function reasonsFor(evaluation: Evaluation, goals: Goals): string[] {
  const { status, errors, comparison } = evaluation;
  if (status !== "complete") return stopReasons(evaluation);
  const reasons = [
    ...(errors > 0 ? [`${plural(errors, "case")} met an error. One is enough to fail.`] : []),
    ...accuracyReasons(evaluation, goals),
    ...(goals.noWorse && comparison ? [`It is ${gateRule(comparison)}.`] : []),
  ];
  return reasons.length > 0 ? reasons : ["Every answer is right."];
}
