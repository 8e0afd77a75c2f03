// From an answer's schema to the fields of a form.
import type { JsonSchema } from "../../base/json.js";
import { isObject, type Json, type JsonObject } from "../../base/json.js";
import { modernised } from "../../schema/dialects.js";
import { dereference } from "../../schema/references.js";

export type Field = {
  title: string;
  help?: string;
  /** The schema's bounds in words, such as "at most 240". */
  limits?: string;
  required: boolean;
  /** Left blank, it is null. */
  nullable?: boolean;
} & (
  | { type: "text" | "number" | "json" | "file" }
  | { type: "one" | "some"; options: Json[] }
  | { type: "object"; members: [key: string, field: Field][] }
  | { type: "list"; item: Field }
);

/** A schema may refer to itself. */
const MAX_DEPTH = 4;

const LIMITS: Record<string, (limit: Json) => string> = {
  minimum: (limit) => `at least ${limit}`,
  exclusiveMinimum: (limit) => `more than ${limit}`,
  maximum: (limit) => `at most ${limit}`,
  exclusiveMaximum: (limit) => `less than ${limit}`,
  multipleOf: (step) => `in steps of ${step}`,
  minLength: (limit) => `at least ${limit} ${limit === 1 ? "character" : "characters"}`,
  maxLength: (limit) => `at most ${limit} ${limit === 1 ? "character" : "characters"}`,
  minItems: (limit) => `at least ${limit} ${limit === 1 ? "item" : "items"}`,
  maxItems: (limit) => `at most ${limit} ${limit === 1 ? "item" : "items"}`,
  format: (format) => `in the format ${format}`,
};

function limitsOf(schema: JsonObject): string | undefined {
  const limits = Object.entries(LIMITS).flatMap(([keyword, word]) =>
    schema[keyword] === undefined ? [] : word(schema[keyword]),
  );
  return limits.join(", ") || undefined;
}

function optionsOf({ enum: listed, const: only, type }: JsonObject): Json[] | undefined {
  if (Array.isArray(listed)) return listed;
  if (only !== undefined) return [only];
  return type === "boolean" ? [true, false] : undefined;
}

/** The other half of a schema that allows null and one thing more. */
function besideNull(schema: JsonObject, root: JsonSchema): JsonObject | undefined {
  const { anyOf, oneOf, ...rest } = schema;
  const union = anyOf ?? oneOf;
  const branches = Array.isArray(union)
    ? union.map((branch) => dereference(branch, root))
    : [schema.type ?? []].flat().map((type): JsonObject => ({ type }));
  const others = branches.filter(({ type }) => type !== "null");
  return branches.length === 2 && others.length === 1 ? { ...rest, ...others[0] } : undefined;
}

export function fieldOf(out: JsonSchema): Field {
  const root = modernised(out);
  function build(written: Json | undefined, name: string, required: boolean, depth: number): Field {
    const whole = dereference(written, root);
    const schema = besideNull(whole, root) ?? whole;
    const { type, properties } = schema;
    const { title = schema.title, description = schema.description } = whole;
    const base = {
      title: typeof title === "string" ? title : name,
      help: typeof description === "string" ? description : undefined,
      limits: limitsOf(schema),
      required,
      nullable: schema !== whole,
    };
    const options = optionsOf(schema);
    if (options) {
      // Null is one more choice, so that no choice is not taken for it.
      const all = base.nullable && !whole.enum ? [...options, null] : options;
      return { ...base, type: "one", options: all, nullable: false };
    }
    if (type === "string") return { ...base, type: "text" };
    if (type === "number" || type === "integer") return { ...base, type: "number" };
    if (isObject(properties) && "$file" in properties) return { ...base, type: "file" };
    if (depth < MAX_DEPTH && type === "array" && schema.items && !schema.prefixItems) {
      const item = build(schema.items, "", true, depth + 1);
      const isSet = item.type === "one" && typeof item.options[0] !== "boolean";
      return isSet
        ? { ...base, type: "some", options: item.options }
        : { ...base, type: "list", item };
    }
    if (depth < MAX_DEPTH && isObject(properties)) {
      const needed = [schema.required].flat();
      const members = Object.entries(properties).map(([key, inner]): [string, Field] => [
        key,
        build(inner, key, needed.includes(key), depth + 1),
      ]);
      return { ...base, type: "object", members };
    }
    return { ...base, type: "json" };
  }
  return build(root, "Answer", true, 0);
}

/** What the form calls the part of the answer at `path`, and that part's limits. */
export function describePart(root: Field, path: string[]): { title: string; limits?: string } {
  let field: Field | undefined = root;
  const titles = path.map((step) => {
    if (field?.type === "list") {
      field = field.item;
      return `item ${Number(step) + 1}`;
    }
    field = field?.type === "object" ? new Map(field.members).get(step) : undefined;
    return field?.title ?? step;
  });
  return { title: titles.join(" › ") || root.title, limits: field?.limits };
}
