// v2's paths and templates as ours.

import { isObject, type Json, mapValues, type Path } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import type * as V2 from "../../generated/agentrun.js";
import { parseTemplate } from "../../language/template.js";
import type { Draft } from "./draft.js";
import { inCode, literal, stateFunction } from "./javascript.js";

export const WHOLE_STATE = "{$}";

const BRACES = /(\\?)(\{[^{}]*\})/g;

export function refuseHostKey(key: string, field: Path, draft: Draft, offset?: number): void {
  if (!key.startsWith("$")) return;
  draft.unsupported(quote(key), "Pass what the workflow needs in its input.", field, { offset });
}

/** The steps of the dotted path that is written at `field`. */
export function stepsOf(path: string, field: Path, draft: Draft): string[] {
  const steps = path.split(".");
  refuseHostKey(steps[0] as string, field, draft);
  return steps;
}

/** A template that gives the value at a path. Code reads one that no placeholder can spell. */
export function reference(steps: string[], field: Path, draft: Draft, optional = false): string {
  const text = `{${steps.join(".")}${optional ? "?" : ""}}`;
  const [first] = parseTemplate(text);
  if (typeof first === "object" && first.text === text) return text;
  const problem = literal(`${quote(steps.join("."))} is not set`);
  const code = optional
    ? `s => ${inCode(steps)} ?? null`
    : stateFunction(
        `const value = ${inCode(steps)};`,
        `if (value === undefined) throw new Error(${problem});`,
        "return value;",
      );
  return `{${draft.compute("path", field, code)}}`;
}

/** As `reference`, for a path as v2 writes it. */
export function pathAt(path: string, field: Path, draft: Draft, optional = false): string {
  return reference(stepsOf(path, field, draft), field, draft, optional);
}

/** v2 has neither `{$}` nor an escape. With `tolerant`, a missing path gives no text. */
export function text(written: string, field: Path, draft: Draft, tolerant = false): string {
  return written.replace(BRACES, (match, backslash: string, braces: string, offset: number) => {
    const [placeholder] = parseTemplate(braces);
    if (typeof placeholder !== "object") return match;
    if (placeholder.path.length === 0) return `${backslash}\\${braces}`;
    refuseHostKey(braces.slice(1, -1).split(/[.?]/)[0] as string, field, draft, offset);
    // Written before a placeholder, a backslash would escape it.
    const before = backslash && `{${draft.compute("backslash", field, `() => ${literal("\\")}`)}}`;
    return before + (tolerant ? `{${placeholder.path.join(".")}?}` : braces);
  });
}

export function template(value: Json, field: Path, draft: Draft): Json {
  if (typeof value === "string") return text(value, field, draft);
  const inside = (item: Json, step: string | number) => template(item, [...field, step], draft);
  if (Array.isArray(value)) return value.map(inside);
  return isObject(value) ? mapValues(value, inside) : value;
}

/** What a model sees: its `state`, or else everything. */
export function shown(state: V2.State | undefined, draft: Draft, field: Path = ["state"]): Json {
  return state === undefined ? WHOLE_STATE : template(state, field, draft);
}

export function readsKey(value: Json | undefined, key: string): boolean {
  if (typeof value !== "string") {
    return Object.values(value ?? {}).some((inner) => readsKey(inner, key));
  }
  return parseTemplate(value).some((part) => typeof part === "object" && part.path[0] === key);
}
