// The folder of files that Temporal's clients and workers share, so that no history holds any bytes.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { DocketError, messageOf } from "../base/errors.js";
import { filesIn } from "../base/file-reference.js";
import { quote } from "../base/wording.js";
import { type Cipher, createCipher, NO_CIPHER } from "../journal/cipher.js";
import { FileFolder, hashFile, namesIn } from "../journal/file-folder.js";
import type { Definition } from "../language/definition.js";
import { holdsFileObjects } from "../runtime/files.js";
import { handedHashes, storeHandedFiles } from "../runtime/handed-files.js";
import type { RunFiles } from "../runtime/responder.js";
import { mentionsFileSchema } from "../schema/file.js";

/** What holds an upload. No run can have this id. */
export const UPLOADS = "";

/** A run's id as the name of a file. */
export const nameOfRun = (runId: string): string =>
  createHash("sha256").update(runId).digest("hex");

export function writing<T>(directory: string, write: () => Promise<T>): Promise<T> {
  return write().catch((error) => {
    const message = `Cannot write to ${directory}: ${messageOf(error)}.`;
    throw new DocketError("unwritable_file", message);
  });
}

/** A prune deletes the folders that it finds empty, which this one is for a moment. */
async function writeHold(folder: string, name: string, text: string, tries = 3): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(join(folder, name), text, { flush: true }).catch((error) => {
    if (error.code !== "ENOENT" || tries === 1) throw error;
    return writeHold(folder, name, text, tries - 1);
  });
}

/**
 * One run's view of the folder. An empty `runs/<run>/<file>` lets the run read a file, and
 * `holders/<file>/<run>`, which has the run's id, keeps the file from being pruned.
 */
export class SharedFiles implements RunFiles {
  readonly directory: string;
  readonly #cipher: Cipher;
  readonly #folder: FileFolder;
  readonly #holds: string;

  constructor(
    directory: string,
    private readonly runId: string,
    key: Uint8Array | undefined,
  ) {
    this.directory = resolve(directory);
    this.#cipher = key ? createCipher(key, "docket shared files") : NO_CIPHER;
    this.#folder = new FileFolder(this.directory, this.#cipher);
    this.#holds = join(this.directory, "runs", nameOfRun(runId));
  }

  /** Whether the folder has it, for any run. */
  isStored(hash: string): boolean {
    return this.#folder.has(this.#cipher.blind(hash));
  }

  hasFile(hash: string): boolean {
    return existsSync(join(this.#holds, this.#cipher.blind(hash)));
  }

  async putFile(bytes: Uint8Array): Promise<string> {
    const hash = await hashFile(bytes);
    await this.hold(hash);
    await writing(this.directory, () => this.#folder.write(this.#cipher.blind(hash), bytes));
    return hash;
  }

  /** Only a file that is found stored after this is safe from a prune. */
  hold(hash: string): Promise<void> {
    return writing(this.directory, async () => {
      await writeHold(this.#holdersOf(hash), nameOfRun(this.runId), this.runId);
      await writeHold(this.#holds, this.#cipher.blind(hash), "");
    });
  }

  /** The ids of all the runs that hold a file, whichever run this is. */
  fileHolders(hash: string): string[] {
    const folder = this.#holdersOf(hash);
    return namesIn(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  }

  async readFile(hash: string): Promise<Uint8Array> {
    const bytes = await this.#folder.read(this.#cipher.blind(hash));
    if (bytes) return bytes;
    const message = `The file with the hash ${hash} is missing from ${this.#folder.directory}, or is altered.`;
    throw new DocketError("unknown_file", message);
  }

  #holdersOf(hash: string): string {
    return join(this.directory, "holders", this.#cipher.blind(hash));
  }
}

export function sharedFiles(
  directory: string | undefined,
  runId: string,
  key: Uint8Array | undefined,
): SharedFiles | undefined {
  return directory === undefined ? undefined : new SharedFiles(directory, runId, key);
}

function needsFolder(subject: string): DocketError {
  const message = `${subject} has files, and on Temporal those need a folder that clients and workers share. Give each of them --files DIR, or the option "files".`;
  return new DocketError("missing_files_folder", message);
}

/** An input or answers as they go to Temporal. The run then holds their files. */
export async function shareFiles<Given>(
  given: Given,
  files: SharedFiles | undefined,
): Promise<Given> {
  if (!holdsFileObjects(given)) return given;
  if (!files) throw needsFolder("What the run is given");
  return storeHandedFiles(given, files);
}

/** Has the run hold the files that a JSON value names. */
export async function holdNamedFiles(
  value: unknown,
  files: SharedFiles | undefined,
): Promise<void> {
  if (filesIn(value).length === 0) return;
  if (!files) throw needsFolder("What the run is given");
  const storedHashes = () => handedHashes(value, (hash) => files.isStored(hash));
  for (const hash of storedHashes()) await files.hold(hash);
  // A prune may have come first.
  storedHashes();
}

/** Refuses a run whose files this client or worker could not reach. */
export function checkFolder(
  { definition, input }: { definition: Definition; input: unknown },
  files: SharedFiles | undefined,
): void {
  const handed = filesIn(input);
  if (!files && (handed.length > 0 || mentionsFileSchema(definition)))
    throw needsFolder(quote(definition.name));
  const missing = handed.find(({ $file }) => !files?.hasFile($file));
  if (!missing) return;
  const message = `The file ${quote(missing.name)} is not in the folder of --files. Clients and workers need the same folder, and the same encryption key.`;
  throw new DocketError("unknown_file", message);
}
