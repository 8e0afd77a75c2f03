// The files that a run is handed, in its input or in an answer.
import { DocketError } from "../base/errors.js";
import { type FileReference, filesIn } from "../base/file-reference.js";
import { type Json, NotJson } from "../base/json.js";
import { quote } from "../base/wording.js";
import type { Definition } from "../language/definition.js";
import { mapFilePaths } from "../schema/file.js";
import { selfContained } from "../schema/references.js";
import { storeFileObjects } from "./files.js";
import type { RunFiles } from "./responder.js";

function refuseEmpty({ name, size }: FileReference): void {
  if (size === 0) throw new DocketError("empty_file", `The file ${quote(name)} is empty.`);
}

/** An input or answers, with references in place of `File` objects, whose bytes are then stored. */
export async function storeHandedFiles<Given>(
  given: Given,
  store: Pick<RunFiles, "putFile">,
): Promise<Given> {
  try {
    return (await storeFileObjects(given, store, refuseEmpty)) as Given;
  } catch (error) {
    if (!(error instanceof NotJson)) throw error;
    throw new DocketError("invalid_input", `What the run is given is not JSON: ${error.message}.`);
  }
}

/**
 * The hashes that a run is to hold for a value that it is handed. Whoever passes on a remote caller's
 * value must first check that the caller may name each file. A scenario reads no bytes, so its
 * references need none.
 */
export function handedHashes(
  value: unknown,
  has: (hash: string) => boolean,
  isScripted = false,
): string[] {
  const files = filesIn(value);
  const missing = isScripted ? undefined : files.find(({ $file }) => !has($file));
  if (missing) {
    const message = `The file ${quote(missing.name)} is not stored, so its reference is of no use. Give the file itself.`;
    throw new DocketError("unknown_file", message);
  }
  return [...new Set(files.map(({ $file }) => $file))].filter(has);
}

/** Says why a path will not do, where the schema would only ask for an object. */
export function refusePaths({ name, input, schemas }: Definition, given: Json): void {
  if (input === undefined || schemas.File === undefined) return;
  mapFilePaths(given, selfContained(input, schemas), (text, at) => {
    const key = at.join(".");
    const message = `Bad input for ${quote(name)}: ${quote(key)} must be a file, but is the text ${quote(text)}, which is not read as a path. Give --file ${key}=PATH on the command line, a File object from a program, or an uploaded file over HTTP.`;
    throw new DocketError("invalid_input", message);
  });
}
