// Makes a judge's replies: every option, and probabilities on both sides of each threshold.
import { mapValues } from "../../base/json.js";
import type { ScriptedReply } from "../../generated/scenarios.js";
import {
  type Answer,
  type Answers,
  answerValue,
  confidenceOf,
  optionsOf,
} from "../../language/answers.js";
import type { Question, Questions } from "../../language/questions.js";
import type { Chooser } from "./chooser.js";

const rounded = (number: number): number => Math.round(number * 10_000) / 10_000;

/** A probability or a confidence at, just under or just over a threshold. */
function nearThreshold({ random, vocabulary }: Chooser): number {
  const near = random.pick(vocabulary.thresholds) + random.pick([-0.01, 0, 0.01]);
  return random.chance(0.15) ? random.integer(0, 100) / 100 : Math.min(Math.max(near, 0), 1);
}

function yesOrNo(chooser: Chooser, isCertain: boolean): Answer {
  if (isCertain) return { type: "noul", noul: Number(chooser.boolean()) };
  const near = nearThreshold(chooser);
  // The threshold may be on the confidence, which is the distance from a half.
  const noul = chooser.random.pick([near, near, (1 + near) / 2, (1 - near) / 2]);
  return { type: "noul", noul: rounded(noul) };
}

function choice(options: string[], chooser: Chooser, isCertain: boolean): Answer {
  const chosen = chooser.random.pick(options);
  const near = isCertain || options.length === 1 ? 1 : nearThreshold(chooser);
  const even = 1 / options.length;
  // The threshold may be on the confidence, or on the option's own probability.
  const share = near > even && chooser.random.chance(0.25) ? near : even + near * (1 - even);
  const rest = (1 - share) / Math.max(options.length - 1, 1);
  const shares = options.map((option) => [option, rounded(option === chosen ? share : rest)]);
  const confidence = options.length === 1 ? 1 : rounded((share - even) / (1 - even));
  return { type: "choice", choice: chosen, probabilities: Object.fromEntries(shares), confidence };
}

function score(levels: string[], chooser: Chooser, isCertain: boolean): Answer {
  const highest = levels.length - 1;
  const level = chooser.random.integer(0, highest);
  const fits = (number: number): boolean => number >= 0 && number <= highest;
  const mean = isCertain ? level : (chooser.number("score", [0, highest], fits) ?? level);
  const shares = levels.map((name, at) => [name, rounded(Math.max(0, 1 - Math.abs(at - mean)))]);
  const confidence = isCertain ? 1 : rounded(nearThreshold(chooser));
  return { type: "score", score: mean, probabilities: Object.fromEntries(shares), confidence };
}

export function makeAnswer(question: Question, chooser: Chooser): Answer {
  const isCertain = chooser.random.chance(0.6);
  if (question.type === "noul") return yesOrNo(chooser, isCertain);
  return (question.type === "choice" ? choice : score)(optionsOf(question), chooser, isCertain);
}

export function makeAnswers(questions: Questions, chooser: Chooser): Answers {
  return mapValues(questions, (question) => makeAnswer(question, chooser));
}

/** Plain answers where they say the same, as those are easier to read. */
export function replyWith(answers: Answers): ScriptedReply {
  const isCertain = (answer: Answer): boolean =>
    confidenceOf(answer) === 1 && (answer.type !== "score" || Number.isInteger(answer.score));
  return Object.values(answers).every(isCertain) ? plainReply(answers) : { answers };
}

export const plainReply = (answers: Answers): ScriptedReply => ({
  value: mapValues(answers, answerValue),
});
