// From an answer's schema to the fields of a form, and from the filled form back to a value.
// Nothing is validated here: the run does that, and its reasons are shown.
import { messageOf } from "../../base/errors.js";
import type { JsonSchema } from "../../base/json.js";
import { isObject, type Json, type JsonObject, setOwn } from "../../base/json.js";
import { parseExactJson, wouldBeRounded } from "../../base/numbers.js";
import { modernised } from "../../schema/dialects.js";
import { dereference } from "../../schema/references.js";

export type Field = { title: string; help?: string; required: boolean } & (
  | { type: "text" | "number" | "json" }
  | { type: "one" | "some"; options: Json[] }
  | { type: "object"; members: [key: string, field: Field][] }
  | { type: "list"; item: Field }
);

/** A schema may refer to itself. */
const MAX_DEPTH = 4;

function optionsOf({ enum: listed, const: only, type }: JsonObject): Json[] | undefined {
  if (Array.isArray(listed)) return listed;
  if (only !== undefined) return [only];
  return type === "boolean" ? [true, false] : undefined;
}

export function fieldOf(out: JsonSchema): Field {
  const root = modernised(out);
  function build(written: Json | undefined, name: string, required: boolean, depth: number): Field {
    const schema = dereference(written, root);
    const { type, properties, title, description } = schema;
    const base = {
      title: typeof title === "string" ? title : name,
      help: typeof description === "string" ? description : undefined,
      required,
    };
    const options = optionsOf(schema);
    if (options) return { ...base, type: "one", options };
    if (type === "string") return { ...base, type: "text" };
    if (type === "number" || type === "integer") return { ...base, type: "number" };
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

function readJson({ title }: Field, written: string): Json {
  try {
    return parseExactJson(written);
  } catch (error) {
    throw new Error(`${title || "An item"} is not JSON (${messageOf(error)}). Text needs quotes.`);
  }
}

function readMembers(members: [string, Field][], name: string, form: FormData): JsonObject {
  const object: JsonObject = {};
  for (const [index, [key, member]] of members.entries()) {
    const value = readField(member, `${name}.${index}`, form);
    if (value !== undefined) setOwn(object, key, value);
  }
  return object;
}

const isFilled = (name: string, form: FormData): boolean =>
  [...form].some(([key, value]) => `${key}.`.startsWith(`${name}.`) && value !== "");

/** Inputs are named by position (`answer.0.2`), so any key will do. Undefined is "left out". */
export function readField(field: Field, name: string, form: FormData): Json | undefined {
  if (!field.required && !isFilled(name, form)) return undefined;
  const given = form.getAll(name) as string[];
  const [written = ""] = given;
  switch (field.type) {
    case "text":
      return written;
    case "number":
      if (wouldBeRounded(written)) return written;
      return written === "" ? undefined : Number(written);
    case "json":
      return written.trim() === "" ? undefined : readJson(field, written);
    case "one":
      return written === "" ? undefined : field.options[Number(written)];
    case "some":
      return given.map((index) => field.options[Number(index)] as Json);
    case "list":
      return given.map((id) => readField(field.item, `${name}.${id}`, form) ?? null);
    case "object":
      return readMembers(field.members, name, form);
  }
}
