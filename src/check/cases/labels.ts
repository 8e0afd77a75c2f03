// One expected answer, as people and their tools write it, to the label that it stands for.
import { getOwn, type Json, toText } from "../../base/json.js";
import { didYouMean, listOf, quote } from "../../base/wording.js";
import type { Label } from "../../language/answers.js";
import { optionsOf } from "../../language/answers.js";
import type { Question } from "../../language/questions.js";
import { BadRow, matchName, readBoolean, readNumber, readPythonList } from "../../rows/spelling.js";

/** How to read a case's answers. */
export interface Labelling {
  /** From what the file says to the answer that it means. An empty one is no answer. */
  labels?: Record<string, string>;
  /** Set on a case from `docket record`, in which a number is always a level's number. */
  recorded?: boolean;
  /** False where no command line names the cases, so that no message advises a flag. */
  hasFlags?: boolean;
}

/** How pandas, R and spreadsheets write a missing value. */
const MISSING = /^\s*(nan|<na>|#?n\/?a|null)\s*$/i;

export function labelsOf(question: Question): string[] {
  return question.type === "noul" ? ["true", "false"] : optionsOf(question);
}

export const isBlank = (value: Json | undefined): boolean =>
  value === undefined || value === null || (typeof value === "string" && value.trim() === "");

/** As `matchName`, and also `2.0` for `2`: pandas writes a column with a gap in it as floats. */
function matchValue(written: string, names: readonly string[]): string | undefined {
  return (
    matchName(written, names) ?? matchName(written.replace(/^(\s*-?\d+)\.0+\s*$/, "$1"), names)
  );
}

/** The number in `2`, `2 stars` or `2 - poor`. */
const ratingIn = (level: string): number | undefined => {
  const digits = /^\s*([-+]?\d+(?:\.\d+)?)(?!\w)/.exec(level)?.[1];
  return digits === undefined ? undefined : Number(digits);
};

/** Whether every level's text starts with a number, and those are not the levels' own, from 0. */
function isRenumbered(levels: string[]): boolean {
  const ratings = levels.map(ratingIn);
  return !ratings.includes(undefined) && ratings.some((rating, index) => rating !== index);
}

function matchLevel(
  id: string,
  levels: string[],
  written: string,
  { hasFlags }: Labelling,
): number | undefined {
  const named = matchValue(written, levels);
  if (named !== undefined) return levels.indexOf(named);
  const number = readNumber(written);
  if (number === undefined) return undefined;
  if (!isRenumbered(levels)) return number in levels ? number : undefined;
  const readings = [levels.find((level) => ratingIn(level) === number), levels[number]];
  const [first, second] = new Set(readings.filter((level) => level !== undefined));
  if (first === undefined) return undefined;
  const could =
    second === undefined
      ? `may be ${quote(first)}`
      : `could be ${quote(first)} or ${quote(second)}`;
  const flag = hasFlags ? `, or map the numbers: --labels ${quote(`${number}=${first}`)}` : "";
  throw new BadRow(
    `The expected ${quote(id)} is ${written.trim()}, which ${could}, as levels count from 0 and their texts do not. Write the level's text${flag}.`,
  );
}

function matchLabel(
  id: string,
  question: Question,
  written: string,
  labelling: Labelling,
): Label | undefined {
  if (question.type === "noul") return readBoolean(written);
  if (question.type === "choice") return matchValue(written, optionsOf(question));
  return matchLevel(id, question.criteria, written, labelling);
}

function refuse(id: string, question: Question, given: Json, { hasFlags }: Labelling): never {
  const isScale = question.type === "score" && isRenumbered(question.criteria);
  const labels = isScale ? question.criteria : labelsOf(question);
  const allowed = listOf(question.type === "choice" || isScale ? labels.map(quote) : labels);
  const written = toText(given);
  // Nothing says that a data set numbers its classes in the order of the judge's options.
  const example =
    /\d\s*$/.test(written) && question.type === "choice"
      ? labels
          .slice(0, 3)
          .map((label, index) => `${written.trim().replace(/-?[\d.]+$/, String(index))}=${label}`)
          .join(",")
      : `${written}=${labels[0]}`;
  const advice =
    typeof given === "object" || !hasFlags
      ? ""
      : ` If it stands for one of them, say which: --labels ${quote(example)}.`;
  throw new BadRow(
    `The expected ${quote(id)} must be ${allowed}, but is ${quote(given)}.${didYouMean(written, labels) || advice}`,
  );
}

/** Undefined if the case gives no answer to this question. */
export function readLabel(
  id: string,
  question: Question,
  given: Json,
  labelling: Labelling,
): Label | undefined {
  if (isBlank(given)) return undefined;
  // OpenAI's evals, and data sets that allow several labels, put even one in a list.
  if (Array.isArray(given) && given.length === 1)
    return readLabel(id, question, given[0] as Json, labelling);
  if (typeof given === "object") refuse(id, question, given, labelling);
  const { labels = {}, recorded } = labelling;
  if (
    recorded &&
    question.type === "score" &&
    typeof given === "number" &&
    given in question.criteria
  )
    return given;
  const written = String(given);
  const key = matchValue(written, Object.keys(labels));
  const mapped = key === undefined ? undefined : getOwn(labels, key);
  if (mapped === "") return undefined;
  // With several questions, a mapping may be meant for another one.
  const label =
    (mapped === undefined ? undefined : matchLabel(id, question, mapped, labelling)) ??
    matchLabel(id, question, written, labelling);
  if (label !== undefined) return label;
  if (mapped !== undefined) refuse(id, question, mapped, labelling);
  if (MISSING.test(written)) return undefined;
  const list = readPythonList(written);
  return list?.length === 1
    ? readLabel(id, question, list, labelling)
    : refuse(id, question, given, labelling);
}
