// The built-in schema `File`, and the places in a value where a schema asks for one.
import { FILE_HASH } from "../base/file-reference.js";
import {
  isObject,
  type Json,
  type JsonObject,
  type JsonSchema,
  mapValues,
  member,
  type Path,
  sameJson,
  valueAt,
} from "../base/json.js";
import { alternatives, type Schemas } from "./references.js";

/** It is in stored definitions and requests, so it may not change. */
export const FILE_SCHEMA: JsonObject = {
  type: "object",
  description: "A file.",
  required: ["$file", "name", "mediaType", "size"],
  additionalProperties: false,
  properties: {
    $file: { type: "string", pattern: FILE_HASH.source },
    name: { type: "string" },
    mediaType: { type: "string" },
    size: { type: "integer", minimum: 0 },
  },
};

const NAMES_FILE = /"#\/schemas\/File["/]|"(input|output|out)":"File"/;

/** A document's schemas, with `File` if it uses that name and has no such schema of its own. */
export function withFileSchema(schemas: Schemas, document: unknown): Schemas {
  const isWanted =
    !Object.hasOwn(schemas, "File") && NAMES_FILE.test(JSON.stringify([schemas, document]));
  return isWanted ? { ...schemas, File: FILE_SCHEMA } : schemas;
}

export function isFileSchema(schema: Json | undefined): boolean {
  const hash = ["properties", "$file"];
  return sameJson(valueAt(schema, hash), valueAt(FILE_SCHEMA, hash));
}

/** Whether a schema, or anything else that is JSON, holds the schema `File`. */
export function mentionsFileSchema(value: unknown): boolean {
  return JSON.stringify(value ?? null).includes('"properties":{"$file":');
}

function schemaOfChild(holder: JsonObject, key: string | number): Json | undefined {
  if (typeof key === "string") return member(holder.properties, key) ?? holder.additionalProperties;
  if (Array.isArray(holder.items)) return holder.items[key];
  return member(holder.prefixItems, key) ?? holder.items;
}

/**
 * A copy of the value, with `change` applied to each text that stands where a self-contained schema
 * says `File`. Where the schema also allows text, text stays text.
 */
export function mapFilePaths(
  value: Json,
  root: JsonSchema | undefined,
  change: (text: string, at: Path) => unknown,
): unknown {
  if (root === undefined || !mentionsFileSchema(root)) return value;
  function visit(part: Json, schemas: (Json | undefined)[], at: Path): unknown {
    const options = schemas
      .filter(isObject)
      .flatMap((one) => alternatives(one, root as JsonSchema));
    if (options.length === 0) return part;
    if (typeof part === "string") {
      const allowsText = options.some(({ type }) => [type].flat().includes("string"));
      return options.some(isFileSchema) && !allowsText ? change(part, at) : part;
    }
    const visitChild = (child: Json, key: string | number): unknown =>
      visit(
        child,
        options.map((holder) => schemaOfChild(holder, key)),
        [...at, key],
      );
    if (Array.isArray(part)) return part.map(visitChild);
    return isObject(part) ? mapValues(part, visitChild) : part;
  }
  return visit(value, [root], []);
}
