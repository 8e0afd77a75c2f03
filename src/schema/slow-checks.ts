// Stopping the check of a value that would hold the process for long. docs/limits.md has the rules.
import { LIMITS } from "../base/limits.js";
import { withinTime } from "../base/time-limit.js";
import { quote } from "../base/wording.js";
import { compilePattern } from "./patterns.js";
import type { Violation } from "./violations.js";

/** A check that takes longer is stopped, to see whether one pattern is the cause. */
const FIRST_TRY_MS = 100;

/** The match that is under way, or that was when a check was stopped. */
let matching: { pattern: string; regExp: RegExp; text: string } | undefined;

/** For ajv, which tells patterns apart by `toString`. */
export function watchedPattern(pattern: string): Pick<RegExp, "test"> & { toString(): string } {
  const regExp = compilePattern(pattern);
  return {
    test(text) {
      matching = { pattern, regExp, text };
      const matches = regExp.test(text);
      matching = undefined;
      return matches;
    },
    toString: () => regExp.toString(),
  };
}

/** One choice in a pattern that is tied to the start, as in `^[a-z]+$`, takes time in step with the text. */
function canBacktrack(pattern: string): boolean {
  const choices = pattern.match(/[*+?|]|,\d*\}/g)?.length ?? 0;
  return /\)[*+{]/.test(pattern) || choices > (pattern.startsWith("^") ? 1 : 0);
}

/**
 * Whether checking can take far longer than reading the value: a pattern that can backtrack (the
 * "url" format has one), comparing all pairs of items, or unions of references. A time limit costs
 * more than most checks, so other schemas go without.
 */
export function mayRunAway(schema: string, patterns: string[]): boolean {
  const branches = schema.includes('"$ref"') && /"(all|any|one)Of"/.test(schema);
  return (
    branches || patterns.some(canBacktrack) || /"format":"url"|"uniqueItems":true/.test(schema)
  );
}

function tooSlow(problem: string, hint: string): Violation[] {
  return [{ code: "invalid-value", path: [], problem: `cannot be checked${problem}`, hint }];
}

/** Tries the interrupted match alone, with time in proportion to its text. */
function slowMatch(): Violation[] | undefined {
  if (!matching) return undefined;
  const { pattern, regExp, text } = matching;
  const ms = Math.ceil(LIMITS.patternMs + text.length / LIMITS.patternCharactersPerMs);
  if (withinTime(Math.min(ms, LIMITS.validationMs), () => regExp.test(text)) !== undefined)
    return undefined;
  return tooSlow(
    `, as the pattern ${quote(pattern)} takes too long on ${quote(text)}`,
    " Rewrite the pattern so that it can match a text in only one way.",
  );
}

export function checkInTime(check: () => Violation[]): Violation[] {
  matching = undefined;
  return (
    withinTime(FIRST_TRY_MS, check) ??
    slowMatch() ??
    withinTime(LIMITS.validationMs, check) ??
    tooSlow(
      ` within the limit of ${LIMITS.validationMs / 1000} seconds`,
      " Simplify the schema's patterns, unions or uniqueItems.",
    )
  );
}
