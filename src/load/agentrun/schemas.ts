// v2's schemas as ours: the same values fit each.

import type { JsonSchema } from "../../base/json.js";
import { getOwn, type Json, type JsonObject, mapValues, valueAt } from "../../base/json.js";
import type * as V2 from "../../generated/agentrun.js";
import { mapSchema, referencePath } from "../../schema/references.js";

const ANNOTATIONS = ["title", "description", "examples", "$comment"];

/** The name in `#/definitions/<name>`, unless the schema has a definition of its own by that name. */
function namedBy({ $ref }: JsonObject, home: Json): string | undefined {
  const [first, name] = (typeof $ref === "string" && referencePath($ref)) || [];
  if (first !== "definitions" || name === undefined) return undefined;
  return valueAt(home, [first, name]) === undefined ? name : undefined;
}

/** The input's schema, and all that it refers to. */
function inputSchemas({ input, schemas }: V2.AgentRunDocument): Set<string> {
  const names = new Set(input && [input.schemaId]);
  for (const name of names) {
    const schema = getOwn(schemas, name) ?? true;
    mapSchema(schema, (part) => {
      names.add(namedBy(part, schema) ?? name);
      return part;
    });
  }
  return names;
}

function renamed(part: JsonObject, names: Record<string, string>): JsonObject {
  const entries = Object.entries(part).map(([key, value]) => [getOwn(names, key) ?? key, value]);
  return Object.fromEntries(entries);
}

export function convertSchemas(document: V2.AgentRunDocument): Record<string, JsonSchema> {
  const ofInput = inputSchemas(document);
  return mapValues(document.schemas, (schema, name) => {
    const converted = mapSchema(schema, (part) => {
      if (namedBy(part, schema) !== undefined) {
        part.$ref = String(part.$ref).replace("#/definitions/", "#/schemas/");
      }
      return renamed(part, {
        // Docket would fill a default into the input, and v2 only validates.
        ...(ofInput.has(name) && { default: "x-default" }),
        // A tuple as draft 7 writes it.
        ...(Array.isArray(part.items) && { items: "prefixItems", additionalItems: "items" }),
      });
    });
    return converted as JsonSchema;
  });
}

export function acceptsAnything(schema: JsonSchema | undefined): boolean {
  if (typeof schema !== "object") return schema === true;
  return Object.keys(schema).every((keyword) => ANNOTATIONS.includes(keyword));
}
