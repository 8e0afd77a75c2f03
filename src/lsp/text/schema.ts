// What the schemas in schemas/ say of a place in a file, so that a new field needs no code here.
import { createRequire } from "node:module";
import {
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  member,
  type Path,
  valueAt,
} from "../../base/json.js";
import { referencePath } from "../../schema/references.js";
import { validatorOf } from "../../schema/validation.js";
import type { Format } from "./format.js";

/** The schemas that apply to one value. */
export interface Applying {
  /** The most particular first. */
  schemas: JsonObject[];
  /** The definitions among them, such as `Node` and `AgentNode`. A whole document is `#`. */
  names: string[];
}

/** The usual keywords of the schemas that users write, which our own schemas leave open. */
const USER_SCHEMA: JsonObject = {
  type: "object",
  properties: {
    type: { enum: ["object", "array", "string", "number", "integer", "boolean", "null"] },
    properties: { type: "object", additionalProperties: { $ref: "#/$defs/JsonSchema" } },
    items: { $ref: "#/$defs/JsonSchema" },
    ...Object.fromEntries(
      "$ref required description enum const default format minimum maximum minLength maxLength minItems maxItems additionalProperties"
        .split(" ")
        .map((keyword) => [keyword, {}]),
    ),
  },
};

const rootOf = (format: Format): JsonObject =>
  createRequire(import.meta.url)(`../../../schemas/${format}.schema.json`);

const isBlank = (value: Json | undefined): boolean =>
  value === undefined || value === null || (isObject(value) && Object.keys(value).length === 0);

function expand(given: (Json | undefined)[], value: Json | undefined, root: JsonObject): Applying {
  const found: Applying = { schemas: [], names: [] };
  const follow = (reference: Json | undefined) =>
    valueAt(root, referencePath(String(reference)) ?? []);

  function add(schema: Json | undefined): void {
    if (!isObject(schema) || found.schemas.includes(schema)) return;
    found.schemas.push(schema);
    if (typeof schema.$ref === "string") {
      const name = schema.$ref.split("/").at(-1) as string;
      found.names.push(name);
      add(follow(schema.$ref));
      if (name === "JsonSchema" || name === "SchemaReference") add(USER_SCHEMA);
    }
    const options = [schema.oneOf, schema.anyOf, schema.allOf].flat();
    const tag = member(schema.discriminator, "propertyName");
    if (typeof tag === "string") {
      const tagOf = (option: Json | undefined) =>
        valueAt(follow(member(option, "$ref")), ["properties", tag]);
      const tags = options.flatMap((option) => member(tagOf(option), "const") ?? []);
      add(
        options.find((option) => option && member(tagOf(option), "const") === member(value, tag)),
      );
      const descriptions = options.flatMap((option) =>
        option ? [member(follow(member(option, "$ref")), "description") ?? ""] : [],
      );
      add({
        required: [tag],
        properties: { [tag]: { enum: tags, enumDescriptions: descriptions } },
      });
    } else {
      options.forEach(add);
    }
    if (!isObject(schema.if)) return;
    // Until something is typed, the value may still become either.
    const sides = isBlank(value)
      ? ["then", "else"]
      : validatorOf(schema.if)(value as Json).length === 0
        ? ["then"]
        : ["else"];
    for (const side of sides) add(schema[side]);
  }

  given.forEach(add);
  return found;
}

function childOf(schema: JsonObject, step: string | number): Json | undefined {
  if (typeof step === "number") return schema.items;
  return getOwn(schema.properties as JsonObject | undefined, step) ?? schema.additionalProperties;
}

/** What applies to the document, and then to each step of the path. */
export function schemasAlong(format: Format, document: Json, path: Path): Applying[] {
  const root = rootOf(format);
  const along = [expand([{ $ref: "#" }], document, root)];
  let value: Json | undefined = document;
  for (const step of path) {
    value = member(value, step);
    const { schemas } = along.at(-1) as Applying;
    along.push(
      expand(
        schemas.map((schema) => childOf(schema, step)),
        value,
        root,
      ),
    );
  }
  return along;
}

export function schemasAt(format: Format, document: Json, path: Path): Applying {
  return schemasAlong(format, document, path).at(-1) as Applying;
}

/** The first value that any of the schemas has for a keyword. */
export function keyword({ schemas }: Applying, name: string): Json | undefined {
  return schemas.find((schema) => schema[name] !== undefined)?.[name];
}

export function propertyNames({ schemas }: Applying): string[] {
  return [...new Set(schemas.flatMap(({ properties }) => Object.keys(properties ?? {})))];
}

export function requiredNames({ schemas }: Applying): string[] {
  return schemas.flatMap(({ required }) => (required ?? []) as string[]);
}

/** A field's description, with its default. */
export function describeField(field: Applying): string | undefined {
  const [description, usual] = [keyword(field, "description"), keyword(field, "default")];
  if (typeof description !== "string") return undefined;
  const isSaid = usual === undefined || /default/i.test(description);
  return isSaid ? description : `${description} Default: ${JSON.stringify(usual)}.`;
}
