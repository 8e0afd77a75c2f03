// The expected answers of one case, checked against the questions that they answer.

import {
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  sameJson,
  setOwn,
  toText,
} from "../../base/json.js";
import { listOf, plural, quote } from "../../base/wording.js";
import type { Label } from "../../language/answers.js";
import { DEFAULTS, type PickNode, type SiftNode } from "../../language/definition.js";
import { compileItems } from "../../language/items.js";
import type { Question } from "../../language/questions.js";
import { type Questions, readQuestions } from "../../language/questions.js";
import { viewOf } from "../../language/state-paths.js";
import { compileTemplate } from "../../language/template.js";
import {
  BadRow,
  matchName,
  readNumber,
  readPythonList,
  readStructure,
} from "../../rows/spelling.js";
import { selfContained } from "../../schema/references.js";
import type { Judge } from "./judge.js";
import { isBlank, type Labelling, readLabel } from "./labels.js";

/** By question. A sift has one for each item, and every other kind just one. */
export type Expected = Record<string, Label>[];

/** A pick's options differ from case to case, so its question lists none. */
export function questionsOf({ node, definition }: Judge): Questions {
  if (node.node === "judge" || node.node === "sift")
    return readQuestions(selfContained(node.out, definition.schemas)).questions;
  const { instructions = "" } = node;
  if (node.node === "pick") return { pick: { type: "choice", instructions, criteria: {} } };
  const criteria = mapValues(node.branches, (branch) => branch.criteria ?? null);
  return { branch: { type: "choice", instructions, criteria } };
}

/** With just one question, its answer may stand alone. */
function byQuestion(ids: string[], given: Json): JsonObject {
  const value = typeof given === "string" ? readStructure(given) : given;
  if (!isObject(value)) {
    if (ids.length === 1) return { [ids[0] as string]: given };
    throw new BadRow(
      `The judge has several questions, so give ${listOf(ids.map((id) => `expected.${id}`))}.`,
    );
  }
  const answers: JsonObject = {};
  for (const [written, answer] of Object.entries(value)) {
    const id = matchName(written, ids);
    if (id === undefined) {
      throw new BadRow(
        `The judge has no question ${quote(written)}, only ${listOf(ids.map(quote), "and")}.`,
      );
    }
    setOwn(answers, id, answer);
  }
  return answers;
}

function readLabels(
  questions: Questions,
  given: Json,
  labelling: Labelling,
): Record<string, Label> {
  const answers = Object.entries(byQuestion(Object.keys(questions), given));
  return Object.fromEntries(
    answers.flatMap(([id, answer]) => {
      const label = readLabel(id, questions[id] as Question, answer, labelling);
      return label === undefined ? [] : [[id, label]];
    }),
  );
}

/** The node's items, and each as the judge is shown it. Throws if the state cannot give them. */
function compileShown(node: PickNode | SiftNode): (state: JsonObject) => [Json[], Json[]] {
  const { itemAs = DEFAULTS.itemAs } = node;
  const itemsOf = compileItems(node);
  const describe = compileTemplate(node.describe ?? `{${itemAs}}`);
  return (object) => {
    const items = itemsOf(viewOf(object));
    const shown = items.map((item, index) =>
      describe(viewOf({ ...object, [itemAs]: item, [`${itemAs}_index`]: index })),
    );
    return [items, shown];
  };
}

/** An item may be named by its option (`item_2`), its index, its description or itself. */
function readPick({ allowNone }: PickNode, items: Json[], shown: Json[], given: Json): string {
  if (items.length === 0 && !allowNone) throw new BadRow("There is nothing to pick from.");
  const options = [...items.map((_, index) => `item_${index}`), ...(allowNone ? ["none"] : [])];
  const written = given === null ? "none" : toText(given);
  const option = matchName(written, options);
  if (option !== undefined) return option;
  const descriptions = shown.map(toText);
  const description = matchName(written, descriptions);
  const value = readStructure(written);
  const meant = items.flatMap((item, index) =>
    readNumber(written) === index ||
    descriptions[index] === description ||
    toText(item) === written ||
    sameJson(item, value)
      ? [`item_${index}`]
      : [],
  );
  if (meant.length === 1) return meant[0] as string;
  throw new BadRow(
    meant.length > 1
      ? `The expected pick ${quote(given)} could be ${listOf(meant)}. Write one of those.`
      : `The expected pick must be ${listOf(options)}, but is ${quote(given)}.`,
  );
}

function onePerItem(given: Json, count: number): Json[] {
  const value =
    typeof given === "string"
      ? (readStructure(given) ?? readPythonList(given) ?? given.split(","))
      : given;
  const list = Array.isArray(value) ? value : [count === 1 ? given : value];
  if (list.length === count) return list;
  throw new BadRow(
    `Give a list with one expected answer for each of the ${plural(count, "item")}, not ${quote(given)}.`,
  );
}

/** Either a list with each item's answers, or for each question a list of answers. */
function readSift(
  questions: Questions,
  count: number,
  given: Json,
  labelling: Labelling,
): Expected {
  if (!isObject(given))
    return onePerItem(given, count).map((answers) =>
      readLabels(questions, answers ?? {}, labelling),
    );
  const lists = mapValues(given, (answers) => (isBlank(answers) ? [] : onePerItem(answers, count)));
  return Array.from({ length: count }, (_, index) =>
    readLabels(
      questions,
      mapValues(lists, (answers) => answers[index] ?? null),
      labelling,
    ),
  );
}

export function compileExpected(
  judge: Judge,
): (given: Json, state: JsonObject, labelling: Labelling) => Expected {
  const { node } = judge;
  const questions = questionsOf(judge);
  if (node.node === "judge" || node.node === "router")
    return (given, _, labelling) => [readLabels(questions, given ?? {}, labelling)];
  const show = compileShown(node);
  if (node.node === "sift")
    return (given, state, labelling) =>
      readSift(questions, show(state)[0].length, given, labelling);
  return (given, state, { labels }) => {
    const [only, ...others] = isObject(given) ? Object.entries(given) : [];
    const answer = only && others.length === 0 && matchName(only[0], ["pick"]) ? only[1] : given;
    return [{ pick: readPick(node, ...show(state), getOwn(labels, toText(answer)) ?? answer) }];
  };
}
