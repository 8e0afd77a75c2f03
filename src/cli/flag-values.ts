// The values of flags that several commands take.
import { resolve } from "node:path";
import { InvalidArgumentError } from "commander";
import { lengthOfDuration } from "../base/duration.js";
import { DocketError } from "../base/errors.js";
import { quote } from "../base/wording.js";
import { splitAssignment } from "./input.js";

const AGE = /^\d+(\.\d+)?(ms|s|m|h|d)$/;
const DATE_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?))?$/;

export function refuseFlag(flag: string, wanted: string, written: string): never {
  throw new DocketError("invalid_usage", `${flag} takes ${wanted}, but got ${quote(written)}.`);
}

export function readCount(flag: string, written: string, least = 0): number {
  if (/^\d{1,15}$/.test(written) && Number(written) >= least) return Number(written);
  return refuseFlag(
    flag,
    least > 0 ? `a whole number from ${least} up` : "a whole number",
    written,
  );
}

function ageOf(written: string): number | undefined {
  return AGE.test(written) ? lengthOfDuration(written) : undefined;
}

/** In milliseconds. */
export function readAge(flag: string, written: string): number {
  return ageOf(written) ?? refuseFlag(flag, "an age such as 12h or 30d", written);
}

/** In milliseconds since 1970. A time with no zone is local, as the lists print it. */
export function readTime(flag: string, written: string): number {
  const age = ageOf(written);
  if (age !== undefined) return Date.now() - age;
  const [, date = "", clock = "00:00"] = DATE_TIME.exec(written) ?? [];
  const time = Date.parse(`${date}T${clock}`);
  // `Date` takes February 30 for a day in March.
  if (!Number.isNaN(time) && new Date(date).toJSON()?.startsWith(date)) return time;
  return refuseFlag(
    flag,
    "an age such as 12h, or a time such as 2030-01-31 or 2030-01-31T18:05",
    written,
  );
}

export function toNumber(written: string): number {
  const value = Number(written.trim() || Number.NaN);
  if (Number.isNaN(value)) throw new InvalidArgumentError("It must be a number.");
  return value;
}

/** `0=refund,1=other`, or just `refund,other`. It may be repeated. */
export function toLabels(
  written: string,
  earlier: Record<string, string> = {},
): Record<string, string> {
  // An answer may hold a comma, so one only separates pairs where another pair follows it.
  const pairs = written.includes("=")
    ? written.split(/,(?=[^,=]+=)/).map((pair) => splitAssignment("--labels", pair))
    : written.split(",").map((name, index) => [String(index), name]);
  return {
    ...earlier,
    ...Object.fromEntries(pairs.map((pair) => pair.map((part) => part.trim()))),
  };
}

/** Labelled cases are hard to come by, so a slip in a flag must not write a report over them. */
export function refuseReplacing(
  reports: (string | undefined)[],
  needed: (string | undefined)[],
): void {
  const paths = needed.flatMap((file) => (file ? resolve(file) : []));
  const clash = reports.find((file) => file && paths.includes(resolve(file)));
  if (clash)
    throw new DocketError("invalid_usage", `The report would replace ${clash}. Name another file.`);
}
