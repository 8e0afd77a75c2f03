// Templates: JSON values whose strings hold {path} placeholders.
import { Failure } from "../base/errors.js";
import { isObject, type Json, toText } from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { explainMissing, readPath, type StateView, splitPath } from "./state-paths.js";

export interface Placeholder {
  /** Empty for `{$}`. */
  path: string[];
  optional: boolean;
  /** As written, with its braces. */
  text: string;
  offset: number;
}

export type Render = (state: StateView) => Json;

const STEP = String.raw`[\p{L}\p{M}\p{N}_$-]+`;
// Digits alone are left as text, for the sake of regular expressions such as \d{3}.
const PATH = String.raw`(?![\d.-]+\??(?:\}|$))${STEP}(?:\.${STEP})*`;
const PLACEHOLDER = new RegExp(String.raw`(\\?)\{(${PATH})(\??)\}`, "gu");
const LISTED_KEY = new RegExp(String.raw`^${PATH}\??$`, "u");

/** A string as its literal text and its placeholders, in order. */
export function parseTemplate(text: string): (string | Placeholder)[] {
  const parts: (string | Placeholder)[] = [];
  let end = 0;
  for (const match of text.includes("{") ? text.matchAll(PLACEHOLDER) : []) {
    const [written, escaped, path = "", optional] = match;
    parts.push(text.slice(end, match.index));
    parts.push(
      escaped
        ? written.slice(1)
        : { path: splitPath(path), optional: optional === "?", text: written, offset: match.index },
    );
    end = match.index + written.length;
  }
  parts.push(text.slice(end));
  return parts.filter((part) => part !== "");
}

/** The path that a template is, if it is exactly one placeholder and so keeps its value's type. */
export function onlyPath(template: Json | undefined): string[] | undefined {
  const [first, ...others] = typeof template === "string" ? parseTemplate(template) : [];
  return typeof first === "object" && others.length === 0 ? first.path : undefined;
}

function fill({ path, optional, text }: Placeholder, state: StateView): Json | undefined {
  const value = readPath(state, path);
  if (value === undefined && !optional) {
    throw new Failure("missing_path", `Cannot fill in ${text}: ${explainMissing(state, path)}`);
  }
  return value;
}

function compileString(text: string): Render {
  const parts = parseTemplate(text);
  const [only] = parts;
  if (parts.length === 1 && typeof only === "object") return (state) => fill(only, state) ?? null;
  return (state) => {
    let rendered = "";
    for (const part of parts) {
      const value = typeof part === "string" ? part : fill(part, state);
      // `{key?}` is null where it keeps its type, so null also gives no text here.
      const absent = value === undefined || (value === null && (part as Placeholder).optional);
      if (!absent) rendered += toText(value);
      if (rendered.length > LIMITS.textLength) {
        throw new Failure(
          "too_large",
          `A template built a text of more than ${LIMITS.textLength} characters.`,
        );
      }
    }
    return rendered;
  };
}

export function compileTemplate(template: Json): Render {
  if (typeof template === "string") return compileString(template);
  if (Array.isArray(template)) {
    const items = template.map(compileTemplate);
    return (state) => items.map((render) => render(state));
  }
  if (!isObject(template)) return () => template;
  const keys = Object.keys(template);
  const renders = Object.values(template).map(compileTemplate);
  return (state) => {
    // Starting from a copy gives the object all its keys at once.
    const rendered = { ...template };
    for (let index = 0; index < keys.length; index++)
      rendered[keys[index] as string] = (renders[index] as Render)(state);
    return rendered;
  };
}

/** Whether a node's `state` or `input` is a list of keys, such as `[draft, notes?]`. */
export function isKeyList(projection: Json): projection is string[] {
  return (
    Array.isArray(projection) &&
    projection.every((key) => typeof key === "string" && LISTED_KEY.test(key))
  );
}

/** The template that a node's `state` or `input` stands for. */
export function projectionTemplate(projection: Json): Json {
  if (!isKeyList(projection)) return projection;
  return Object.fromEntries(projection.map((key) => [key.replace(/\?$/, ""), `{${key}}`]));
}

export function compileProjection(projection: Json): Render {
  return compileTemplate(projectionTemplate(projection));
}
