// The formulas behind an evaluation, on plain counts and numbers.
import { Random } from "../base/random.js";
import { type Interval, mean, meanInterval, sum, Z } from "../base/statistics.js";

/** The most often that chance alone passes for a difference, however many scores there are. */
export const SIGNIFICANCE = 0.05;

const BINS = 10;

/** Wilson's score interval, which holds for few cases and for shares near 0 or 1. */
export function wilson(share: number, count: number): Interval {
  const weight = Z ** 2 / count;
  const centre = (share + weight / 2) / (1 + weight);
  const spread = Math.sqrt(weight * share * (1 - share) + weight ** 2 / 4) / (1 + weight);
  return [share === 0 ? 0 : centre - spread, share === 1 ? 1 : centre + spread];
}

/** How many cases, all of them right, it takes for the interval to start at `target`. */
export function casesNeeded(target: number): number {
  return Math.ceil((Z ** 2 * target) / (1 - target));
}

/** McNemar's exact test, one-sided: the chance of so few fixed cases if neither side is better. */
function mcNemarTail(fixed: number, broken: number): number {
  const count = fixed + broken;
  // In logarithms, as 2 ** -count is 0 from about a thousand cases on.
  let logChance = -count * Math.LN2;
  let tail = 0;
  for (let k = 0; k <= fixed; k++) {
    tail += Math.exp(logChance);
    logChance += Math.log((count - k) / (k + 1));
  }
  return Math.min(1, tail);
}

/** McNemar's exact test, two-sided: the chance of so uneven a split if neither judge is better. */
export function mcNemar(fixed: number, broken: number): number {
  return Math.min(1, 2 * mcNemarTail(Math.min(fixed, broken), Math.max(fixed, broken)));
}

const MOST_PERMUTATIONS = 2 ** 14;
/** With this many as low as what was seen, the chance is known well enough (Besag and Clifford). */
const ENOUGH_AS_LOW = 400;

/** The chance of a sum this low if each difference could as well have had the other sign. */
function permutationTail(differences: number[]): number {
  const count = differences.length;
  const rounding = 1e-9 * sum(differences.map(Math.abs));

  /** Flipping signs gives a sum as low if the flipped differences add up to 0 or more. */
  function isAsLow(nextSigns: () => number): boolean {
    let [flipped, signs] = [0, 0];
    for (let at = 0; at < count; at++) {
      signs = at % 32 === 0 ? nextSigns() : signs >>> 1;
      flipped += (signs & 1) * (differences[at] as number);
    }
    return flipped >= -rounding;
  }

  let asLow = 0;
  if (2 ** count <= MOST_PERMUTATIONS) {
    for (let signs = 0; signs < 2 ** count; signs++) asLow += Number(isAsLow(() => signs));
    return asLow / 2 ** count;
  }
  // Seeded, so that the same scores always get the same verdict.
  const random = new Random(count);
  const randomSigns = (): number => (random.fraction() * 2 ** 32) | 0;
  for (let drawn = 1; drawn < MOST_PERMUTATIONS; drawn++) {
    if (isAsLow(randomSigns) && ++asLow === ENOUGH_AS_LOW) return asLow / drawn;
  }
  return (asLow + 1) / MOST_PERMUTATIONS;
}

/**
 * The one-sided p-value of a drop in paired scores, by the permutation test. Where all changes are
 * of one size, as for yes or no, that is McNemar's test, which needs no sampling.
 */
export function chanceOfDrop(differences: number[]): number {
  const changes = differences.filter((difference) => difference !== 0).sort((a, b) => a - b);
  if (new Set(changes.map(Math.abs)).size > 1) return permutationTail(changes);
  const gains = changes.filter((change) => change > 0).length;
  return mcNemarTail(gains, changes.length - gains);
}

/** Holm's correction: p-values that may each be held to the level that all of them share. */
export function holm(pValues: number[]): number[] {
  const corrected = [...pValues];
  let highest = 0;
  const ascending = [...pValues.entries()].sort(([, a], [, b]) => a - b);
  for (const [rank, [index, pValue]] of ascending.entries()) {
    highest = Math.max(highest, Math.min(1, (pValues.length - rank) * pValue));
    corrected[index] = highest;
  }
  return corrected;
}

/**
 * For the mean of paired differences between shares. One gain and one loss are added, after Bonett
 * and Price, so that a few cases with no change do not pass for proof that there is none.
 */
export function shareDifferenceInterval(differences: number[]): Interval {
  const [low, high] = meanInterval([...differences, 1, -1]) as Interval;
  return [Math.max(-1, low), Math.min(1, high)];
}

export interface LabelScores {
  /** Null if the judge never gave the label. */
  precision: number | null;
  /** Null if no case expects the label. */
  recall: number | null;
  f1: number;
  /** How often it is expected. */
  support: number;
}

export interface Classification {
  macroF1: number;
  /** Null if only one label is ever expected and given, so that chance alone agrees always. */
  kappa: number | null;
  /** The labels that were expected or given. */
  labels: Record<string, LabelScores>;
  /** Counts by the expected label, then by the given one. Zeros are left out. */
  confusion: Record<string, Record<string, number>>;
}

/** A pair with no given label is an error: a miss for the expected label, and a vote for none. */
export function classify(
  pairs: [expected: string, given: string | undefined][],
  order: string[],
): Classification {
  const blank = () => ({ expected: 0, given: 0, row: new Map<string, number>() });
  const tallies = new Map(order.map((label) => [label, blank()]));
  function tallyOf(label: string): ReturnType<typeof blank> {
    const tally = tallies.get(label) ?? blank();
    tallies.set(label, tally);
    return tally;
  }
  for (const [expected, given] of pairs) {
    const tally = tallyOf(expected);
    tally.expected++;
    if (given === undefined) continue;
    tallyOf(given).given++;
    tally.row.set(given, (tally.row.get(given) ?? 0) + 1);
  }

  const seen = [...tallies].filter(([, { expected, given }]) => expected + given > 0);
  let [agreed, byChance] = [0, 0];
  const labels = seen.map(([label, { expected, given, row }]): [string, LabelScores] => {
    const hits = row.get(label) ?? 0;
    agreed += hits;
    byChance += (expected * given) / pairs.length;
    const precision = given === 0 ? null : hits / given;
    const recall = expected === 0 ? null : hits / expected;
    return [label, { precision, recall, f1: (2 * hits) / (expected + given), support: expected }];
  });
  return {
    macroF1: mean(labels.map(([, { f1 }]) => f1)) ?? 0,
    kappa: byChance === pairs.length ? null : (agreed - byChance) / (pairs.length - byChance),
    labels: Object.fromEntries(labels),
    confusion: Object.fromEntries(seen.map(([label, { row }]) => [label, Object.fromEntries(row)])),
  };
}

export interface Bin {
  count: number;
  /** The mean probability that the judge gave to these answers. */
  probability: number;
  accuracy: number;
}

/** Ten bins of equal width, each with its upper end. Empty ones are left out. */
export function reliability(answers: { probability: number; right: boolean }[]): Bin[] {
  const bins = Array.from({ length: BINS }, () => ({ count: 0, probability: 0, right: 0 }));
  for (const { probability, right } of answers) {
    // The margin keeps 1 - 0.7, which is a little over 0.3, in the bin of 0.3.
    const bin = bins[Math.max(0, Math.ceil(probability * BINS - 1e-9) - 1)] as (typeof bins)[0];
    bin.count++;
    bin.probability += probability;
    bin.right += Number(right);
  }
  return bins
    .filter(({ count }) => count > 0)
    .map(({ count, probability, right }) => ({
      count,
      probability: probability / count,
      accuracy: right / count,
    }));
}

/** The mean gap between how sure the judge is and how often it is right. */
export function calibrationError(bins: Bin[]): number | null {
  const total = sum(bins.map(({ count }) => count));
  const gaps = bins.map(
    ({ count, probability, accuracy }) => count * Math.abs(probability - accuracy),
  );
  return total === 0 ? null : sum(gaps) / total;
}
