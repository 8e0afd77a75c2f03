// Connections to SQLite, and locks between processes, which Node lacks and SQLite can take.
import { existsSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type Libsql from "libsql";
import { BUSY_MS, isBusy, storeError } from "./errors.js";

export type Connection = Libsql.Database;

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

  constructor(file: string) {
    createPrivately(file);
    this.#connection = connect(file, BUSY_MS);
    this.#connection.exec("PRAGMA journal_mode = MEMORY");
  }

  acquire(): void {
    this.#connection.exec("BEGIN EXCLUSIVE");
  }

  release(): void {
    this.#connection.exec("ROLLBACK");
  }

  close(): void {
    this.#connection.close();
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
