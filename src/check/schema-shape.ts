// The shape of the values that a JSON Schema accepts. Keywords that are not understood only make it
// wider, so nothing valid is ever ruled out.

import { getOwn, isObject, type Json, type JsonObject, listed, valueAt } from "../base/json.js";
import type { SchemaReference } from "../schema/references.js";
import { referencePath, type Schemas } from "../schema/references.js";
import { type Form, MISSING, oneOf, type Shape, UNKNOWN, union } from "./shape.js";

/** A schema, and the named or inline schema that its `#` stands for. */
export interface Subschema {
  schema: Json | undefined;
  home: Json;
}

/** Schemas that all apply to one value. */
type Conjunction = { schema: JsonObject; home: Json }[];

const OPTIONAL: Shape = [{ kind: "missing", cause: "its schema does not require it" }];
const MOST_ALTERNATIVES = 32;
const OPENING_KEYWORDS = ["patternProperties", "if", "dependentSchemas", "$dynamicRef"];

export function followReference(reference: string, home: Json, schemas: Schemas): Subschema {
  const path = referencePath(reference);
  if (path?.[0] !== "schemas") return { schema: path && valueAt(home, path), home };
  const named = getOwn(schemas, path[1] ?? "");
  return { schema: valueAt(named, path.slice(2)), home: named ?? true };
}

/** In an input, a property with a default is `optional` for the caller and `present` for the nodes. */
export function createSchemaShapes(
  schemas: Schemas,
  defaults?: "optional" | "present",
): (reference: SchemaReference) => Shape {
  const expanded = new Map<Json, Conjunction[]>();
  const shapes = new Map<Json | undefined, Shape>();

  function both(left: Conjunction[], right: Conjunction[]): Conjunction[] {
    if (left.length * right.length > MOST_ALTERNATIVES) return [[ANYTHING]];
    return left.flatMap((a) => right.map((b) => [...new Set([...a, ...b])]));
  }

  /** The schema as alternatives, with `$ref`, `allOf`, `anyOf` and `oneOf` worked in. */
  function expand({ schema, home }: Subschema): Conjunction[] {
    if (!isObject(schema)) return [[]];
    const known = expanded.get(schema);
    if (known) return known;
    expanded.set(schema, [[]]);
    const within = (other: Json) => expand({ schema: other, home });
    const parts = listed(schema.allOf).map(within);
    if (typeof schema.$ref === "string") {
      parts.push(expand(followReference(schema.$ref, home, schemas)));
    }
    for (const options of [schema.anyOf, schema.oneOf]) {
      if (Array.isArray(options)) parts.push(options.flatMap(within));
    }
    // A schema that is only a reference adds nothing, and a chain of them must not pile up.
    const isAlias = Object.keys(schema).length === 1 && "$ref" in schema;
    const alternatives = parts.reduce(both, [isAlias ? [] : [{ schema, home }]]);
    if (schema.nullable === true) alternatives.push([ONLY_NULL]);
    expanded.set(schema, alternatives);
    return alternatives;
  }

  function shapeOf(all: Subschema[]): Shape {
    const only = all.length === 1 ? all[0]?.schema : undefined;
    const shape =
      (only && shapes.get(only)) || union(...all.map(expand).reduce(both, [[]]).map(formsOf));
    if (only) shapes.set(only, shape);
    return shape;
  }

  function pluck(all: Conjunction, pick: (schema: JsonObject) => Json | undefined): Subschema[] {
    return all
      .map(({ schema, home }) => ({ schema: pick(schema), home }))
      .filter(({ schema }) => schema !== undefined);
  }

  function list(all: Conjunction): Form {
    const bounds = (keyword: string) =>
      pluck(all, (s) => s[keyword]).map(({ schema }) => Number(schema));
    const isTuple = all.some(({ schema }) => schema.prefixItems || Array.isArray(schema.items));
    return {
      kind: "array",
      item: () => (isTuple ? UNKNOWN : shapeOf(pluck(all, (schema) => schema.items))),
      length: { min: Math.max(0, ...bounds("minItems")), max: Math.min(...bounds("maxItems")) },
    };
  }

  function fields(all: Conjunction): Form {
    const required = new Set(all.flatMap(({ schema }) => listed(schema.required).map(String)));
    const named = all.flatMap(({ schema }) => Object.keys(schema.properties ?? {}));
    const others = pluck(all, (s) => s.additionalProperties ?? s.unevaluatedProperties);
    const isVague = all.some(({ schema }) => OPENING_KEYWORDS.some((key) => key in schema));
    const sealed = !isVague && others.some(({ schema }) => schema === false);
    const isClosed = sealed || (named.length > 0 && others.length === 0);
    return {
      kind: "object",
      keys: [...new Set([...named, ...required])],
      sealed,
      property(key) {
        const own = pluck(all, (schema) =>
          getOwn(schema.properties as JsonObject | undefined, key),
        );
        if (own.length === 0) {
          if (isVague) return UNKNOWN;
          return isClosed && !required.has(key) ? MISSING : shapeOf(others);
        }
        const hasDefault =
          defaults && own.some(({ schema }) => isObject(schema) && "default" in schema);
        const isThere = hasDefault ? defaults === "present" : required.has(key);
        return isThere ? shapeOf(own) : union(shapeOf(own), OPTIONAL);
      },
    };
  }

  function formsOf(all: Conjunction): Shape {
    const [options] = pluck(all, (schema) =>
      "const" in schema ? [schema.const as Json] : schema.enum,
    );
    if (options) return oneOf(listed(options.schema));
    const [kinds, ...narrower] = pluck(all, kindsOf).map(({ schema }) => schema as string[]);
    const hasFields = all.some(({ schema }) => schema.properties || schema.required);
    if (!kinds) return hasFields ? [fields(all)] : UNKNOWN;
    return kinds
      .filter((kind) => narrower.every((other) => other.includes(kind)))
      .map((kind) =>
        kind === "object" ? fields(all) : kind === "array" ? list(all) : ({ kind } as Form),
      );
  }

  return (reference) => {
    const schema = typeof reference === "string" ? (getOwn(schemas, reference) ?? true) : reference;
    return shapeOf([{ schema, home: schema }]);
  };
}

const ONLY_NULL = { schema: { type: "null" }, home: true };

/** Stands for alternatives that are too many to follow. */
const ANYTHING = { schema: { patternProperties: {} }, home: true };

function kindsOf({ type }: JsonObject): string[] | undefined {
  if (type === undefined) return undefined;
  const kinds = [type].flat().map((name) => (name === "integer" ? "number" : String(name)));
  return [...new Set(kinds)];
}
