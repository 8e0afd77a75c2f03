// The SQLite file behind a store: its tables, its format version, and its errors in plain words.
import { createRequire } from "node:module";
import type Libsql from "libsql";
import { DocketError, messageOf } from "../base/errors.js";
import { mapValues } from "../base/json.js";

/** Raise it with any change that an older Docket would misread. */
const FORMAT = 1;
/** "DCKT", which tells a journal from any other SQLite file. */
const APPLICATION = 0x44434b54;
const BUSY_MS = 30_000;

const TABLES = `
  CREATE TABLE runs (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    workflow TEXT NOT NULL,
    file TEXT,
    started INTEGER NOT NULL,
    claim TEXT,  -- the lock file of whoever ran it last
    ending TEXT, -- status, questions and error; null from each start until its end
    state TEXT   -- the state at its latest end
  );
  -- A row is one commit. Row 0 holds the run's header, and each later one a list of events.
  CREATE TABLE batches (
    run INTEGER NOT NULL,
    number INTEGER NOT NULL,
    time INTEGER NOT NULL,
    usage TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, number)
  );
  -- Large values, shared by every run that uses them.
  CREATE TABLE pieces (hash TEXT PRIMARY KEY, body TEXT NOT NULL);
  CREATE TABLE uses (run INTEGER, hash TEXT, PRIMARY KEY (run, hash)) WITHOUT ROWID;
  PRAGMA application_id = ${APPLICATION};
  PRAGMA user_version = ${FORMAT};
`;

/** Never a boolean: binding one aborts the process. */
type Parameter = string | number | null;

/** The native module is loaded here, so that a program which keeps no journal never pays for it. */
export function connect(file: string, timeout: number): Libsql.Database {
  const Connection: typeof Libsql = createRequire(import.meta.url)("libsql");
  return new Connection(file, { timeout });
}

/** Selects text columns by way of bytes, as the driver aborts the process on text that is not UTF-8. */
export function texts(...columns: string[]): string {
  return columns.map((column) => `CAST(${column} AS BLOB) AS ${column}`).join();
}

export function isBusy(error: unknown): boolean {
  return /^SQLITE_(BUSY|LOCKED)/.test((error as NodeJS.ErrnoException).code ?? "");
}

export function damaged(file: string, cause: string): DocketError {
  return new DocketError(
    "store_corrupt",
    `The journal ${file} is corrupt (${cause}). Restore it from a copy, or move it away to start an empty one.`,
  );
}

/** Says what an error from SQLite or the file system means for the journal in `file`. */
export function storeError(file: string, error: unknown): DocketError {
  if (error instanceof DocketError) return error;
  const { code = "", rawCode = 0 } = error as { code?: string; rawCode?: number };
  const cannot = (kind: string, cause: string): DocketError =>
    new DocketError(kind, `Cannot use the journal ${file}: ${cause}.`);
  if (/CORRUPT|NOTADB/.test(code)) return damaged(file, messageOf(error));
  if (/FULL|ENOSPC|EDQUOT/.test(code)) return cannot("store_full", "the disk is full");
  if (/IOERR/.test(code)) {
    return cannot("store_failed", "the disk refused a read or write, and may be full");
  }
  // The driver has no names for some of the extended codes of SQLITE_READONLY, which is 8.
  if (/READONLY|CANTOPEN|PERM|EACCES|EROFS/.test(code) || rawCode % 256 === 8) {
    return cannot("store_read_only", "it or its folder is read-only, or permission is denied");
  }
  if (/EEXIST|ENOTDIR/.test(code)) return cannot("store_failed", "a file is in its folder's place");
  if (isBusy(error)) {
    return cannot("store_busy", `another program kept it locked for ${BUSY_MS / 1000} seconds`);
  }
  return cannot("store_failed", messageOf(error));
}

export class Database {
  readonly #connection: Libsql.Database;
  readonly #statements = new Map<string, Libsql.Statement>();

  constructor(readonly file: string) {
    this.#connection = this.#guard(() => connect(file, BUSY_MS));
    try {
      // A short log is soon overwritten in place, which syncs faster than a file that grows.
      this.exec("PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 200");
      if (this.#isEmpty()) this.#createTables();
    } catch (error) {
      this.#connection.close();
      throw error;
    }
  }

  exec(sql: string): void {
    this.#guard(() => this.#connection.exec(sql));
  }

  run(sql: string, ...parameters: Parameter[]): void {
    this.#guard(() => this.#prepare(sql).run(parameters));
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    const rows = this.#guard(() => this.#prepare(sql).all(parameters) as Record<string, unknown>[]);
    return rows.map((row) =>
      mapValues(row, (cell) =>
        typeof cell === "object" && cell ? Buffer.from(cell as ArrayBuffer).toString() : cell,
      ),
    ) as Row[];
  }

  /** Takes the write lock first, so that what `work` reads still holds when it writes. */
  transaction<T>(work: () => T): T {
    this.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.exec("COMMIT");
      return result;
    } catch (error) {
      // SQLite has already rolled back after some errors, such as a full disk.
      if (this.#connection.inTransaction) this.exec("ROLLBACK");
      throw storeError(this.file, error);
    }
  }

  close(): void {
    try {
      this.#connection.exec("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)");
    } catch {
      // Folding the log into the main file only saves space: the next reader finds it either way.
    }
    this.#statements.clear();
    this.#connection.close();
  }

  /** Throws unless the file is new, or a journal that this version understands. */
  #isEmpty(): boolean {
    const [found] = this.all<{ application: number; format: number; tables: number }>(
      `SELECT application_id AS application, user_version AS format,
         (SELECT count(*) FROM sqlite_master) AS tables
       FROM pragma_application_id, pragma_user_version`,
    );
    if (!found || (found.tables === 0 && found.format === 0)) return true;
    if (found.application !== APPLICATION) throw damaged(this.file, "it is not Docket's database");
    if (found.format > FORMAT) {
      throw new DocketError(
        "store_too_new",
        `The journal ${this.file} has format version ${found.format}, which is newer than the version ${FORMAT} that this Docket reads. Upgrade Docket.`,
      );
    }
    return false;
  }

  #createTables(): void {
    // When several processes switch a new file to WAL at once, SQLite fails some without waiting.
    for (const deadline = Date.now() + BUSY_MS; ; ) {
      try {
        // Rows of a few kilobytes would leave much of each larger page empty.
        this.#connection.exec(
          "PRAGMA page_size = 2048; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL",
        );
        break;
      } catch (error) {
        if (!isBusy(error) || Date.now() > deadline) throw storeError(this.file, error);
      }
    }
    this.transaction(() => {
      if (this.#isEmpty()) this.exec(TABLES);
    });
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
    try {
      return work();
    } catch (error) {
      throw storeError(this.file, error);
    }
  }
}
