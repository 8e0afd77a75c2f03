// The files of a store, and which runs hold them. A file is stored once, and goes with its last run.
import { DocketError } from "../base/errors.js";
import { FILE_HASH } from "../base/file-reference.js";
import { quote } from "../base/wording.js";
import { type Database, texts } from "./database.js";
import { damaged, storeError } from "./errors.js";
import { FileFolder, hashFile } from "./file-folder.js";

/** How long a file waits for a run to take it. */
const UNCLAIMED_MS = 24 * 3_600_000;

export function unknownFile(hash: string): DocketError {
  return new DocketError("unknown_file", `The store has no file with the hash ${quote(hash)}.`);
}

/** A run is named by its key here. Methods that change rows are for use within a transaction. */
export class Files {
  readonly #folder: FileFolder;

  constructor(private readonly database: Database) {
    this.#folder = new FileFolder(`${database.file}-files`, database.cipher);
  }

  /** Makes its own transaction. The row comes before the bytes, so that no bytes are ever unlisted. */
  async put(bytes: Uint8Array, run?: number): Promise<string> {
    const { database } = this;
    const hash = await hashFile(bytes);
    const name = this.#nameOf(hash);
    database.transaction(() => {
      database.run("REPLACE INTO files VALUES (?, ?)", name, Date.now() + UNCLAIMED_MS);
      if (run !== undefined) this.#hold(run, name);
    });
    await this.#folder.write(name, bytes).catch((error) => this.#fail(error));
    return hash;
  }

  async read(hash: string): Promise<Uint8Array> {
    const name = this.#nameOf(hash);
    if (!this.#folder.has(name)) throw unknownFile(hash);
    const bytes = await this.#folder.read(name).catch((error) => this.#fail(error));
    if (!bytes) throw damaged(this.database.file, `the file with the hash ${hash} is altered`);
    return bytes;
  }

  hold(run: number, hashes: readonly string[]): void {
    for (const hash of hashes) {
      const name = this.#nameOf(hash);
      if (!this.#folder.has(name)) throw unknownFile(hash);
      this.#hold(run, name);
    }
  }

  has(hash: string): boolean {
    return FILE_HASH.test(hash) && this.#folder.has(this.#nameOf(hash));
  }

  holds(run: number, hash: string): boolean {
    const sql = "SELECT 1 FROM holds WHERE run = ? AND hash = ?";
    return FILE_HASH.test(hash) && this.database.all(sql, run, this.#nameOf(hash)).length > 0;
  }

  /** The ids of the runs that hold the file, oldest first. */
  holders(hash: string): string[] {
    if (!FILE_HASH.test(hash)) return [];
    const sql = `SELECT ${texts("id")} FROM holds JOIN runs ON key = run WHERE hash = ? ORDER BY key`;
    return this.database.all<{ id: string }>(sql, this.#nameOf(hash)).map(({ id }) => id);
  }

  /** Lets go of up to `limit` files of a run that is being deleted, and gives their number. */
  release(run: number, limit: number): number {
    const released = this.database.all<{ hash: string }>(
      `DELETE FROM holds WHERE run = ?1 AND hash IN (SELECT hash FROM holds WHERE run = ?1 LIMIT ?2)
       RETURNING ${texts("hash")}`,
      run,
      limit,
    );
    for (const { hash } of released) this.#deleteIfUnwanted(hash);
    return released.length;
  }

  /** Deletes up to `limit` files that no run began to hold in time, and gives their number. */
  expire(limit: number): number {
    const expired = this.database.all<{ hash: string }>(
      `UPDATE files SET expires = NULL WHERE hash IN (SELECT hash FROM files WHERE expires < ? LIMIT ?)
       RETURNING ${texts("hash")}`,
      Date.now(),
      limit,
    );
    for (const { hash } of expired) this.#deleteIfUnwanted(hash);
    return expired.length;
  }

  #hold(run: number, name: string): void {
    this.database.run("REPLACE INTO files VALUES (?, NULL)", name);
    this.database.run("INSERT OR IGNORE INTO holds VALUES (?, ?)", run, name);
  }

  #deleteIfUnwanted(name: string): void {
    const deleted = this.database.run(
      `DELETE FROM files WHERE hash = ?1 AND expires IS NULL
       AND NOT EXISTS (SELECT 1 FROM holds WHERE hash = ?1)`,
      name,
    );
    if (deleted > 0) this.#folder.delete(name);
  }

  /** A hash comes from users, and becomes part of a path. */
  #nameOf(hash: string): string {
    if (!FILE_HASH.test(hash)) throw unknownFile(hash);
    return this.database.cipher.blind(hash);
  }

  #fail(error: unknown): never {
    throw storeError(this.database.file, error);
  }
}
