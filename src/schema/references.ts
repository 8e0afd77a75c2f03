// Users' JSON Schemas: following names and references, and making one stand alone.
import type { JsonSchema } from "../base/json.js";
import {
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  type Path,
  setOwn,
  valueAt,
} from "../base/json.js";

/** A workflow's named schemas. */
export type Schemas = Record<string, JsonSchema>;

/** The name of one of those, or a schema that may refer to them. */
export type SchemaReference = string | JsonObject;

const HOLDS_SCHEMAS = new Set(
  "items prefixItems contains additionalItems additionalProperties propertyNames unevaluatedItems unevaluatedProperties allOf anyOf oneOf not if then else".split(
    " ",
  ),
);
const HOLDS_NAMED_SCHEMAS = new Set([
  "properties",
  "patternProperties",
  "dependentSchemas",
  "dependencies",
  "$defs",
  "definitions",
]);

/** Rebuilds a schema, passing it and every schema inside it through `change`, innermost first. */
export function mapSchema(
  schema: Json,
  change: (schema: JsonObject, path: Path) => Json,
  path: Path = [],
): Json {
  if (Array.isArray(schema))
    return schema.map((item, index) => mapSchema(item, change, [...path, index]));
  if (!isObject(schema)) return schema;
  const mapNamed = (named: JsonObject, ...steps: string[]): JsonObject =>
    mapValues(named, (child, name) => mapSchema(child, change, [...path, ...steps, name]));
  const rebuilt = mapValues(schema, (value, keyword) => {
    if (HOLDS_SCHEMAS.has(keyword)) return mapSchema(value, change, [...path, keyword]);
    if (!isObject(value)) return value;
    if (HOLDS_NAMED_SCHEMAS.has(keyword)) return mapNamed(value, keyword);
    // OpenAPI keeps its named schemas here.
    if (keyword !== "components" || !isObject(value.schemas)) return value;
    return { ...value, schemas: mapNamed(value.schemas, keyword, "schemas") };
  });
  return change(rebuilt, path);
}

/** The steps of a `$ref` within the same document, or undefined for any other reference. */
export function referencePath(reference: string): string[] | undefined {
  if (reference !== "#" && !reference.startsWith("#/")) return undefined;
  try {
    return pointerSteps(decodeURIComponent(reference));
  } catch {
    return undefined;
  }
}

/** The steps of a JSON Pointer: the reverse of `pointer`. */
export function pointerSteps(text: string): string[] {
  const steps = text.split("/").slice(1);
  return steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export function pointer(path: Path): string {
  return path
    .map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`)
    .join("");
}

export function referenceTo(path: Path): string {
  return `#${encodeURI(pointer(path)).replaceAll("#", "%23")}`;
}

/**
 * The schema with the named schemas that it uses under its own `$defs`, so that it needs nothing
 * else. A reference such as `#/$defs/Part` is relative to the named or inline schema it stands in.
 */
export function selfContained(reference: SchemaReference, schemas: Schemas): JsonSchema {
  const root = typeof reference === "string" ? (getOwn(schemas, reference) ?? true) : reference;
  if (!isObject(root)) return root;
  const ownDefinitions = isObject(root.$defs) ? root.$defs : {};
  const added: JsonObject = {};

  function rewrite(schema: Json, home: Path): Json {
    return mapSchema(schema, (part, path) => {
      // An $id would change what "#" means below it.
      if (path.length === 0) for (const keyword of ["$id", "$schema"]) delete part[keyword];
      const target = typeof part.$ref === "string" ? referencePath(part.$ref) : undefined;
      if (!target) return part;
      const [first, name = "", ...rest] = target;
      return {
        ...part,
        $ref: referenceTo(first === "schemas" ? [...homeOf(name), ...rest] : [...home, ...target]),
      };
    });
  }

  function homeOf(name: string): Path {
    if (name === reference) return [];
    const key = Object.hasOwn(ownDefinitions, name) ? `schemas.${name}` : name;
    if (!Object.hasOwn(added, key)) {
      setOwn<Json>(added, key, true);
      setOwn(added, key, rewrite(getOwn(schemas, name) ?? true, ["$defs", key]));
    }
    return ["$defs", key];
  }

  const rewritten = rewrite(root, []) as JsonObject;
  if (Object.keys(added).length === 0) return rewritten;
  return { ...rewritten, $defs: { ...(rewritten.$defs as JsonObject | undefined), ...added } };
}

/** Follows `$ref` within a self-contained `root`. Keywords beside a reference win over its target's. */
export function dereference(schema: Json | undefined, root: JsonSchema): JsonObject {
  let current = isObject(schema) ? schema : {};
  const seen = new Set<string>();
  while (typeof current.$ref === "string" && !seen.has(current.$ref)) {
    const { $ref, ...beside } = current;
    seen.add($ref);
    const path = referencePath($ref);
    const target = path && valueAt(root, path);
    current = { ...(isObject(target) ? target : {}), ...beside };
  }
  return current;
}

/** Every schema that a value may be held to, through references and unions. */
export function alternatives(schema: Json | undefined, root: JsonSchema, depth = 0): JsonObject[] {
  const part = dereference(schema, root);
  const branches =
    depth < 8 ? [part.anyOf, part.oneOf, part.allOf].filter(Array.isArray).flat() : [];
  const nested = branches.flatMap((branch) => alternatives(branch, root, depth + 1));
  return nested.length === 0 || part.type || part.properties ? [part, ...nested] : nested;
}
