// A run's input from the command line: --input FILE and --set key=value.

import { DocketError } from "../base/errors.js";
import { readStandardInput } from "../base/files.js";
import {
  copy,
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  setOwn,
  valueAt,
} from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { kindOf, quote } from "../base/wording.js";
import type { Definition } from "../language/definition.js";
import { parseData, readData } from "../load/source.js";
import { dereference, selfContained } from "../schema/references.js";

export interface InputFlags {
  input?: string;
  set?: string[];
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

function wantsText({ input, schemas }: Definition, path: string[]): boolean {
  const root = input === undefined ? true : selfContained(input, schemas);
  let schema = dereference(root, root);
  for (const key of path) schema = dereference(valueAt(schema, ["properties", key]), root);
  return [schema.type].flat().includes("string");
}

/** A value is JSON if it can be, unless the schema wants text there: a zip code stays text. */
function readValue(written: string, asText: boolean): Json {
  try {
    return asText ? written : JSON.parse(written);
  } catch {
    return written;
  }
}

function assign(input: JsonObject, [key, ...rest]: string[], value: Json): void {
  const inner = getOwn(input, key as string);
  const holder = isObject(inner) ? inner : {};
  if (rest.length > 0) assign(holder, rest, value);
  setOwn(input, key as string, rest.length > 0 ? holder : value);
}

async function readInputFile(file: string): Promise<JsonObject> {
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

/** `base` is the input when no file is given. */
export async function readInput(
  flags: InputFlags,
  definition: Definition,
  base: JsonObject = {},
): Promise<JsonObject> {
  const input = flags.input === undefined ? copy(base) : await readInputFile(flags.input);
  for (const assignment of flags.set ?? []) {
    const [name, written] = splitAssignment("--set", assignment);
    const path = name.split(".");
    assign(input, path, readValue(written, wantsText(definition, path)));
  }
  return input;
}
