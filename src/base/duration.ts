const UNITS: Record<string, number> = { ms: 1, s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** The longest wait that a JavaScript timer can hold: a little over 24 days. */
export const LONGEST_WAIT_MS = 2 ** 31 - 1;

/** The milliseconds of a duration that a schema has already checked, such as `30s`. */
export function lengthOfDuration(duration: string): number {
  const unit = UNITS[duration.replace(/[\d.]/g, "")] ?? 1;
  return Math.ceil(Number.parseFloat(duration) * unit);
}

/** The same, shortened to what one timer can hold. */
export function milliseconds(duration: string): number {
  return Math.min(lengthOfDuration(duration), LONGEST_WAIT_MS);
}
