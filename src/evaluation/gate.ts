// The gate of every evaluation: whether a score is lower than its baseline's, beyond chance.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { DocketError } from "../base/errors.js";
import { type Interval, mean, meanInterval } from "../base/statistics.js";
import { quote } from "../base/wording.js";
import { type Baseline, checkReplaceable, type Score, writeBaseline } from "./baseline.js";
import { chanceOfDrop, holm, SIGNIFICANCE, shareDifferenceInterval } from "./statistics.js";

export interface GateOptions {
  /** A file to write each case's scores to, as a baseline. */
  save?: string;
  /** A baseline's file, to compare with. */
  against?: string;
  /** With `against`: wrong answers fail the evaluation only if a score is lower beyond chance. */
  noWorse?: boolean;
}

/** The options as they are stored, with absolute paths. */
export interface Gate extends Omit<GateOptions, "against"> {
  baseline?: string;
}

/** One score of the cases that have it on both sides. Each side lists a case's repeats. */
export interface PairedScores {
  name: string;
  pairs: { before: Score[]; now: Score[] }[];
  /** Set when the baseline has the score for these cases, and none of them has it now. */
  lost?: boolean;
}

export interface ScoreChange {
  type: "boolean" | "number";
  /** How many cases have the score on both sides. With none, the figures are null. */
  paired: number;
  before: number | null;
  now: number | null;
  difference: number | null;
  interval: Interval | null;
  /** Of a drop: one-sided, and Holm-corrected for the number of scores. */
  pValue: number | null;
  /** Lower beyond chance, or no longer given. */
  worse: boolean;
}

export interface BaselineComparison {
  /** The baseline's file, or the earlier run. */
  against: string;
  worse: boolean;
  scores: Record<string, ScoreChange>;
}

/** Whether `--against` means a file, and not a run. */
export function namesFile(name: string): boolean {
  return /\.json$|[\\/]/i.test(name) || !!statSync(name, { throwIfNoEntry: false })?.isFile();
}

export function readGate({ save, against, noWorse }: GateOptions, baseline?: string): Gate {
  if (noWorse && !against) {
    throw new DocketError("invalid_usage", "--no-worse needs --against, to say than what.");
  }
  if (save === "") throw new DocketError("invalid_usage", "--save needs a file's name.");
  if (save !== undefined) checkReplaceable(save);
  return {
    ...(save && { save: resolve(save) }),
    ...(baseline && { baseline: resolve(baseline) }),
    ...(noWorse && { noWorse }),
  };
}

export function refuseComparison(source: string, problem: string): never {
  throw new DocketError("invalid_usage", `Cannot compare with ${quote(source)}: ${problem}.`);
}

export const meanScore = (repeats: Score[]): number => mean(repeats.map(Number)) as number;

/** Averages of the same repeats in another order may differ in their last digits. */
function differenceOf(now: number, before: number): number {
  return Math.abs(now - before) <= 1e-12 * Math.abs(before) ? 0 : now - before;
}

function changeOf({ pairs, lost = false }: PairedScores): ScoreChange {
  const before = pairs.map((pair) => meanScore(pair.before));
  const now = pairs.map((pair) => meanScore(pair.now));
  const differences = now.map((score, at) => differenceOf(score, before[at] as number));
  const isShare = pairs.every((pair) =>
    [...pair.before, ...pair.now].every((score) => typeof score === "boolean"),
  );
  const intervalOf = isShare ? shareDifferenceInterval : meanInterval;
  return {
    type: isShare ? "boolean" : "number",
    paired: pairs.length,
    before: mean(before),
    now: mean(now),
    difference: mean(differences),
    interval: pairs.length === 0 ? null : intervalOf(differences),
    pValue: pairs.length === 0 ? null : chanceOfDrop(differences),
    worse: lost,
  };
}

export function compareScores(against: string, paired: PairedScores[]): BaselineComparison {
  const changes = paired.map((scores) => [scores.name, changeOf(scores)] as const);
  const tested = changes.map(([, change]) => change).filter(({ pValue }) => pValue !== null);
  for (const [at, pValue] of holm(tested.map((change) => change.pValue as number)).entries())
    Object.assign(tested[at] as ScoreChange, { pValue, worse: pValue <= SIGNIFICANCE });
  return {
    against,
    worse: changes.some(([, { worse }]) => worse),
    scores: Object.fromEntries(changes),
  };
}

/** Writes the baseline, if one was asked for. Gives the reason if it may not be written. */
export function saveBaseline(
  { save, baseline, noWorse }: Gate,
  { errors, comparison }: { errors: number; comparison?: BaselineComparison },
  make: () => Baseline,
): string | undefined {
  if (save === undefined) return undefined;
  if (errors > 0) return "No baseline is saved until every case has a result.";
  // Otherwise a gate that failed would pass when it is run again.
  if (noWorse && comparison?.worse && save === baseline)
    return "The baseline is not replaced by worse scores. To accept them, leave out --no-worse.";
  writeBaseline(save, make());
  return undefined;
}
