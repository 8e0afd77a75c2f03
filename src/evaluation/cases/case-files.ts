// The files of cases. A case's state holds references, and the run is handed the files themselves.
import { openAsBlob } from "node:fs";
import { basename } from "node:path";
import { DocketError } from "../../base/errors.js";
import { type FileReference, filesIn, isFileReference } from "../../base/file-reference.js";
import { readBytes } from "../../base/files.js";
import { isObject, type Json, type JsonObject, mapValues, toJson } from "../../base/json.js";
import type { Definition } from "../../language/definition.js";
import { referenceOf, withLocalFiles, withMarkedFiles } from "../../load/local-files.js";
import { BadRow } from "../../rows/spelling.js";
import { holdsFileObjects, MemoryFiles } from "../../runtime/files.js";
import { storeHandedFiles } from "../../runtime/handed-files.js";
import { selfContained } from "../../schema/references.js";

export class CaseFiles {
  /** By hash. A file on disk is read again only when the run stores it, so they are never all in memory. */
  readonly #paths = new Map<string, string>();
  readonly #given = new MemoryFiles();

  /** A program's cases as JSON. Throws as `toJson` does. */
  async take(cases: unknown): Promise<Json> {
    return holdsFileObjects(cases) ? storeHandedFiles(cases as Json, this.#given) : toJson(cases);
  }

  /** The state of a case from a file in `folder`, with a reference for each of its paths. */
  resolve(state: JsonObject, { input, schemas }: Definition, folder: string): JsonObject {
    const origin = { folder };
    const read = (path: string): FileReference => {
      const file = referenceOf(readBytes(path), basename(path));
      this.#paths.set(file.$file, path);
      return file;
    };
    const schema = input && schemas.File ? selfContained(input, schemas) : undefined;
    try {
      return withLocalFiles(
        withMarkedFiles(state, origin, read),
        schema,
        origin,
        read,
      ) as JsonObject;
    } catch (error) {
      if (!(error instanceof DocketError)) throw error;
      throw new BadRow(error.message);
    }
  }

  /** The value, with `File` objects in place of the references that came from here. */
  async handOver(value: Json): Promise<unknown> {
    const files = new Map<string, File>();
    const keyOf = ({ $file, name }: FileReference): string => `${$file} ${name}`;
    for (const file of filesIn(value)) {
      const content = files.has(keyOf(file)) ? undefined : await this.#contentOf(file.$file);
      if (content) files.set(keyOf(file), new File([content], file.name, { type: file.mediaType }));
    }
    function replace(part: Json): unknown {
      if (isFileReference(part)) return files.get(keyOf(part)) ?? part;
      if (Array.isArray(part)) return part.map(replace);
      return isObject(part) ? mapValues(part, replace) : part;
    }
    return files.size === 0 ? value : replace(value);
  }

  async #contentOf(hash: string): Promise<Blob | undefined> {
    const path = this.#paths.get(hash);
    if (path !== undefined) return openAsBlob(path);
    if (!this.#given.hasFile(hash)) return undefined;
    return new Blob([(await this.#given.readFile(hash)) as Uint8Array<ArrayBuffer>]);
  }
}
