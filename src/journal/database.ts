// One connection to a journal's SQLite file.
import { dirname } from "node:path";
import type Libsql from "libsql";
import { hasCode } from "../base/errors.js";
import { mapValues } from "../base/json.js";
import { Checkpoints } from "./checkpoints.js";
import { type Cipher, NO_CIPHER } from "./cipher.js";
import { BUSY_MS, storeClosed, storeError } from "./errors.js";
import { GroupCommit } from "./group-commit.js";
import { type Connection, connect } from "./sqlite.js";

/** Never a boolean: binding one aborts the process. */
export type Parameter = string | number | Uint8Array | null;

/** The lock for a checkpoint would add a tenth to a small commit, so it waits for this much. */
const CHECKPOINT_BYTES = 128 * 1024;

/** Roughly: a statement's texts, a page of a table, and one of an index. */
function bytesWritten(parameters: Parameter[]): number {
  let bytes = 4096;
  for (const value of parameters) if (typeof value === "string") bytes += value.length;
  return bytes;
}

/** Selects text columns by way of bytes, as the driver aborts the process on text that is not UTF-8. */
export function texts(...columns: string[]): string {
  return columns.map((column) => `CAST(${column} AS BLOB) AS ${column}`).join();
}

export class Database {
  /** All content goes through it. Set by whoever opens the journal, once the key is checked. */
  cipher: Cipher = NO_CIPHER;

  readonly #connection: Connection;
  readonly #statements = new Map<string, Libsql.Statement>();
  readonly #group = new GroupCommit((work) => this.transaction(work));
  /** Present from the first transaction on. */
  #checkpoints: Checkpoints | undefined;
  /** Roughly, since the last commit that could checkpoint. Earlier processes may have left any amount. */
  #writtenBytes = Number.POSITIVE_INFINITY;
  #inTransaction = false;
  #closed = false;

  constructor(
    readonly file: string,
    options?: string,
  ) {
    this.#connection = this.#guard(() => connect(file, BUSY_MS, options));
  }

  exec(sql: string): void {
    this.#guard(() => this.#connection.exec(sql));
  }

  /** Within a transaction, or else by way of `runAlone`. Gives the number of rows changed. */
  run(sql: string, ...parameters: Parameter[]): number {
    this.#writtenBytes += bytesWritten(parameters);
    return this.#guard(() => this.#prepare(sql).run(parameters).changes);
  }

  /** As a `transaction` of one `run`, but it mostly does without BEGIN and COMMIT. */
  runAlone(sql: string, ...parameters: Parameter[]): void {
    const isDue = this.#writtenBytes + bytesWritten(parameters) >= CHECKPOINT_BYTES;
    if (isDue || this.#inTransaction) {
      this.transaction(() => this.run(sql, ...parameters));
      return;
    }
    try {
      this.run(sql, ...parameters);
    } catch (error) {
      if (hasCode(error, "store_busy")) this.#abandon(sql, parameters);
      throw error;
    }
  }

  /**
   * A statement that gave up waiting for the write lock stays open. It pins the connection to an old
   * snapshot, and keeps later writes from committing. The driver cannot reset it, but any other
   * failure ends it.
   */
  #abandon(sql: string, parameters: Parameter[]): void {
    this.exec("PRAGMA query_only = ON");
    try {
      this.run(sql, ...parameters);
    } catch {
      // As intended.
    } finally {
      this.exec("PRAGMA query_only = OFF");
    }
  }

  /** Rows in which blobs are text: see `texts`. */
  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.#rows(sql, parameters).map((row) =>
      mapValues(row, (cell) =>
        typeof cell === "object" && cell ? Buffer.from(cell as ArrayBuffer).toString() : cell,
      ),
    ) as Row[];
  }

  /** The first column of the first row. */
  value<Value = number>(sql: string, ...parameters: Parameter[]): Value | undefined {
    return Object.values(this.all<object>(sql, ...parameters)[0] ?? {})[0];
  }

  /** The `data` column of each row, as bytes. */
  blobs(sql: string, ...parameters: Parameter[]): Uint8Array[] {
    return this.#rows(sql, parameters).map((row) => new Uint8Array(row.data as ArrayBuffer));
  }

  /** As `transaction`, a moment later and in one commit with whatever else is ready by then. */
  transactionSoon<T>(work: () => T, onUndone?: (error: unknown) => void): Promise<T> {
    return this.soon(() => this.transaction(work), onUndone);
  }

  /** As `transactionSoon`, for work that makes one `transaction` or `runAlone` itself. */
  soon<T>(work: () => T, onUndone?: (error: unknown) => void): Promise<T> {
    return this.#group.add(work, onUndone);
  }

  /** Does now what was to be done soon. Never within a transaction. */
  catchUp(): void {
    this.#group.finish();
  }

  /** Takes the write lock first, so that what `work` reads still holds when it writes. It nests. */
  transaction<T>(work: () => T): T {
    if (this.#inTransaction) return this.#nested(work);
    return this.#guard(() => {
      const checkpoints = this.#openCheckpoints();
      this.exec("BEGIN IMMEDIATE");
      this.#inTransaction = true;
      try {
        const result = work();
        this.#commit(checkpoints);
        return result;
      } catch (error) {
        // SQLite has already rolled back after some errors, such as a full disk.
        if (this.#connection.inTransaction) this.exec("ROLLBACK");
        throw error;
      } finally {
        this.#inTransaction = false;
      }
    });
  }

  #commit(checkpoints: Checkpoints): void {
    const isDue = this.#writtenBytes >= CHECKPOINT_BYTES;
    const isCommitted = isDue && checkpoints.tryCommit();
    if (isCommitted) this.#writtenBytes = 0;
    else this.exec("COMMIT");
  }

  #openCheckpoints(): Checkpoints {
    this.#checkpoints ??= new Checkpoints(this.#connection, this.file);
    return this.#checkpoints;
  }

  /** For statements that may write any amount, however short they are. */
  largeTransaction<T>(work: () => T): T {
    this.#writtenBytes = Number.POSITIVE_INFINITY;
    return this.transaction(work);
  }

  #nested<T>(work: () => T): T {
    return this.#guard(() => {
      // Once SQLite has rolled the outer one back, a savepoint would commit by itself.
      if (!this.#connection.inTransaction) throw new Error("an earlier write failed");
      this.#prepare("SAVEPOINT nested").run([]);
      try {
        const result = work();
        this.#prepare("RELEASE nested").run([]);
        return result;
      } catch (error) {
        if (this.#connection.inTransaction) this.exec("ROLLBACK TO nested; RELEASE nested");
        throw error;
      }
    });
  }

  /** Moves the write-ahead log into the main file and empties it. False if somebody is in the way. */
  emptyLog(): boolean {
    return this.#guard(() => this.#openCheckpoints().emptyLog());
  }

  close(): void {
    this.catchUp();
    this.#checkpoints?.tidy();
    this.#checkpoints?.close();
    this.#statements.clear();
    this.#connection.close();
    this.#closed = true;
  }

  #rows(sql: string, parameters: Parameter[]): Record<string, unknown>[] {
    return this.#guard(() => this.#prepare(sql).all(parameters) as Record<string, unknown>[]);
  }

  #prepare(sql: string): Libsql.Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#connection.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  #guard<T>(work: () => T): T {
    if (this.#closed) throw storeClosed(dirname(this.file));
    try {
      return work();
    } catch (error) {
      throw storeError(this.file, error);
    }
  }
}
