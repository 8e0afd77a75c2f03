// A folder of files that never change, each named by its hash. Any number of processes may share it.

import { randomUUID, subtle } from "node:crypto";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { mkdir, open, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DocketError } from "../base/errors.js";
import { LIMITS } from "../base/limits.js";
import type { Cipher } from "./cipher.js";

/** None if the folder has not been made yet. */
export const namesIn = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder) : [];

/** The SHA-256 of a file, in hexadecimal. Refuses one that is too large to store. */
export async function hashFile(bytes: Uint8Array): Promise<string> {
  if (bytes.length > LIMITS.fileBytes) {
    throw new DocketError(
      "file_too_large",
      `The file has ${bytes.length} bytes, and the limit is ${LIMITS.fileBytes / 1024 / 1024} MB.`,
    );
  }
  return Buffer.from(await subtle.digest("SHA-256", bytes)).toString("hex");
}

async function syncFolder(path: string): Promise<void> {
  // Windows cannot open a folder.
  if (process.platform === "win32") return;
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}

/** A file's name is its hash, blinded by the cipher. */
export class FileFolder {
  /** Files are written here first, so that a name never stands for part of one. */
  readonly #incoming: string;

  constructor(
    readonly directory: string,
    private readonly cipher: Cipher,
  ) {
    this.#incoming = join(directory, "incoming");
  }

  has(name: string): boolean {
    return existsSync(join(this.directory, name));
  }

  /** Resolves once the file is on disk. */
  async write(name: string, bytes: Uint8Array): Promise<void> {
    if (this.has(name)) return;
    const partial = join(this.#incoming, `${name}.${randomUUID()}`);
    const created = await mkdir(this.#incoming, { recursive: true, mode: 0o700 });
    try {
      await writeFile(partial, this.cipher.encrypt(bytes), { mode: 0o600, flush: true });
      await rename(partial, join(this.directory, name));
    } finally {
      await rm(partial, { force: true });
    }
    await syncFolder(this.directory);
    if (created) await syncFolder(join(this.directory, ".."));
  }

  /** Undefined if the file is missing, or is not what its name says. */
  async read(name: string): Promise<Uint8Array | undefined> {
    if (!this.has(name)) return undefined;
    const bytes = this.cipher.decrypt(await readFile(join(this.directory, name)));
    return bytes && this.cipher.blind(await hashFile(bytes)) === name ? bytes : undefined;
  }

  /** Also deletes what a killed process left of it. */
  delete(name: string): void {
    rmSync(join(this.directory, name), { force: true });
    for (const partial of namesIn(this.#incoming)) {
      if (partial.startsWith(`${name}.`)) rmSync(join(this.#incoming, partial), { force: true });
    }
  }
}
