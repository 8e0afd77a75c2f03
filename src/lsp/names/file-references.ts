// A `$ref` to another file, which must find the same schema after a rename as before it.
import { basename, resolve } from "node:path";
import type { Place } from "../../base/diagnostic.js";
import { type Json, sameJson, valueAt } from "../../base/json.js";
import { pathFrom } from "../../base/paths.js";
import { startOf } from "../../load/source.js";
import { mapSchema, referencePath } from "../../schema/references.js";
import type { Project } from "../project.js";
import { parseTree } from "../text/tree.js";

/** The schema at a fragment, and those of the same file that it leads to. */
function schemasFrom(document: Json, fragment: string): Json[] {
  const fragments = new Set([fragment]);
  const schemas: Json[] = [];
  for (const next of fragments) {
    const schema = valueAt(document, referencePath(next) ?? []) ?? null;
    schemas.push(schema);
    mapSchema(schema, (part) => {
      if (typeof part.$ref === "string" && referencePath(part.$ref)) fragments.add(part.$ref);
      return part;
    });
  }
  return schemas;
}

/** The first `$ref` in the project whose schema would differ if `file` had `newText`. */
export function changedReference(
  project: Project,
  file: string,
  newText: string,
): Place | undefined {
  for (const user of project.dataFiles(file)) {
    const text = project.text(user) ?? "";
    if (!text.includes("$ref") || !text.includes(basename(file))) continue;
    const { value, entries } = parseTree(text);
    for (const { path } of entries) {
      const reference = path.at(-1) === "$ref" && valueAt(value, path);
      if (typeof reference !== "string") continue;
      const [target = "", pointer = ""] = reference.split("#");
      if (resolve(pathFrom(user, target)) !== file) continue;
      const schemasIn = (version: string) => schemasFrom(parseTree(version).value, `#${pointer}`);
      if (!sameJson(schemasIn(project.text(file) ?? ""), schemasIn(newText)))
        return project.parse(user).source?.locate(path) ?? startOf(user);
    }
  }
  return undefined;
}
