// The one reading of a schema: OpenAPI 3.0 and drafts 4 to 7 are turned into draft 2020-12 by whoever
// needs their meaning. Definitions and requests keep a schema as written, as stored runs compare them.
import { isObject, type Json, type JsonObject, type JsonSchema, type Path } from "../base/json.js";
import { mapSchema, pointer, referencePath, referenceTo } from "./references.js";

/** Notes that what stood at a keyword is now at these steps. */
type Move = (keyword: string, ...steps: string[]) => void;

/** Drafts 4 to 7 write a tuple as a list of `items`. */
function upgradeTuple(part: JsonObject, move: Move): JsonObject {
  const { items, additionalItems, ...rest } = part;
  if (!Array.isArray(items)) return part;
  move("items", "prefixItems");
  move("additionalItems", "items");
  if (items.length > 0) rest.prefixItems = items;
  return additionalItems === undefined ? rest : { ...rest, items: additionalItems };
}

/** Draft 4 writes `exclusiveMinimum: true` beside the `minimum`. */
function upgradeBound(part: JsonObject, bound: string, exclusive: string): JsonObject {
  const { [exclusive]: isExclusive, [bound]: limit, ...rest } = part;
  if (typeof isExclusive !== "boolean") return part;
  return limit === undefined ? rest : { ...rest, [isExclusive ? exclusive : bound]: limit };
}

/** Draft 4 has `id` for `$id`, and until draft 7 either may be a fragment. */
function upgradeId(part: JsonObject): JsonObject {
  const key = typeof part.id === "string" && Object.keys(part).length > 1 ? "id" : "$id";
  const { [key]: id, ...rest } = part;
  if (typeof id !== "string") return part;
  if (/^#[A-Za-z_][\w.-]*$/.test(id)) return { ...rest, $anchor: id.slice(1) };
  return key === "id" || id.startsWith("#/") ? rest : part;
}

/** These describe the whole value, so they stay outside a union with null. */
const OUTER = /^(\$(?!ref$).*|definitions|components|title|description|default)$/;

/** OpenAPI 3.0 writes `nullable: true`. */
function upgradeNullable(part: JsonObject, move: Move): JsonObject {
  const { nullable, ...rest } = part;
  if (typeof nullable !== "boolean") return part;
  if (!nullable) return rest;
  if (["$ref", "allOf", "anyOf", "oneOf", "const", "not"].some((keyword) => keyword in rest)) {
    const entries = Object.entries(rest);
    const inner = entries.filter(([keyword]) => !OUTER.test(keyword));
    for (const [keyword] of inner) move(keyword, "anyOf", "0", keyword);
    const outer = Object.fromEntries(entries.filter(([keyword]) => OUTER.test(keyword)));
    return { ...outer, anyOf: [Object.fromEntries(inner), { type: "null" }] };
  }
  if (rest.type !== undefined) rest.type = [...new Set([rest.type, "null"].flat())];
  if (Array.isArray(rest.enum)) rest.enum = [...new Set([...rest.enum, null])];
  return rest;
}

function followMoves(path: string[], moves: Map<string, string[]>): Path {
  return path.flatMap((step, index) => moves.get(pointer(path.slice(0, index + 1))) ?? step);
}

/** The schema in draft 2020-12. One that is in it already comes back equal, with its keys in order. */
export function modernised<Schema extends Json | JsonSchema>(schema: Schema): Schema {
  const moves = new Map<string, string[]>();
  const upgraded = mapSchema(schema, (written, path) => {
    const move: Move = (keyword, ...steps) => moves.set(pointer([...path, keyword]), steps);
    let part = upgradeTuple(upgradeId(written), move);
    part = upgradeBound(part, "minimum", "exclusiveMinimum");
    part = upgradeBound(part, "maximum", "exclusiveMaximum");
    return upgradeNullable(part, move);
  });
  if (moves.size === 0) return upgraded as Schema;
  return mapSchema(upgraded, (part) => {
    const path = typeof part.$ref === "string" && referencePath(part.$ref);
    return path ? { ...part, $ref: referenceTo(followMoves(path, moves)) } : part;
  }) as Schema;
}

/** Keywords for which null is a value, and not a serialiser's way of leaving them out. */
const TAKES_NULL = /^(const|default|examples?|x-.*)$/;

/** A tool's parameters without the slips that servers make and that their users cannot correct. */
export function mendedParameters(written: Json | undefined): JsonObject {
  const mended = mapSchema(isObject(written) ? written : {}, (part) =>
    Object.fromEntries(
      Object.entries(part).filter(([keyword, value]) => value !== null || TAKES_NULL.test(keyword)),
    ),
  );
  const root = withListedRequirements(mended) as JsonObject;
  // PHP writes an empty object as a list.
  if (Array.isArray(root.properties) && root.properties.length === 0) root.properties = {};
  return root.type === undefined ? { type: "object", ...root } : root;
}

/** Draft 3 writes `required: true` on the property itself. */
function withListedRequirements(schema: Json): Json {
  const needed = new Map<string, string[]>();
  return mapSchema(schema, (part, path) => {
    const { required, ...rest } = part;
    if (required === true && path.at(-2) === "properties") {
      const holder = pointer(path.slice(0, -2));
      needed.set(holder, [...(needed.get(holder) ?? []), String(path.at(-1))]);
    }
    const names = needed.get(pointer(path));
    if (!names) return typeof required === "boolean" ? rest : part;
    return {
      ...rest,
      required: [...new Set([...(Array.isArray(required) ? required : []), ...names])],
    };
  });
}
