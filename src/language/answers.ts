// A judge's answers: checking them, and the values and confidences that they come to.
import { Failure } from "../base/errors.js";
import { getOwn, isObject, type Json, mapValues, setOwn } from "../base/json.js";
import { didYouMean, listOf, quote } from "../base/wording.js";
import type { Question, Questions } from "./questions.js";

/** An answer as a workflow sees it: yes or no, an option, or a level. */
export type Label = boolean | string | number;

export type Answer =
  | { type: "noul"; noul: number }
  | { type: "choice"; choice: string; probabilities: Record<string, number>; confidence?: number }
  | { type: "score"; score: number; probabilities: Record<string, number>; confidence?: number };

export type Answers = Record<string, Answer>;

/** What lands at `<as>$answers`. */
export type AnswerSummary = {
  answers: Answers;
  confidence: Record<string, number>;
  weakest: string | null;
  min_confidence: number | null;
};

const isProbability = (value: unknown): value is number =>
  typeof value === "number" && value >= 0 && value <= 1;
const toFourPlaces = (value: number) => Math.round(value * 10_000) / 10_000;

function malformed(id: string, problem: string, hint = ""): never {
  throw new Failure("invalid_reply", `The judge's answer to ${quote(id)} ${problem}.${hint}`);
}

/** The keys of a choice's or a score's probabilities. */
export function optionsOf(question: Question & { type: "choice" | "score" }): string[] {
  return Object.keys(question.criteria);
}

/** A plain answer, taken as certain. */
function certain(id: string, question: Question, value: Json): Answer {
  if (question.type === "noul") {
    if (typeof value !== "boolean") malformed(id, `must be true or false, but is ${quote(value)}`);
    return { type: "noul", noul: value ? 1 : 0 };
  }
  // YAML reads an option named 1 or true as a number or a boolean.
  const chosen = typeof value === "object" ? undefined : String(value);
  const options = optionsOf(question);
  if (chosen === undefined || !options.includes(chosen)) {
    malformed(
      id,
      `must be ${listOf(options.map(quote))}, but is ${quote(value)}`,
      didYouMean(chosen ?? "", options),
    );
  }
  const probabilities: Record<string, number> = {};
  for (const option of options) setOwn(probabilities, option, option === chosen ? 1 : 0);
  return question.type === "choice"
    ? { type: "choice", choice: chosen, probabilities, confidence: 1 }
    : { type: "score", score: Number(chosen), probabilities, confidence: 1 };
}

function checkProbabilities(
  id: string,
  options: string[],
  probabilities: Json | undefined,
): Record<string, number> {
  if (!isObject(probabilities)) malformed(id, "has no probabilities");
  const known = new Set(options);
  let sum = 0;
  for (const [option, probability] of Object.entries(probabilities)) {
    if (!known.has(option))
      malformed(id, `gives a probability to ${quote(option)}, which is not an option`);
    if (!isProbability(probability))
      malformed(id, `gives ${quote(option)} the probability ${quote(probability)}`);
    sum += probability;
  }
  // Servers round each probability to two places.
  if (sum === 0 || Math.abs(sum - 1) > 0.005 * Math.max(options.length, 2) + 1e-9) {
    malformed(id, `has probabilities that add up to ${toFourPlaces(sum)}, not 1`);
  }
  return probabilities as Record<string, number>;
}

/** A margin between 0 (a guess) and 1 (certain), which means the same for every judge. */
export function computeConfidence(
  question: Question & { type: "choice" | "score" },
  probabilities: Record<string, number>,
): number {
  const shares = optionsOf(question).map((option) => getOwn(probabilities, option) ?? 0);
  const count = shares.length;
  const highest = shares.reduce((a, b) => Math.max(a, b));
  if (count === 1) return 1;
  if (question.type === "choice")
    return toFourPlaces(Math.max(0, (highest - 1 / count) / (1 - 1 / count)));
  const mode = shares.indexOf(highest);
  const spread = shares.reduce((sum, share, level) => sum + share * Math.abs(level - mode), 0);
  const evenSpread =
    shares.reduce((sum, _, level) => sum + Math.abs(level - (count - 1) / 2), 0) / count;
  return toFourPlaces(Math.max(0, 1 - spread / evenSpread));
}

function checkAnswer(id: string, question: Question, answer: Json): Answer {
  if (!isObject(answer) || answer.type !== question.type) {
    malformed(id, `must have the type ${quote(question.type)}, but is ${quote(answer)}`);
  }
  if (question.type === "noul") {
    if (!isProbability(answer.noul))
      malformed(id, `needs a probability from 0 to 1, but has ${quote(answer.noul)}`);
    return answer as Answer;
  }
  const options = optionsOf(question);
  const probabilities = checkProbabilities(id, options, answer.probabilities);
  const { choice, score } = answer;
  if (question.type === "score") {
    if (typeof score !== "number" || score < 0 || score > options.length - 1) {
      malformed(id, `needs a score from 0 to ${options.length - 1}, but has ${quote(score)}`);
    }
  } else if (typeof choice !== "string" || !options.includes(choice)) {
    malformed(
      id,
      `chooses ${quote(choice)}, which is not an option`,
      didYouMean(String(choice), options),
    );
  } else if (
    Object.values(probabilities).some(
      (other) => other > (getOwn(probabilities, choice) ?? 0) + 1e-9,
    )
  ) {
    malformed(id, `chooses ${quote(choice)}, which is not its most probable option`);
  }
  const confidence = answer.confidence ?? computeConfidence(question, probabilities);
  if (!isProbability(confidence)) malformed(id, `has the confidence ${quote(confidence)}`);
  return { ...answer, confidence } as Answer;
}

/** One well-formed answer for each question, or a failure. Nothing is ever guessed. */
export function readAnswers(
  questions: Questions,
  reply: { answers: Answers } | { value: Json },
): Answers {
  const plain = !("answers" in reply);
  let given = (plain ? reply.value : reply.answers) as Json;
  const [first, ...others] = Object.keys(questions);
  if (
    plain &&
    !isObject(given) &&
    others.length === 0 &&
    (first === "branch" || first === "pick")
  ) {
    given = { [first]: given };
  }
  if (!isObject(given)) {
    throw new Failure(
      "invalid_reply",
      `The judge must answer by question id, but gave ${quote(given)}.`,
    );
  }
  const byId = given;
  return mapValues(questions, (question, id) => {
    const answer = getOwn(byId, id) ?? malformed(id, "is missing");
    return plain ? certain(id, question, answer) : checkAnswer(id, question, answer);
  });
}

export function answerValue(answer: Answer): boolean | string | number {
  if (answer.type === "noul") return answer.noul >= 0.5;
  return answer.type === "choice" ? answer.choice : Math.round(answer.score);
}

/** Of an answer that `readAnswers` gave. */
export function confidenceOf(answer: Answer): number {
  return toFourPlaces(
    answer.type === "noul" ? Math.abs(2 * answer.noul - 1) : (answer.confidence ?? 0),
  );
}

export function summarizeAnswers(answers: Answers): AnswerSummary {
  const summary: AnswerSummary = {
    answers,
    confidence: mapValues(answers, confidenceOf),
    weakest: null,
    min_confidence: null,
  };
  for (const [id, confidence] of Object.entries(summary.confidence)) {
    if (summary.min_confidence === null || confidence < summary.min_confidence) {
      summary.weakest = id;
      summary.min_confidence = confidence;
    }
  }
  return summary;
}
