// A small file for a place where a schema says `File`. A scenario needs only its reference.
import { type Json, type JsonObject, valueAt } from "../../base/json.js";
import type { Random } from "../../base/random.js";
import { referenceOf } from "../../load/local-files.js";

const FILES = [
  referenceOf(Buffer.from("A small file.\n"), "sample.txt"),
  referenceOf(Buffer.from("%PDF-1.4\n%%EOF\n"), "sample.pdf"),
  referenceOf(Buffer.from("89504e470d0a1a0a", "hex"), "sample.png"),
];

/** `narrow` makes a field that the schema says more about than `File` does. */
export function madeUpFile(
  schema: JsonObject,
  random: Random,
  narrow: (field: string) => Json,
): JsonObject {
  const file = random.pick(FILES);
  const isNarrowed = (field: string): boolean =>
    valueAt(schema, ["properties", field, "allOf"]) !== undefined;
  const narrowed = ["name", "mediaType", "size"].filter(isNarrowed);
  return { ...file, ...Object.fromEntries(narrowed.map((field) => [field, narrow(field)])) };
}
