// A run's input from the command line: --input FILE, --set key=value and --file key=PATH.

import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { DocketError } from "../base/errors.js";
import { readStandardInput } from "../base/files.js";
import {
  copy,
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  type JsonSchema,
  setOwn,
  valueAt,
} from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { parseExactJson } from "../base/numbers.js";
import { kindOf, quote } from "../base/wording.js";
import type { Definition } from "../language/definition.js";
import { localFile, withLocalFiles } from "../load/local-files.js";
import { parseData, readData } from "../load/source.js";
import { alternatives, dereference, selfContained } from "../schema/references.js";

export interface InputFlags {
  input?: string;
  set?: string[];
  file?: string[];
}

/** Commander's reducer for a flag that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Splits `name=value` at its first `=`. */
export function splitAssignment(flag: string, assignment: string): [string, string] {
  const at = assignment.indexOf("=");
  if (at < 1)
    throw new DocketError(
      "invalid_usage",
      `${flag} takes NAME=VALUE, but got ${quote(assignment)}.`,
    );
  return [assignment.slice(0, at), assignment.slice(at + 1)];
}

/** The schemas that may apply at a path of the input. */
function schemasAt(root: JsonSchema, path: string[]): Json[] {
  let candidates: Json[] = [root];
  for (const key of path) {
    const holders = candidates.flatMap((schema) => alternatives(schema, root));
    candidates = holders.flatMap((holder) => valueAt(holder, ["properties", key]) ?? []);
  }
  return candidates;
}

/** A value is JSON if it can be, unless the schema wants text there: a zip code stays text. */
function readValue(written: string, root: JsonSchema, path: string[]): Json {
  const candidates = schemasAt(root, path);
  const typesOf = ({ type }: JsonObject): Json[] => [type ?? "any"].flat();
  if (candidates.some((schema) => typesOf(dereference(schema, root)).includes("string")))
    return written;
  let value: Json;
  try {
    value = parseExactJson(written);
  } catch {
    return written;
  }
  // Optional text is often written as a union with null.
  const types = candidates.flatMap((schema) => alternatives(schema, root)).flatMap(typesOf);
  const isText =
    types.includes("string") && types.every((type) => type === "string" || type === "null");
  return isText && value !== null && typeof value !== "string" ? written : value;
}

function assign(input: JsonObject, [key, ...rest]: string[], value: Json): void {
  const inner = getOwn(input, key as string);
  const holder = isObject(inner) ? inner : {};
  if (rest.length > 0) assign(holder, rest, value);
  setOwn(input, key as string, rest.length > 0 ? holder : value);
}

async function readInputFile(file: string): Promise<JsonObject> {
  if (file.trimStart().startsWith("{") && !existsSync(file)) {
    throw new DocketError(
      "invalid_usage",
      "--input takes a file, and not JSON itself. Use --set KEY=VALUE, or pipe the JSON to --input -.",
    );
  }
  const value =
    file === "-"
      ? parseData(await readStandardInput(LIMITS.inputBytes), "<stdin>")
      : readData(file);
  if (isObject(value)) return value;
  throw new DocketError(
    "invalid_input",
    `The input in ${file} must be an object, but is ${kindOf(value)}.`,
  );
}

/** A key takes a list if the schema says so, or if it is given more than once. */
function assignFiles(input: JsonObject, assignments: string[], root: JsonSchema): void {
  const byKey = new Map<string, File[]>();
  for (const assignment of assignments) {
    const [key, path] = splitAssignment("--file", assignment);
    byKey.set(key, [...(byKey.get(key) ?? []), localFile(path)]);
  }
  for (const [key, files] of byKey) {
    const path = key.split(".");
    const options = schemasAt(root, path).flatMap((schema) => alternatives(schema, root));
    const isList = files.length > 1 || options.some(({ type }) => [type].flat().includes("array"));
    assign(input, path, (isList ? files : files[0]) as unknown as Json);
  }
}

/** The answers, with a file for each `ADDRESS=PATH` or `ADDRESS.KEY=PATH`. One that repeats gives a list. */
export function withFileAnswers(answers: JsonObject, assignments: string[] = []): JsonObject {
  assignFiles(answers, assignments, true);
  return answers;
}

/** `base` is the input when no file is given. The result may hold `File` objects. */
export async function readInput(
  flags: InputFlags,
  definition: Definition,
  base: JsonObject = {},
): Promise<object> {
  const root =
    definition.input === undefined ? true : selfContained(definition.input, definition.schemas);
  let input = copy(base);
  if (flags.input !== undefined) {
    const written = await readInputFile(flags.input);
    // A path that a flag replaces need not exist.
    for (const assignment of flags.file ?? [])
      assign(written, splitAssignment("--file", assignment)[0].split("."), null);
    const place = flags.input === "-" ? "<stdin>" : flags.input;
    input = withLocalFiles(written, root, { folder: dirname(place), place }) as JsonObject;
  }
  for (const assignment of flags.set ?? []) {
    const [name, written] = splitAssignment("--set", assignment);
    const path = name.split(".");
    assign(input, path, readValue(written, root, path));
  }
  assignFiles(input, flags.file ?? [], root);
  return input;
}
