// A `$ref` to another file. What it points to becomes one of the workflow's named schemas, so that
// nothing after loading knows of the file.
import { basename, extname, resolve } from "node:path";
import { type Diagnostic, diagnose, type Place } from "../base/diagnostic.js";
import { isObject, type Json, type JsonSchema, type Path, setOwn, valueAt } from "../base/json.js";
import { pathFrom } from "../base/paths.js";
import { didYouMean, quote } from "../base/wording.js";
import type { Definition } from "../language/definition.js";
import { ownNodes } from "../language/nodes.js";
import type { Part } from "../language/workflow.js";
import { mapSchema, referencePath, referenceTo } from "../schema/references.js";
import type { Places } from "./places.js";
import type { Source } from "./source.js";

interface SchemaFiles {
  places: Places;
  /** Reads the file that is named at `place`, or reports why it cannot. */
  read(name: string, place: Place): Source | undefined;
  report(diagnostic: Diagnostic): void;
}

/** A path, and no URL, to a YAML or JSON file, and then perhaps a fragment. */
const FILE_REFERENCE = /^(?![a-z][a-z\d+.-]+:|\/\/)([^#]+\.(?:ya?ml|json))(#.*)?$/i;

/** The file that a `$ref` names, if it names one. */
export const fileOfReference = ($ref: string): string | undefined => FILE_REFERENCE.exec($ref)?.[1];

/** The file names that the schema's own `$id`s give a meaning to. */
function idsIn(schema: Json): Set<string> {
  const ids = new Set<string>();
  mapSchema(schema, (part) => {
    const id = part.$id ?? part.id;
    if (typeof id === "string") ids.add(basename(id).replace(/#$/, ""));
    return part;
  });
  return ids;
}

/** Changes one document in place. A reference that fails is reported, and stands for any value. */
export function importSchemas(definition: Definition, { places, read, report }: SchemaFiles): void {
  const { schemas } = definition;
  const files = new Map<string, Source | undefined>();
  const names = new Map<string, string>();
  /** Schemas that have a name, and whose own references are yet to be followed. */
  const pending: { name: string; source: Source; path: string[] }[] = [];

  function open(name: string, place: Place): Source | undefined {
    const key = resolve(pathFrom(place.file, name));
    if (!files.has(key)) files.set(key, read(name, place));
    return files.get(key);
  }

  /** Such as `common.Address`. */
  function nameFor(source: Source, path: string[]): string {
    const key = resolve(source.file) + referenceTo(path);
    const known = names.get(key);
    if (known !== undefined) return known;
    const wanted = [basename(source.file, extname(source.file)), path.at(-1) ?? "schema"].join(".");
    let name = wanted;
    for (let number = 2; Object.hasOwn(schemas, name); number++) name = wanted + number;
    names.set(key, name);
    setOwn<JsonSchema>(schemas, name, true);
    pending.push({ name, source, path });
    return name;
  }

  function targetIn(source: Source, reference: string, place: Place): string | undefined {
    const path = referencePath(reference.replace(/^[^#]*#?/, "#"));
    const target = path && valueAt(source.value, path);
    if (path && (isObject(target) || typeof target === "boolean"))
      return referenceTo(["schemas", nameFor(source, path)]);
    if (reference === "#/schemas/File") return reference;
    const siblings = valueAt(source.value, path?.slice(0, -1) ?? []);
    const hint = path
      ? didYouMean(path.at(-1) ?? "", isObject(siblings) ? Object.keys(siblings) : [])
      : ' After "#", write a path that starts with "/".';
    const message = `${quote(reference)} points to no schema in ${source.file}.${hint}`;
    report(diagnose("error", "unknown-schema", message, place));
    return undefined;
  }

  /** In an imported schema, `#` is the whole of its file, `home`. */
  function rewritten(schema: Json, locate: (path: Path) => Place, home?: Source): Json {
    let isChanged = false;
    let ids: Set<string> | undefined;
    const changed = mapSchema(schema, (part, path) => {
      const { $ref, ...beside } = part;
      if (typeof $ref !== "string") return part;
      const file = fileOfReference($ref);
      if (file !== undefined) ids ??= idsIn(schema);
      if (file === undefined ? !home || !referencePath($ref) : ids?.has(basename(file)))
        return part;
      const place = locate([...path, "$ref"]);
      const source = file === undefined ? home : open(file, place);
      const target = source && targetIn(source, $ref, place);
      isChanged = true;
      return target === undefined ? beside : { ...part, $ref: target };
    });
    // The checker knows a schema that YAML aliases share by its identity, so that is kept.
    return isChanged ? changed : schema;
  }

  function rewriteField(part: Part, owner: object, path: string[]): void {
    const fields = owner as Record<string, Json>;
    const field = path.at(-1) as string;
    const schema = fields[field];
    if (!isObject(schema)) return;
    const locate = (inner: Path): Place => places.locate(part, [...path, ...inner]);
    setOwn(fields, field, rewritten(schema, locate));
  }

  for (const name of Object.keys(schemas)) rewriteField(definition, schemas, ["schemas", name]);
  for (const field of ["input", "output"]) rewriteField(definition, definition, [field]);
  for (const node of ownNodes(definition)) rewriteField(node, node, ["out"]);
  for (const { name, source, path } of pending) {
    const locate: Source["locate"] = (inner, within) => source.locate([...path, ...inner], within);
    const value = rewritten(valueAt(source.value, path) as Json, locate, source);
    setOwn(schemas, name, value as JsonSchema);
    places.redirect(definition, ["schemas", name], { file: source.file, value, locate });
  }
}
