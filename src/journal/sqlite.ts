// Connections to SQLite, and locks between processes, which Node lacks and SQLite can take.
import { existsSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type Libsql from "libsql";
import { BUSY_MS, isBusy, storeError } from "./errors.js";

export type Connection = Libsql.Database;

/** "DCKT", the `application_id` that tells a journal from any other SQLite file. */
export const APPLICATION = 0x44434b54;

/**
 * `options` are the parameters of an SQLite URI. The native module is loaded here, so that a program
 * which keeps no journal never pays for it.
 */
export function connect(file: string, timeout: number, options?: string): Connection {
  const Driver: typeof Libsql = createRequire(import.meta.url)("libsql");
  return new Driver(options ? `${pathToFileURL(file)}?${options}` : file, { timeout });
}

/** Never opens a file that exists: on Unix, closing it would drop this process's locks on it. */
export function createPrivately(file: string): void {
  try {
    writeFileSync(file, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

/**
 * The operating system's lock on an empty file. It goes with its process, however that ends. SQLite
 * also keeps two holders within one process apart.
 */
export class FileLock {
  readonly #connection: Connection;
  #isSetUp = false;

  /** `timeout` is how long to wait for another holder. */
  constructor(file: string, timeout = BUSY_MS) {
    createPrivately(file);
    this.#connection = connect(file, timeout);
  }

  acquire(): void {
    // Not in the constructor: setting the mode reads the file, which fails while another holds it.
    if (!this.#isSetUp) this.#connection.exec("PRAGMA journal_mode = MEMORY");
    this.#isSetUp = true;
    this.#connection.exec("BEGIN EXCLUSIVE");
  }

  tryAcquire(): boolean {
    try {
      this.acquire();
      return true;
    } catch (error) {
      if (isBusy(error)) return false;
      throw error;
    }
  }

  release(): void {
    this.#connection.exec("ROLLBACK");
  }

  close(): void {
    this.#connection.close();
  }
}

export function whileLocked(file: string, work: () => void): void {
  const lock = new FileLock(file);
  lock.acquire();
  try {
    work();
  } finally {
    lock.release();
    lock.close();
  }
}

export function isLocked(file: string): boolean {
  let probe: Connection | undefined;
  try {
    probe = connect(file, 0, "mode=ro");
    probe.exec("PRAGMA user_version");
    return false;
  } catch (error) {
    if (isBusy(error)) return true;
    if (!existsSync(file)) return false;
    throw storeError(file, error);
  } finally {
    probe?.close();
  }
}
