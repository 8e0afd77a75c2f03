// A file as workflows see it: a small JSON value that names its bytes by their hash.
import { isObject } from "./json.js";

export type FileReference = {
  /** The SHA-256 of the bytes, in hexadecimal. */
  $file: string;
  name: string;
  mediaType: string;
  /** In bytes. */
  size: number;
};

export const FILE_HASH = /^[0-9a-f]{64}$/;

export function isFileReference(value: unknown): value is FileReference {
  return (
    isObject(value) &&
    typeof value.$file === "string" &&
    FILE_HASH.test(value.$file) &&
    typeof value.name === "string" &&
    typeof value.mediaType === "string" &&
    typeof value.size === "number"
  );
}

function collect(value: unknown, found: FileReference[]): void {
  if (typeof value !== "object" || value === null) return;
  if (isFileReference(value)) found.push(value);
  for (const child of Array.isArray(value) ? value : Object.values(value)) collect(child, found);
}

/** Every file in a JSON value, in the order in which it is written. */
export function filesIn(value: unknown): FileReference[] {
  const found: FileReference[] = [];
  collect(value, found);
  return found;
}
