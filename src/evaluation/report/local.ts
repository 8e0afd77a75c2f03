import type { LocalAnswers } from "../scores.js";
import { percent } from "./wording.js";

/** `answers` counts the real judge's too. */
export function localSummary({ total, correct }: LocalAnswers, answers: number): string {
  return `A learned judge gave ${total} of ${answers} answers locally, ${percent(correct / total)} of them rightly.`;
}
