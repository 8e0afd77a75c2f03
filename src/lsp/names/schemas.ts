// The names of schemas, and the properties of schemas that are keys of the state.
import type { Place } from "../../base/diagnostic.js";
import { getOwn, isObject, type Json, member } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import { at, inside, type Site } from "../../check/reporter.js";
import { ownNodes } from "../../language/nodes.js";
import { FILE_SCHEMA } from "../../schema/file.js";
import {
  mapSchema,
  referencePath,
  type SchemaReference,
  selfContained,
} from "../../schema/references.js";
import { type NameIndex, sameName } from "./occurrence.js";
import { placeOfKey, placeOfText } from "./places.js";
import type { KeyScope } from "./scopes.js";

const PREFIX = "#/schemas/";

export function indexSchemaNames(index: NameIndex, scope: KeyScope): void {
  const { definition, analysed } = scope;
  const origin = analysed.originOf(definition);
  const isOwn = (text: string) => member(member(origin.written, "schemas"), text) !== undefined;
  const use = (text: string, place: Place) =>
    index.occurrences.push({ name: scope.name("schema", text), place });

  function addUses(schema: Json | undefined, site: Site): void {
    if (typeof schema === "string") use(schema, placeOfText(analysed, site, 0, schema));
    mapSchema(schema ?? null, (part, path) => {
      const [first, text] = (typeof part.$ref === "string" && referencePath(part.$ref)) || [];
      if (first !== "schemas" || !text) return part;
      const reference = inside(site, ...path, "$ref");
      // Loading has rewritten a reference to another file, so its text is not the one that was written.
      const place = isOwn(text)
        ? placeOfText(analysed, reference, PREFIX.length, text)
        : analysed.locate(reference.part, reference.path);
      use(text, place);
      return part;
    });
  }

  for (const [text, schema] of Object.entries(definition.schemas)) {
    if (schema === FILE_SCHEMA) continue;
    const name = scope.name("schema", text);
    // `locate` leads to the schema's own file if it has one, and `origin` to its name in the workflow.
    const place = isOwn(text)
      ? origin.locate([...origin.path, "schemas", text], { key: true, offset: 0, text })
      : analysed.locate(definition, ["schemas", text], { key: true });
    index.occurrences.push({ name, place, declares: true });
    if (!isOwn(text)) {
      const reason = "This schema belongs to another file. Rename it there, and in each $ref.";
      index.obstacles.push({ place, reason, blocks: (other) => sameName(other, name) });
    }
    addUses(schema, at(definition, "schemas", text));
  }
  for (const field of ["input", "output"] as const)
    addUses(definition[field], at(definition, field));
  for (const node of ownNodes(definition)) if ("out" in node) addUses(node.out, at(node, "out"));
}

const PLAIN_KEYWORDS = [
  "type",
  "title",
  "description",
  "properties",
  "required",
  "additionalProperties",
  "$schema",
];

/** For a schema of the state itself, such as the input's: each property is a key. */
export function indexStateSchema(
  index: NameIndex,
  scope: KeyScope,
  reference: SchemaReference,
  written: Site,
  declares = false,
): void {
  const { definition, analysed } = scope;
  const isNamed = typeof reference === "string";
  const schema = isNamed ? getOwn(definition.schemas, reference) : reference;
  const site = isNamed ? at(definition, "schemas", reference) : written;
  if (!isObject(schema)) return;
  for (const key of Object.keys(isObject(schema.properties) ? schema.properties : {})) {
    const place = placeOfKey(analysed, inside(site, "properties", key));
    index.occurrences.push({ name: scope.key(key), place, declares });
  }
  for (const [item, key] of (Array.isArray(schema.required) ? schema.required : []).entries()) {
    const place = placeOfText(analysed, inside(site, "required", item), 0, String(key));
    index.occurrences.push({ name: scope.key(String(key)), place });
  }

  const isPlain = Object.keys(schema).every((keyword) => PLAIN_KEYWORDS.includes(keyword));
  const isShared = (): boolean => {
    const uses = index.occurrences.filter(
      ({ name, declares }) => !declares && sameName(name, scope.name("schema", String(reference))),
    );
    return isNamed && new Set(uses.map(({ place }) => JSON.stringify(place))).size > 1;
  };
  const mayName = (key: string) =>
    JSON.stringify(selfContained(reference, definition.schemas)).includes(JSON.stringify(key));
  index.obstacles.push({
    place: analysed.locate(written.part, written.path),
    reason: isPlain
      ? `The key is a property of ${quote(reference)}, which describes other values too.`
      : "This schema names the key in a way that cannot be followed.",
    blocks: (name) =>
      sameName(name, scope.key(name.text)) && (!isPlain || isShared()) && mayName(name.text),
  });
}
