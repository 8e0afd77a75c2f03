// A grader: an ordinary workflow from a case's run to scores.

import { DocketError } from "../../base/errors.js";
import { isObject, type Json } from "../../base/json.js";
import { kindOf, listOf, quote } from "../../base/wording.js";
import { checkDocument } from "../../check/document.js";
import { SILENT } from "../../check/reporter.js";
import { cannotBe, isAbsent, keysOf, shapeAt } from "../../check/shape.js";
import type { AnyWorkflow } from "../../language/workflow.js";
import type { Score } from "../baseline.js";

/** The name of the score that compares the output with the case's own `expected`. */
export const EXPECTED = "expected";

const INPUT_KEYS = ["input", "expected", "status", "output", "toolCalls"];
const RULE = "A grader's output is an object of booleans and numbers";

/** Refuses a grader that can be seen to fail for every case. */
export function checkGrader({ name, definition, inputReads = [] }: AnyWorkflow): void {
  function refuse(problem: string): never {
    throw new DocketError("invalid_grader", `The grader ${quote(name)} ${problem}`);
  }

  const { input = [], output } = checkDocument(definition, SILENT);
  const needed = [
    ...keysOf(input).filter((key) => !shapeAt(input, [key]).some(isAbsent)),
    ...inputReads.filter(({ certain }) => certain).flatMap(({ path }) => path[0] ?? []),
  ];
  const unknown = needed.find((key) => !INPUT_KEYS.includes(key));
  if (unknown !== undefined)
    refuse(`needs ${quote(unknown)}, but is only given ${listOf(INPUT_KEYS.map(quote), "and")}.`);
  if (definition.result === undefined && !definition.steps.some(({ node }) => node === "end"))
    refuse(`has no "result". ${RULE}.`);
  if (cannotBe(output, "object")) refuse(`gives no object. ${RULE}.`);
  for (const key of keysOf(output)) {
    const score = shapeAt(output, [key]);
    if (cannotBe(score, "boolean") && cannotBe(score, "number"))
      refuse(`gives something else at ${quote(key)}. ${RULE}.`);
    if (key === EXPECTED) refuse(`gives ${quote(key)}, which is the name of Docket's own score.`);
  }
}

/** The scores, or what is wrong with the output. */
export function scoresIn(output: Json | undefined): Record<string, Score> | string {
  if (!isObject(output)) return `${RULE}, but this is ${kindOf(output ?? null)}.`;
  const entries = Object.entries(output);
  if (entries.length === 0) return `${RULE}, but this one is empty.`;
  for (const [name, score] of entries) {
    if (name === EXPECTED) return `${quote(name)} is the name of Docket's own score.`;
    if (typeof score !== "boolean" && typeof score !== "number")
      return `${RULE}, but ${quote(name)} is ${kindOf(score)}.`;
  }
  return output as Record<string, Score>;
}
