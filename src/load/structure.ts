// Checks a file against the JSON Schema of its format.
import type { ValidateFunction } from "ajv";
import { type Diagnostic, diagnose, WorkflowError } from "../base/diagnostic.js";
import { isObject, type Json, type Path, valueAt } from "../base/json.js";
import { quote } from "../base/wording.js";
import { type Violation, violationsOf } from "../schema/violations.js";
import type { Source } from "./source.js";

function subject(source: Source, path: Path): string {
  const value = valueAt(source.value, path);
  const last = path.at(-1);
  if (last === undefined) return "The document";
  if (isObject(value) && typeof value.node === "string") return `This ${value.node} node`;
  return Array.isArray(valueAt(source.value, path.slice(0, -1)))
    ? `This item of ${quote(path.at(-2) ?? "the document")}`
    : quote(last);
}

/** A node written where its `body` should hold it is one mistake, and not one for each of its keys. */
function withoutBareNodes(violations: Violation[], root: Json | undefined): Violation[] {
  const isBare = (path: Path): boolean =>
    path.at(-2) === "branches" &&
    isObject(valueAt(root, path.slice(0, -1))) &&
    valueAt(root, [...path, "node"]) !== undefined &&
    valueAt(root, [...path, "body"]) === undefined;
  return violations
    .filter(({ code, path }) => code !== "unknown-key" || !isBare(path.slice(0, -1)))
    .map((violation) =>
      violation.meant === "body" && isBare(violation.path)
        ? { ...violation, problem: `must be under "body" in its branch` }
        : violation,
    );
}

/** The other nodes that call a model take `instructions`, so people give them to these too. */
function hintForInstructions(source: Source, path: Path): string {
  const kind = valueAt(source.value, [...path.slice(0, -1), "node"]);
  return path.at(-1) === "instructions" && (kind === "judge" || kind === "sift")
    ? ` A ${kind} asks the questions in "out": word each in its "description".`
    : "";
}

/** Every way in which the value at `at` breaks the schema. */
export function checkStructure(
  source: Source,
  validate: ValidateFunction,
  { at = [], kinds }: { at?: Path; kinds?: readonly string[] } = {},
): Diagnostic[] {
  const value = valueAt(source.value, at);
  return withoutBareNodes(violationsOf(validate, value, kinds), value).map(
    ({ code, path, problem, hint }) => {
      const whole = [...at, ...path];
      const place = source.locate(whole, { key: code === "unknown-key" });
      const name = code === "unknown-key" ? quote(whole.at(-1)) : subject(source, whole);
      const help = (code === "unknown-key" && hintForInstructions(source, whole)) || hint;
      return diagnose("error", code, `${name} ${problem}.${help}`, place);
    },
  );
}

/** The source's value as the type that was generated from the same schema. */
export function structured<T>(source: Source, validate: ValidateFunction): T {
  const diagnostics = checkStructure(source, validate);
  if (diagnostics.length > 0) throw new WorkflowError(diagnostics);
  return source.value as T;
}
