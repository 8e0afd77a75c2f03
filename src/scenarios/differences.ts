// How an actual value differs from an expected one, in words for a test's report.
import { getOwn, isObject, type Json, sameJson } from "../base/json.js";
import { shortened } from "../base/printable.js";
import { textDiff } from "./text-diff.js";

const MOST_DIFFERENCES = 20;
const LONGEST_VALUE = 300;

const isLong = (text: string): boolean => text.length > 60 || text.includes("\n");

function show(value: Json | undefined): string {
  return shortened(JSON.stringify(value) ?? "nothing", LONGEST_VALUE);
}

function describe(path: string, expected: Json | undefined, actual: Json | undefined): string {
  const texts = typeof expected === "string" && typeof actual === "string";
  if (texts && (isLong(expected) || isLong(actual))) {
    return [`${path}: (- expected, + got)`, ...textDiff(expected, actual)].join("\n  ");
  }
  return `${path}: expected ${show(expected)}, got ${show(actual)}`;
}

/** One entry for each place where the two differ. `name` starts each path. */
export function differences(
  name: string,
  expected: Json | undefined,
  actual: Json | undefined,
  compare: "exactly" | "given keys" = "exactly",
): string[] {
  const found: string[] = [];
  let count = 0;

  function visit(path: string, wanted: Json | undefined, got: Json | undefined): void {
    const below = (key: string | number): string => (path === "" ? `${key}` : `${path}.${key}`);
    if (Array.isArray(wanted) && Array.isArray(got)) {
      for (let index = 0; index < Math.max(wanted.length, got.length); index++) {
        visit(below(index), wanted[index], got[index]);
      }
    } else if (isObject(wanted) && isObject(got)) {
      for (const key of Object.keys(compare === "exactly" ? { ...wanted, ...got } : wanted)) {
        visit(below(key), getOwn(wanted, key), getOwn(got, key));
      }
    } else if (!sameJson(wanted, got) && ++count <= MOST_DIFFERENCES) {
      found.push(describe(path, wanted, got));
    }
  }

  visit(name, expected, actual);
  return count > found.length ? [...found, `… and ${count - found.length} more`] : found;
}
