// A file as workflows see it: a small JSON value that names its bytes by their hash.
import { isObject, type JsonObject } from "./json.js";

export type FileReference = {
  /** The SHA-256 of the bytes, in hexadecimal. */
  $file: string;
  name: string;
  mediaType: string;
  /** In bytes. */
  size: number;
};

export const FILE_HASH = /^[0-9a-f]{64}$/;

/** At least the start of a reference, which a schema's defaults could complete. */
type NamedHash = Pick<FileReference, "$file"> & JsonObject;

function namesHash(value: unknown): value is NamedHash {
  return isObject(value) && typeof value.$file === "string" && FILE_HASH.test(value.$file);
}

export function isFileReference(value: unknown): value is FileReference {
  return (
    namesHash(value) &&
    typeof value.name === "string" &&
    typeof value.mediaType === "string" &&
    typeof value.size === "number"
  );
}

function collect<T>(value: unknown, isWanted: (part: unknown) => part is T, found: T[]): T[] {
  if (typeof value !== "object" || value === null) return found;
  if (isWanted(value)) found.push(value);
  if (Array.isArray(value)) {
    for (const item of value) collect(item, isWanted, found);
    return found;
  }
  for (const key in value) {
    const child = (value as JsonObject)[key];
    if (typeof child === "object" && Object.hasOwn(value, key)) collect(child, isWanted, found);
  }
  return found;
}

/** Every file in a JSON value, in the order in which it is written. */
export function filesIn(value: unknown): FileReference[] {
  return collect(value, isFileReference, []);
}

/** As `filesIn`, with incomplete references too. */
export function namedHashesIn(value: unknown): NamedHash[] {
  return collect(value, namesHash, []);
}
