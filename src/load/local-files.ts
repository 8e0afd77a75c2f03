// Files that a person names by their path: in a flag, or in an input, case or scenario file.
// Nothing that a remote caller, a model or code wrote may be passed here.
import { createHash } from "node:crypto";
import { basename } from "node:path";
import { DocketError } from "../base/errors.js";
import type { FileReference } from "../base/file-reference.js";
import { readBytes } from "../base/files.js";
import { isObject, type Json, type JsonSchema, mapValues, type Path } from "../base/json.js";
import { mediaTypeOf } from "../base/media-types.js";
import { pathIn } from "../base/paths.js";
import { quote } from "../base/wording.js";
import { mapFilePaths } from "../schema/file.js";

export function localFile(path: string): File {
  return new File([readBytes(path) as Uint8Array<ArrayBuffer>], basename(path));
}

/** What a run would call these bytes. Nothing is stored. */
export function referenceOf(bytes: Uint8Array, name: string): FileReference {
  const $file = createHash("sha256").update(bytes).digest("hex");
  return { $file, name, mediaType: mediaTypeOf(bytes, name), size: bytes.length };
}

interface Origin {
  /** What paths are relative to. */
  folder: string;
  /** Where they are written, if messages should say so. */
  place?: string;
}

type Read = (path: string) => unknown;

function readFrom({ folder, place }: Origin, read: Read, written: string, at: Path): unknown {
  try {
    return read(pathIn(folder, written));
  } catch (error) {
    if (!(error instanceof DocketError)) throw error;
    const where = [place, at.length > 0 && quote(at.join("."))].filter(Boolean).join(", at ");
    throw new DocketError(error.code, where ? `${where}: ${error.message}` : error.message);
  }
}

/** The value, with what `read` gives for each path that stands where the schema says `File`. */
export function withLocalFiles(
  value: Json,
  schema: JsonSchema | undefined,
  origin: Origin,
  read: Read = localFile,
): unknown {
  return mapFilePaths(value, schema, (written, at) => readFrom(origin, read, written, at));
}

/** The same for each `{ $file: PATH }`, which names a file where there is no schema to say so. */
export function withMarkedFiles(
  value: Json,
  origin: Origin,
  read: (path: string) => Json,
  at: Path = [],
): Json {
  if (Array.isArray(value))
    return value.map((item, index) => withMarkedFiles(item, origin, read, [...at, index]));
  if (!isObject(value)) return value;
  if (typeof value.$file === "string" && Object.keys(value).length === 1)
    return readFrom(origin, read, value.$file, at) as Json;
  return mapValues(value, (child, key) => withMarkedFiles(child, origin, read, [...at, key]));
}
