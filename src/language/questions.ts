// A judge's `out` schema as the questions that it stands for.
import type { JsonSchema } from "../base/json.js";
import { getOwn, isObject, type Json, type JsonObject, type Path, setOwn } from "../base/json.js";
import { didYouMean, quote } from "../base/wording.js";
import { dereference } from "../schema/references.js";

export type Question =
  | { type: "noul"; instructions: string; criteria?: { true?: string; false?: string } }
  | { type: "choice"; instructions: string; criteria: Record<string, string | null> }
  | { type: "score"; instructions: string; criteria: string[] };

export type Questions = Record<string, Question>;

interface QuestionProblem {
  /** Within the schema. */
  path: Path;
  message: string;
}

const isText = (value: Json | undefined): value is string =>
  typeof value === "string" && value.trim() !== "";

/** The question, or what is wrong with the property. */
function toQuestion({ type, description, criteria, enum: options }: JsonObject): Question | string {
  const isChoice =
    Array.isArray(options) && (type === "string" || (type === undefined && options.some(isText)));
  if (type !== "boolean" && type !== "integer" && !isChoice) {
    return "must be a boolean, a string with an enum, or an integer with criteria";
  }
  if (!isText(description)) return "needs a description, which is the wording of the question";
  if (type === "integer") {
    const isScale = Array.isArray(criteria) && criteria.length >= 2 && criteria.every(isText);
    if (!isScale)
      return "needs criteria: a list that describes each level, from level 0, at least two of them";
    return { type: "score", instructions: description, criteria };
  }
  const names = isChoice ? options.map(String) : ["true", "false"];
  if (names.length === 0) return "needs at least one option";
  if (criteria !== undefined && !(isObject(criteria) && Object.values(criteria).every(isText))) {
    return "must have criteria that give a text for each answer";
  }
  const texts = criteria as Record<string, string> | undefined;
  const stray = Object.keys(texts ?? {}).find((name) => !names.includes(name));
  if (stray !== undefined)
    return `has criteria for ${quote(stray)}, which is not one of its answers.${didYouMean(stray, names)}`;
  if (!isChoice)
    return { type: "noul", instructions: description, ...(texts && { criteria: texts }) };
  const described = names.map((name) => [name, getOwn(texts, name) ?? null]);
  return { type: "choice", instructions: description, criteria: Object.fromEntries(described) };
}

/** The questions of a self-contained schema, and whatever keeps it from being a set of them. */
export function readQuestions(schema: JsonSchema): {
  questions: Questions;
  problems: QuestionProblem[];
} {
  const questions: Questions = {};
  const problems: QuestionProblem[] = [];
  const { properties } = dereference(schema, schema);
  if (!isObject(properties) || Object.keys(properties).length === 0) {
    problems.push({
      path: [],
      message: "A judge's schema is an object with one property for each question.",
    });
    return { questions, problems };
  }
  for (const [id, property] of Object.entries(properties)) {
    const question = toQuestion(dereference(property, schema));
    if (typeof question === "string") {
      const message = `The question ${quote(id)} ${question}${/[.?]$/.test(question) ? "" : "."}`;
      problems.push({ path: ["properties", id], message });
    } else {
      setOwn(questions, id, question);
    }
  }
  return { questions, problems };
}
