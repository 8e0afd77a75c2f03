// The shapes of what judges give: values, and the raw answers beside them.

import { mapValues } from "../../base/json.js";
import type { Question, Questions } from "../../language/questions.js";
import { BOOLEAN, NUMBER, objectShape, oneOf, type Shape, TEXT, UNKNOWN } from "../shape.js";

function valueShape(question: Question): Shape {
  if (question.type === "noul") return BOOLEAN;
  const options = Object.keys(question.criteria);
  return oneOf(question.type === "choice" ? options : options.map(Number));
}

function answerShape(question: Question): Shape {
  const type = oneOf([question.type]);
  if (question.type === "noul") return objectShape({ type, noul: NUMBER });
  const options = Object.keys(question.criteria);
  // A pick's options depend on its items.
  const isListed = options.length > 0;
  const probabilities = isListed
    ? objectShape(new Map(options.map((option) => [option, NUMBER])))
    : objectShape({}, NUMBER);
  const answer: Record<string, Shape> =
    question.type === "choice" ? { choice: isListed ? oneOf(options) : TEXT } : { score: NUMBER };
  return objectShape({ type, ...answer, probabilities, confidence: NUMBER });
}

/** Every question is answered, whatever the schema requires. */
export function valuesShape(questions: Questions | undefined): Shape {
  return questions ? objectShape(mapValues(questions, valueShape)) : UNKNOWN;
}

/** What lands at `<as>$answers`. */
export function summaryShape(questions: Questions | undefined): Shape {
  if (!questions) return UNKNOWN;
  return objectShape({
    answers: objectShape(mapValues(questions, answerShape)),
    confidence: objectShape(mapValues(questions, () => NUMBER)),
    weakest: oneOf(Object.keys(questions)),
    min_confidence: NUMBER,
  });
}

export function choiceQuestion(options: string[]): Question {
  const criteria = Object.fromEntries(options.map((option) => [option, null]));
  return { type: "choice", instructions: "", criteria };
}
