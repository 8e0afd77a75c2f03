// Means and their intervals.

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
