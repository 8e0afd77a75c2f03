// Moments, as milliseconds since 1970 and as ISO 8601 text.
import { lengthOfDuration } from "./duration.js";
import { quote } from "./wording.js";

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/i;
const LATEST = Date.UTC(9999, 11, 31);

/** The moment that the value names, or why it names none. A date alone is its midnight in UTC. */
export function parseTime(value: unknown): { time: number } | { problem: string } {
  const [, date, clock, zone] = (typeof value === "string" && ISO_TIME.exec(value.trim())) || [];
  if (!date) return { problem: `${quote(value)} is not an ISO time such as 2030-01-31T09:00:00Z.` };
  if (clock && !zone) {
    return { problem: `${quote(value)} has no time zone. Add Z, or an offset such as +01:00.` };
  }
  const time = Date.parse(`${date}T${clock ?? "00:00"}${zone?.toUpperCase() ?? "Z"}`);
  // `Date.parse` turns the 30th of February into a day of March.
  const exists = !Number.isNaN(time) && new Date(date).toISOString().startsWith(date);
  return exists ? { time } : { problem: `${quote(value)} is a date or time that does not exist.` };
}

export function timeAfter(start: number, duration: string): number {
  return Math.min(start + lengthOfDuration(duration), LATEST);
}

/** To the second, in UTC. */
export function formatTime(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, "Z");
}
