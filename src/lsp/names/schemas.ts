// The names of schemas, and the properties of schemas that are keys of the state.
import { getOwn, isObject, type Json } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import { at, inside, type Site } from "../../check/reporter.js";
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
  // Not through `locate`, which leads to the schema's own file if it has one.
  const declarationOf = (text: string) =>
    origin.locate([...origin.path, "schemas", text], { key: true, offset: 0, text });
  // Loading adds `File`, and the schemas of other files, under names that are not written here.
  const isAdded = (text: string) =>
    Object.hasOwn(definition.schemas, text) && !declarationOf(text).sourceLine?.includes(text);
  const use = (text: string, site: Site, offset = 0) => {
    if (isAdded(text)) return;
    const place = placeOfText(analysed, site, offset, text);
    index.occurrences.push({ name: scope.name("schema", text), place });
  };

  function addUses(schema: Json | undefined, site: Site): void {
    if (typeof schema === "string") use(schema, site);
    mapSchema(schema ?? null, (part, path) => {
      const [first, name] = (typeof part.$ref === "string" && referencePath(part.$ref)) || [];
      if (first === "schemas" && name) use(name, inside(site, ...path, "$ref"), PREFIX.length);
      return part;
    });
  }

  for (const [text, schema] of Object.entries(definition.schemas)) {
    if (isAdded(text)) continue;
    const place = declarationOf(text);
    index.occurrences.push({ name: scope.name("schema", text), place, declares: true });
    addUses(schema, at(definition, "schemas", text));
  }
  for (const field of ["input", "output"] as const)
    addUses(definition[field], at(definition, field));
  for (const node of scope.nodes()) if ("out" in node) addUses(node.out, at(node, "out"));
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
