// What the terminal, the page and the JUnit file all say of an evaluation.

import type { Interval } from "../../base/statistics.js";
import { plural } from "../../base/wording.js";
import type { CaseReference, Comparison, Evaluation, QuestionScores } from "../scores.js";
import { SIGNIFICANCE } from "../statistics.js";
import type { Threshold } from "../thresholds.js";

/** Columns of text, the first row their headings. */
export type Table = string[][];

/** Rounding never makes a share that is short of 1 look perfect. */
export function percent(share: number | null): string {
  if (share === null) return "-";
  return `${(100 * (share < 1 ? Math.min(share, 0.999) : share)).toFixed(1)}%`;
}

export const decimal = (value: number | null, places = 3): string => value?.toFixed(places) ?? "-";

export const span = (interval: Interval | null): string =>
  interval?.map(percent).join(" to ") ?? "-";

export const toTheMinute = (time: number): string =>
  `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;

export function caseName({ name, item }: CaseReference): string {
  return item === undefined ? name : `${name}, item_${item}`;
}

export function summary({
  cases,
  repeat,
  errors,
}: Pick<Evaluation, "cases" | "repeat" | "errors">): string {
  const repeats = repeat > 1 ? ` × ${repeat} repeats` : "";
  return `${plural(cases, "case")}${repeats}, ${plural(errors, "error")}`;
}

export function figures(scores: QuestionScores): [name: string, value: string][] {
  const { macroF1, kappa, brier, calibrationError } = scores;
  return [
    ["macro F1", decimal(macroF1)],
    ["kappa", decimal(kappa)],
    ["Brier score", decimal(brier)],
    ["calibration error", decimal(calibrationError)],
  ];
}

export function labelTable(labels: [string, QuestionScores["labels"][string]][]): Table {
  return [
    ["label", "precision", "recall", "F1", "expected"],
    ...labels.map(([label, { precision, recall, f1, support }]) => [
      label,
      ...[precision, recall, f1].map((value) => decimal(value)),
      String(support),
    ]),
  ];
}

/** The commonest first. */
export function confusionTable({ confusion }: QuestionScores, most: number): Table {
  const confusions = Object.entries(confusion)
    .flatMap(([expected, row]) =>
      Object.entries(row).map(([given, count]) => ({ expected, given, count })),
    )
    .filter(({ expected, given }) => expected !== given)
    .sort((a, b) => b.count - a.count);
  return [
    ["expected", "answered", "times"],
    ...confusions
      .slice(0, most)
      .map(({ expected, given, count }) => [expected, given, String(count)]),
  ];
}

/** Leaves out a level that decides the same cases as the one before it. */
export function thresholdTable(thresholds: Threshold[]): Table {
  const distinct = thresholds.filter(({ decided }, at) => decided !== thresholds[at - 1]?.decided);
  return [
    ["confidence from", "decided", "accuracy", "95% interval"],
    ...distinct.map(({ below, decided, accuracy, interval }) => [
      decimal(below, 2),
      percent(decided),
      percent(accuracy),
      span(interval),
    ]),
  ];
}

export function verdictOn({ runId, paired, fixed, broken, pValue }: Comparison): string {
  const direction = fixed.length > broken.length ? "Better" : "Worse";
  const verdict = pValue < SIGNIFICANCE ? `${direction}, beyond chance` : "No clear difference";
  const p = pValue < 0.001 ? "p < 0.001" : `p = ${decimal(pValue)}`;
  return `Against ${runId}: ${fixed.length} fixed and ${broken.length} broken, of ${paired} in both. ${verdict} (McNemar's exact test, ${p}).`;
}

/** The lists of cases that a question's repeats and comparison give, without the empty ones. */
export function caseLists({ unstable, comparison }: QuestionScores): [string, CaseReference[]][] {
  const lists = {
    broken: comparison?.broken,
    fixed: comparison?.fixed,
    "unstable across repeats": unstable,
  };
  return Object.entries(lists).flatMap(([name, cases = []]) =>
    cases.length === 0 ? [] : [[`${cases.length} ${name}`, cases]],
  );
}

const isFigure = (cell: string): boolean => /^(-|[-+<]?[\d.]+%?( to [-+]?[\d.]+%?)?)$/.test(cell);

/** For each column, whether it holds figures, which are aligned to the right. */
export function figureColumns([headings = [], ...rows]: Table): boolean[] {
  return headings.map((_, column) => rows.every((row) => isFigure(row[column] ?? "")));
}

/** Undefined if no case is model-labelled. */
export function labelsWarning({
  cases,
  modelLabelled,
}: Pick<Evaluation, "cases" | "modelLabelled">): string | undefined {
  if (!modelLabelled) return undefined;
  return `Model-labelled cases: ${modelLabelled} of ${cases}. On those, a score is agreement with a model, and not accuracy. Check their labels, and change their "$labels".`;
}
