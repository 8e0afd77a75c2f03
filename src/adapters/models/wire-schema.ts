// An author's schema in the forms that providers accept, and replies back in the author's form.
// What is lost on the way out is still enforced: the engine validates against the original.
import type { JsonSchema } from "../../base/json.js";
import {
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  listed,
  mapValues,
  setOwn,
  valueAt,
} from "../../base/json.js";
import { modernised } from "../../schema/dialects.js";
import { alternatives, mapSchema, referencePath } from "../../schema/references.js";

/** Schemas that use one another twice over would otherwise grow exponentially. */
const MOST_INLINED = 200;

const objectAt = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

/** The schema with its references written out, except recursive ones, which lead into `$defs`. */
export function inlined(written: JsonSchema): JsonObject {
  const schema = modernised(written);
  const definitions: JsonObject = {};
  const names = new Map<string, string>();
  let count = 0;

  function expand(reference: string, open: readonly string[]): JsonObject {
    const target = objectAt(valueAt(schema, referencePath(reference) ?? []));
    const { $defs, definitions: older, $schema, $id, ...body } = target;
    return mapSchema(body, (part) => {
      const { $ref, ...beside } = part;
      if (typeof $ref !== "string" || !referencePath($ref)) return part;
      const keep = $ref === reference || open.includes($ref) || ++count > MOST_INLINED;
      return { ...(keep ? define($ref) : expand($ref, [...open, reference])), ...beside };
    }) as JsonObject;
  }

  function define(reference: string): JsonObject {
    if (!names.has(reference)) {
      const name = `part${names.size + 1}`;
      names.set(reference, name);
      definitions[name] = expand(reference, []);
    }
    return { $ref: `#/$defs/${names.get(reference)}` };
  }

  const body = expand("#", []);
  return names.size > 0 ? { ...body, $defs: definitions } : body;
}

/** Providers take only a plain object as the root of a reply. Anything else goes under `value`. */
export function asObject(out: JsonSchema): { schema: JsonObject; wrapped: boolean } {
  const schema = inlined(out);
  if (schema.type === "object" && !schema.anyOf && !schema.oneOf && !schema.allOf) {
    return { schema, wrapped: false };
  }
  const { $defs, ...value } = schema;
  const wrapper = { type: "object", properties: { value }, required: ["value"] };
  return { schema: { ...wrapper, ...($defs && { $defs }) }, wrapped: true };
}

function admitsNull(schema: Json | undefined, root: JsonSchema): boolean {
  return alternatives(schema, root).some(
    (part) =>
      [part.type ?? "null"].flat().includes("null") &&
      listed(part.enum ?? [part.const ?? null]).includes(null),
  );
}

const STRICT_KEYWORDS = new Set(
  "type description enum const properties items anyOf $ref $defs minimum maximum exclusiveMinimum exclusiveMaximum".split(
    " ",
  ),
);
const STRICT_FORMATS = ["date", "time", "date-time", "uuid"];
const SIZE_KEYWORDS = ["minLength", "maxLength", "minItems", "maxItems"];
/** A grammar spells out each repetition, and servers refuse one that has too many. */
const LARGEST_SIZE = 500;

function keepsKeyword(keyword: string, value: Json): boolean {
  if (SIZE_KEYWORDS.includes(keyword)) return (value as number) <= LARGEST_SIZE;
  if (keyword === "format") return STRICT_FORMATS.includes(value as string);
  return STRICT_KEYWORDS.has(keyword);
}

/** Whether closing this part would shut out values that its author asks for. */
function isOpenEnded(part: JsonObject): boolean {
  const types = [part.type].flat();
  const named = objectAt(part.properties);
  const isUnion = Boolean(part.anyOf ?? part.oneOf);
  if (part.allOf || part.prefixItems || part.patternProperties || part.additionalProperties) {
    return true;
  }
  if (types.includes("object")) {
    const unnamed = listed(part.required).some((name) => !Object.hasOwn(named, name as string));
    const fields = Object.values(named);
    return isUnion || unnamed || fields.length === 0 || !fields.every(isObject);
  }
  if (types.includes("array")) return !isObject(part.items);
  return !(part.type || part.enum || part.$ref || isUnion || "const" in part);
}

/** Strict servers want a type even beside a list of values. */
function impliedType({ enum: values, const: only }: JsonObject): JsonObject {
  const type = ["string", "number", "boolean"].find((name) =>
    listed(values ?? [only ?? null]).every((value) => typeof value === name),
  );
  return type ? { type } : {};
}

/**
 * The form that OpenAI's strict mode demands and grammar-based servers handle best: objects are
 * closed, and an optional property is a required one that may be null. Undefined if there is none.
 */
export function strictForm(schema: JsonObject): JsonObject | undefined {
  let possible = true;
  const strict = mapSchema(schema, (part) => {
    if (isOpenEnded(part)) possible = false;
    if (part.$ref) return { $ref: part.$ref };
    const entries = Object.entries({ ...part, ...(part.oneOf && { anyOf: part.oneOf }) });
    const kept = {
      ...impliedType(part),
      ...Object.fromEntries(entries.filter(([keyword, value]) => keepsKeyword(keyword, value))),
    };
    if (!isObject(part.properties)) return kept;
    const properties = mapValues(part.properties, (property, name) =>
      listed(part.required).includes(name) || admitsNull(property, schema)
        ? property
        : { anyOf: [property, { type: "null" }] },
    );
    return { ...kept, properties, required: Object.keys(properties), additionalProperties: false };
  });
  return possible ? (strict as JsonObject) : undefined;
}

/** Whether an object could be meant as this member of a union, going by its keys and constants. */
function resembles(value: JsonObject, shape: JsonObject): boolean {
  return Object.entries(value).every(([name, field]) => {
    const property = getOwn(objectAt(shape.properties), name);
    return property !== undefined && (objectAt(property).const ?? field) === field;
  });
}

/** The value without the nulls that stand for optional properties which were left out. */
export function withoutStandInNulls(value: Json, written: JsonSchema): Json {
  const root = modernised(written);
  function clean(part: Json, schemas: (Json | undefined)[]): Json {
    if (typeof part !== "object" || part === null || schemas.length === 0) return part;
    const all = schemas.flatMap((schema) => alternatives(schema, root));
    if (Array.isArray(part)) {
      const items = all.flatMap((shape) => shape.items ?? []);
      return part.map((item) => clean(item, items));
    }
    const likely = all.filter((shape) => resembles(part, shape));
    const shapes = likely.length > 0 ? likely : all;
    const cleaned: JsonObject = {};
    for (const [name, field] of Object.entries(part)) {
      const declared = shapes.flatMap((shape) => getOwn(objectAt(shape.properties), name) ?? []);
      const standsIn =
        field === null &&
        declared.length > 0 &&
        !declared.some((property) => admitsNull(property, root)) &&
        !shapes.every((shape) => listed(shape.required).includes(name));
      if (!standsIn) setOwn(cleaned, name, clean(field, declared));
    }
    return cleaned;
  }
  return clean(value, [root]);
}
