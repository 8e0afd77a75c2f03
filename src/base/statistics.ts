// Means and their intervals.
import { Random } from "./random.js";

/** The normal quantile for two-sided 95% intervals. */
export const Z = 1.959963984540054;

export type Interval = [low: number, high: number];

export const sum = (values: readonly number[]): number =>
  values.reduce((total, value) => total + value, 0);

export function mean(values: readonly number[]): number | null {
  return values.length === 0 ? null : sum(values) / values.length;
}

const FIRST_T_QUANTILES = [12.706205, 4.302653, 3.182446, 2.776445];

/** Student's quantile for two-sided 95% intervals. Past the table, Fisher's series is right to 0.001. */
export function studentT(degreesOfFreedom: number): number {
  const terms = [
    Z,
    (Z ** 3 + Z) / 4,
    (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / 96,
    (3 * Z ** 7 + 19 * Z ** 5 + 17 * Z ** 3 - 15 * Z) / 384,
    (79 * Z ** 9 + 776 * Z ** 7 + 1482 * Z ** 5 - 1920 * Z ** 3 - 945 * Z) / 92160,
  ];
  return (
    FIRST_T_QUANTILES[degreesOfFreedom - 1] ??
    sum(terms.map((term, power) => term / degreesOfFreedom ** power))
  );
}

/** Student's 95% interval of the mean. Null for fewer than two values, which show no spread. */
export function meanInterval(values: readonly number[]): Interval | null {
  const count = values.length;
  if (count < 2) return null;
  const centre = sum(values) / count;
  const variance = sum(values.map((value) => (value - centre) ** 2)) / (count - 1);
  const spread = studentT(count - 1) * Math.sqrt(variance / count);
  return [centre - spread, centre + spread];
}

const FORECAST_DRAWS = 1_000;

/**
 * The sum of `count` more values, none negative, from a random sample of their kind, with a 95% interval.
 *
 * Student's interval fails on costs, as a small sample tends to miss the few large values that make up
 * much of the sum, and then looks more certain for it. This is Gaffke's bound: a Bayesian bootstrap with
 * one more value that the sample may have missed. For the lower end it is 0. The upper end needs a
 * largest possible value, for which this takes ten times the mean or twice the largest that was seen.
 */
export function forecastSum(
  sample: readonly number[],
  count: number,
): { sum: number; interval: Interval } {
  const centre = mean(sample) ?? 0;
  const unseen = sample.reduce((most, value) => Math.max(most, 2 * value), 10 * centre);
  const random = new Random(1);
  const weight = (): number => -Math.log(1 - random.fraction());
  const [lows, highs] = [new Float64Array(FORECAST_DRAWS), new Float64Array(FORECAST_DRAWS)];
  for (let draw = 0; draw < FORECAST_DRAWS; draw++) {
    const extra = weight();
    let [weighted, weights] = [0, extra];
    for (const value of sample) {
      const share = weight();
      weighted += share * value;
      weights += share;
    }
    lows[draw] = weighted / weights;
    highs[draw] = (weighted + extra * unseen) / weights;
  }
  // The values to come stray from their true mean too, the more so the fewer they are.
  const widening = Math.sqrt(1 + (sample.length + 1) / Math.max(1, count));
  const sumAt = (means: Float64Array, quantile: number): number => {
    const bound = means.sort()[Math.floor(quantile * FORECAST_DRAWS)] as number;
    return count * Math.max(0, centre + widening * (bound - centre));
  };
  return { sum: count * centre, interval: [sumAt(lows, 0.025), sumAt(highs, 0.975)] };
}
