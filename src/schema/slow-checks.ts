// Stopping the check of a value that would hold the process for long. docs/reference/limits.md has the rules.
import { LIMITS } from "../base/limits.js";
import { withinTime } from "../base/time-limit.js";
import { quote } from "../base/wording.js";
import { compilePattern } from "./patterns.js";
import type { Violation } from "./violations.js";

/** A check that takes longer is stopped, to see whether one pattern is the cause. */
const FIRST_TRY_MS = 100;

/** How many ways patterns may try in one check with no time limit, which costs 30 small checks. */
const UNTIMED_TRIES = 1_000_000;
const NEEDS_LIMIT = Symbol();

/** The match that is under way, or that was when a check was stopped. */
let matching: { pattern: string; regExp: RegExp; text: string } | undefined;
let triesLeft = Infinity;

/** At most how many ways a pattern tries on a text of some length. 0 if that is in step with the text. */
function triesOf(pattern: string): (length: number) => number {
  if (/\)[*+{]/.test(pattern)) return () => Infinity;
  const forks = pattern.match(/[?|]/g)?.length ?? 0;
  // A backreference reads a stretch of the text again, as a repeat does.
  const repeats = pattern.match(/[*+]|,\d*\}|\\[1-9k]/g)?.length ?? 0;
  const isAnchored = pattern.startsWith("^");
  if (forks + repeats <= (isAnchored ? 1 : 0)) return () => 0;
  // Where a match starts is one more choice, and the anchor may belong to one alternative only.
  const degree = repeats + (isAnchored && !pattern.includes("|") ? 0 : 1);
  return (length) => 2 ** forks * (length + 1) ** degree;
}

/** For ajv, which tells patterns apart by `toString`. */
export function watchedPattern(pattern: string): Pick<RegExp, "test"> & { toString(): string } {
  const regExp = compilePattern(pattern);
  const tries = triesOf(pattern);
  return {
    test(text) {
      if (triesLeft < Infinity) triesLeft -= tries(text.length);
      if (triesLeft < 0) throw NEEDS_LIMIT;
      matching = { pattern, regExp, text };
      const matches = regExp.test(text);
      matching = undefined;
      return matches;
    },
    toString: () => regExp.toString(),
  };
}

/**
 * Whether more than patterns can make checking take far longer than reading the value: the "url"
 * format, which backtracks, comparing all pairs of items, or unions of references.
 */
export function mayRunAway(schema: string): boolean {
  const branches = schema.includes('"$ref"') && /"(all|any|one)Of"/.test(schema);
  return branches || /"format":"url"|"uniqueItems":true/.test(schema);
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

/** Starts again under a time limit if it comes to texts that are too long for their patterns. */
export function checkWatchingPatterns(check: () => Violation[]): Violation[] {
  triesLeft = UNTIMED_TRIES;
  try {
    return check();
  } catch (error) {
    if (error !== NEEDS_LIMIT) throw error;
  } finally {
    triesLeft = Infinity;
  }
  return checkInTime(check);
}
