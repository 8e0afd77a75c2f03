// What a workflow gains and loses by diverting the answers below some confidence.
import type { Interval } from "../base/statistics.js";
import { casesNeeded, wilson } from "./statistics.js";

export interface Threshold {
  below: number;
  /** The share of all cases whose confidence is at least `below`. */
  decided: number;
  /** On those cases. Null if there are none. */
  accuracy: number | null;
  interval: Interval | null;
}

export type Recommendation = { target: number } & (
  | ({ outcome: "reached" } & Threshold)
  /** `needed` decided cases, all right, are the fewest that can show the target. */
  | { outcome: "too-few-cases"; below: null; needed: number }
  | { outcome: "out-of-reach"; below: null }
);

const LEVELS = [...Array.from({ length: 20 }, (_, step) => step / 20), 0.99];

/**
 * A threshold at each confidence that occurs, lowest first. `total` includes errors. Repeats of a
 * case are no new evidence, so they do not narrow an interval.
 */
export function sweep(
  answers: { confidence: number; right: boolean }[],
  total: number,
  repeat: number,
): Threshold[] {
  const sorted = [...answers].sort((a, b) => b.confidence - a.confidence);
  const curve: Threshold[] = [];
  let correct = 0;
  for (const [index, { confidence, right }] of sorted.entries()) {
    correct += Number(right);
    if (sorted[index + 1]?.confidence === confidence) continue;
    const count = index + 1;
    const accuracy = correct / count;
    const interval = wilson(accuracy, count / repeat);
    curve.push({ below: confidence, decided: count / total, accuracy, interval });
  }
  return curve.reverse();
}

export function atLevels(curve: Threshold[]): Threshold[] {
  const nothing = { decided: 0, accuracy: null, interval: null };
  return LEVELS.map((below) => ({
    ...(curve.find((point) => point.below >= below) ?? nothing),
    below,
  }));
}

/** The threshold that decides the most cases while its interval lies at or above the target. */
export function recommend(curve: Threshold[], target: number, cases: number): Recommendation {
  const found = curve.find(({ interval }) => interval !== null && interval[0] >= target);
  if (found)
    return { target, outcome: "reached", ...found, below: found === curve[0] ? 0 : found.below };
  const ruledOut = curve.every(({ interval }) => interval !== null && interval[1] < target);
  const needed = casesNeeded(target);
  return ruledOut && curve.length > 0 && cases >= needed
    ? { target, outcome: "out-of-reach", below: null }
    : { target, outcome: "too-few-cases", below: null, needed };
}
