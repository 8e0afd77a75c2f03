// Whether an input holds what the nodes are certain to read, where no `input` schema says so.
import { diagnose, type QuotedDiagnostic } from "../base/diagnostic.js";
import { type JsonObject, valueAt } from "../base/json.js";
import { parseTime } from "../base/time.js";
import { nearMiss, quote } from "../base/wording.js";
import { explainMissing, viewOf } from "../language/state-paths.js";
import type { InputRead } from "../language/workflow.js";
import { areRelated } from "./flow/unset-keys.js";

function whatIsMissing(
  { path, certain, required }: InputRead,
  input: JsonObject,
): string | undefined {
  const key = path[0] as string;
  if (Object.hasOwn(input, key)) {
    // Within a value that is there, `requires` is the author's own test, and fails its node.
    if (!certain || required || valueAt(input, path) !== undefined) return undefined;
    return `The input has no ${quote(path.join("."))}: ${explainMissing(viewOf(input), path)}`;
  }
  const near = nearMiss(key, Object.keys(input));
  // A read on a path that the run may not take stops it only when it is plainly a typo.
  if (!certain && (near === undefined || areRelated(key, near))) return undefined;
  const hint = near === undefined ? "" : ` It has ${quote(near)}.`;
  return `The input has no ${quote(key)}, and no node sets it.${hint}`;
}

function checkTime({ path, place }: InputRead, input: JsonObject): QuotedDiagnostic[] {
  const value = valueAt(input, path);
  const parsed = parseTime(value);
  if (value === undefined || "time" in parsed) return [];
  const message = `The input's ${quote(path.join("."))} must be a time, but ${parsed.problem}`;
  return [diagnose("error", "invalid-value", message, place)];
}

export function checkInput(reads: InputRead[], input: JsonObject): QuotedDiagnostic[] {
  return reads.flatMap((read) => {
    if (read.isTime) return checkTime(read, input);
    const message = whatIsMissing(read, input);
    return message === undefined ? [] : [diagnose("error", "missing-input", message, read.place)];
  });
}
