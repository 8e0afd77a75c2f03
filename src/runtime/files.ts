// The files of one run. Bytes stay in a store, and values hold only references to them.
import { DocketError } from "../base/errors.js";
import { type FileReference, isFileReference } from "../base/file-reference.js";
import { type Json, toJsonWithBlobs } from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { mediaTypeOf } from "../base/media-types.js";
import { quote } from "../base/wording.js";
import { hashFile } from "../journal/file-folder.js";
import { CallError } from "../protocol/call-error.js";
import type { Responder, RunFiles } from "./responder.js";

/** For a run with no journal, whose files last as long as it does. */
export class MemoryFiles implements RunFiles {
  readonly #bytes = new Map<string, Uint8Array>();

  async putFile(bytes: Uint8Array): Promise<string> {
    const hash = await hashFile(bytes);
    this.#bytes.set(hash, bytes);
    return hash;
  }

  hasFile(hash: string): boolean {
    return this.#bytes.has(hash);
  }

  async readFile(hash: string): Promise<Uint8Array> {
    return this.#bytes.get(hash) as Uint8Array;
  }
}

/** A responder whose tools and adapters read and store this run's files. */
export function withFiles(responder: Responder, files: RunFiles): Responder {
  return { ...responder, respond: (call, attempt) => responder.respond(call, attempt, files) };
}

/** A hash is not a permission. The message is the same whether or not another run has the file. */
export function checkHeld(file: FileReference, files: RunFiles | undefined): void {
  if (files?.hasFile(file.$file)) return;
  const message = `The file ${quote(file.name)} is not one of this run's. A run reads only the files in its input and answers, and those that its tools gave.`;
  throw new CallError("unknown_file", message, { retryable: false });
}

export async function readFile(file: unknown, files: RunFiles | undefined): Promise<File> {
  if (!isFileReference(file)) {
    const message = `${quote(file)} is not a file, which is { $file, name, mediaType, size }.`;
    throw new CallError("unknown_file", message, { retryable: false });
  }
  checkHeld(file, files);
  const bytes = await (files as RunFiles).readFile(file.$file);
  return new File([bytes as Uint8Array<ArrayBuffer>], file.name, { type: file.mediaType });
}

/** Whether a value from a program holds a `File` or a `Blob`. One that has no end holds none. */
export function holdsFileObjects(value: unknown): boolean {
  return typeof value === "object" && searchForBlob(value, 0, { left: LIMITS.values });
}

function searchForBlob(part: unknown, depth: number, budget: { left: number }): boolean {
  if (typeof part !== "object" || part === null || ArrayBuffer.isView(part)) return false;
  if (part instanceof Blob) return true;
  if (depth > LIMITS.nesting) budget.left = 0;
  if (budget.left-- <= 0) return false;
  for (const child of Object.values(part))
    if (typeof child === "object" && searchForBlob(child, depth + 1, budget)) return true;
  return false;
}

/**
 * The value as JSON, with each `File` object stored and replaced by its reference. `check` sees all
 * of them before any is stored. Throws `NotJson` as `toJson` does.
 */
export async function storeFileObjects(
  value: unknown,
  store: Pick<RunFiles, "putFile">,
  check?: (file: FileReference) => void,
): Promise<Json> {
  const found = new Map<Blob, FileReference>();
  const json = toJsonWithBlobs(value, (blob) => {
    const name = (blob as File).name || "file";
    if (blob.size > LIMITS.fileBytes) {
      const message = `The file ${quote(name)} is larger than the limit of ${LIMITS.fileBytes / 1024 / 1024} MB.`;
      throw new DocketError("file_too_large", message);
    }
    const file = found.get(blob) ?? { $file: "", name, mediaType: "", size: blob.size };
    check?.(file);
    found.set(blob, file);
    return file;
  });
  for (const [blob, file] of found) {
    const bytes = new Uint8Array(await blob.arrayBuffer());
    file.mediaType = mediaTypeOf(bytes, file.name, blob.type);
    file.$file = await store.putFile(bytes);
  }
  return json;
}
