// The formulas behind an evaluation, on plain counts and numbers.

/** The normal quantile for two-sided 95% intervals. */
const Z = 1.959963984540054;
const BINS = 10;

export type Interval = [low: number, high: number];

export function mean(values: number[]): number | null {
  return values.length === 0 ? null : values.reduce((sum, value) => sum + value) / values.length;
}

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

/** McNemar's exact test, two-sided: the chance of so uneven a split if neither judge is better. */
export function mcNemar(fixed: number, broken: number): number {
  const count = fixed + broken;
  // In logarithms, as 2 ** -count is 0 from about a thousand cases on.
  let logChance = -count * Math.LN2;
  let tail = 0;
  for (let k = 0; k <= Math.min(fixed, broken); k++) {
    tail += Math.exp(logChance);
    logChance += Math.log((count - k) / (k + 1));
  }
  return Math.min(1, 2 * tail);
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
  const total = bins.reduce((sum, { count }) => sum + count, 0);
  const gaps = bins.map(
    ({ count, probability, accuracy }) => count * Math.abs(probability - accuracy),
  );
  return total === 0 ? null : gaps.reduce((sum, gap) => sum + gap) / total;
}
