// Deleting runs in small transactions, so that live runs can write in between and a full disk needs
// room for only one. A run leaves the list at once, and its rows follow: whatever a kill leaves of
// them goes with the next removal.
import { type Database, texts } from "./database.js";
import { hasRoom } from "./disk-space.js";
import { BUSY_MS, lockedTooLong, mayBeFull } from "./errors.js";
import { Files } from "./files.js";
import { PiecesInUse } from "./format-1.js";
import { scrubPages } from "./scrub.js";
import type { Steps } from "./steps.js";

/** A step of size 1 deletes a row or writes a few pages. */
const LARGEST_STEP = 64;
const BYTES_PER_SIZE = 16_384;
const PAGES_PER_SIZE = 8;
const RETRY_MS = 20;
/** With less room than this, the log is emptied before each step, unless somebody is in the way. */
const TIGHT_BYTES = 4_000_000;

export function needsPurge(database: Database): boolean {
  const sql = "SELECT 1 FROM removed UNION ALL SELECT 1 FROM files WHERE expires < ? LIMIT 1";
  return database.all(sql, Date.now()).length > 0;
}

export function unlistedIds(database: Database): string[] {
  const sql = `SELECT ${texts("id")} FROM removed WHERE id IS NOT NULL`;
  return database.all<{ id: string }>(sql).map(({ id }) => id);
}

export class Removal {
  readonly #files: Files;
  readonly #piecesInUse: PiecesInUse;
  #size = LARGEST_STEP;

  constructor(private readonly database: Database) {
    this.#files = new Files(database);
    this.#piecesInUse = new PiecesInUse(database);
  }

  /**
   * `keyOf` is called within a transaction. It gives the key of the run, or undefined to spare it.
   * The result is the ids of the runs that were deleted.
   */
  *unlist(runIds: string[], keyOf: (runId: string) => number | undefined): Steps<string[]> {
    const removed: string[] = [];
    for (let done = 0; done < runIds.length; ) {
      const tried = yield* this.#step((size) =>
        runIds.slice(done, done + size).map((id) => ({ id, isGone: this.#unlist(keyOf(id)) })),
      );
      done += tried.length;
      for (const { id, isGone } of tried) if (isGone) removed.push(id);
    }
    return removed;
  }

  /** Leaves nothing of the unlisted runs in any file. */
  *purge(): Steps {
    const { database } = this;
    while (yield* this.#step((size) => !this.#isFormat1() && this.#files.expire(size)));
    if (database.value("SELECT count(*) FROM removed") === 0) return;
    // The list of removed runs stays until the end, so that a kill cannot skip the scrubbing.
    const runs = database.all<{ run: number }>("SELECT run FROM removed ORDER BY run");
    // The newest first, as their pages are at the end of the file and need not be filled.
    for (let left = runs.length; left > 0; ) {
      left = yield* this.#step((size) => this.#deleteSome(runs, left, size));
      while (this.#freePages() > 0) yield* this.#step((size) => this.#shrink(size));
    }
    for (let page: number | undefined = 1; page !== undefined; ) {
      const first: number = page;
      page = yield* this.#step((size) => scrubPages(database, first, size * PAGES_PER_SIZE));
    }
    yield* this.#emptyLog();
    for (let done = 0; done < runs.length; ) {
      done += yield* this.#step((size) => {
        const some = runs.slice(done, done + size * PAGES_PER_SIZE);
        for (const { run } of some) database.run("DELETE FROM removed WHERE run = ?", run);
        return some.length;
      });
    }
  }

  #unlist(key: number | undefined): boolean {
    if (key === undefined) return false;
    this.database.run("INSERT INTO removed SELECT key, id FROM runs WHERE key = ?", key);
    this.database.run("DELETE FROM runs WHERE key = ?", key);
    return true;
  }

  /** Works on the first `count` runs from the last, and gives how many still have rows. */
  #deleteSome(runs: { run: number }[], count: number, size: number): number {
    let left = count;
    for (
      let turn = 0;
      turn < size && left > 0 && this.#freePages() < size * PAGES_PER_SIZE;
      turn++
    ) {
      const { run } = runs[left - 1] as { run: number };
      if (this.#deleteRows(run, size)) continue;
      this.database.run("UPDATE removed SET id = NULL WHERE run = ?", run);
      left--;
    }
    this.#shrink(size);
    return left;
  }

  /** Gives whether the run may have more. */
  #deleteRows(run: number, size: number): boolean {
    const { database } = this;
    const limit = Math.ceil(size / 8);
    const bytes = size * BYTES_PER_SIZE;
    const isFormat1 = this.#isFormat1();
    if (!isFormat1 && this.#deleteExtras(run, limit)) return true;

    const batches = database.all<{ number: number; bytes: number }>(
      "SELECT number, octet_length(body) AS bytes FROM batches WHERE run = ? ORDER BY number DESC LIMIT ?",
      run,
      limit,
    );
    const oldest = within(batches, bytes).at(-1);
    if (oldest)
      database.run("DELETE FROM batches WHERE run = ? AND number >= ?", run, oldest.number);
    if (oldest && oldest.number > 0) return true;

    const uses = database.all<{ hash: string; bytes: number }>(
      `SELECT ${texts("hash")}, octet_length(body) AS bytes FROM uses LEFT JOIN pieces USING (hash)
       WHERE run = ? LIMIT ?`,
      run,
      limit,
    );
    for (const { hash } of within(uses, bytes)) {
      database.run("DELETE FROM uses WHERE run = ? AND hash = ?", run, hash);
      const isUsed = isFormat1
        ? this.#piecesInUse.has(hash)
        : database.value("SELECT 1 FROM uses WHERE hash = ? LIMIT 1", hash);
      if (!isUsed) database.run("DELETE FROM pieces WHERE hash = ?", hash);
    }
    return uses.length > 0;
  }

  /** What format 1 has no tables for. Gives whether the run may have more. */
  #deleteExtras(run: number, limit: number): boolean {
    const { database } = this;
    database.run("DELETE FROM mailbox WHERE run = ?", run);
    for (const table of ["questions", "corrections"]) {
      const sql = `DELETE FROM ${table} WHERE key IN (SELECT key FROM ${table} WHERE run = ? LIMIT ?)`;
      if (database.run(sql, run, limit) === limit) return true;
    }
    return this.#files.release(run, limit) === limit;
  }

  /** Asked within each transaction, as another process may upgrade the journal between two. */
  #isFormat1(): boolean {
    return this.database.value("PRAGMA user_version") === 1;
  }

  /** Fills free pages with those at the end of the file. It slows down as the free ones pile up. */
  #shrink(size: number): void {
    this.database.all(`PRAGMA incremental_vacuum(${size * PAGES_PER_SIZE})`);
  }

  /** Those that shrinking can give back. */
  #freePages(): number {
    if (this.database.value("PRAGMA auto_vacuum") === 0) return 0;
    return this.database.value("PRAGMA freelist_count") as number;
  }

  /** The log still has the pages as they were before. */
  *#emptyLog(): Steps {
    for (const deadline = Date.now() + BUSY_MS; !this.database.emptyLog(); yield RETRY_MS) {
      if (Date.now() > deadline) throw lockedTooLong(this.database.file);
    }
  }

  /** One transaction, which is tried again smaller if the disk is full. */
  *#step<T>(work: (size: number) => T): Steps<T> {
    for (;;) {
      const started = performance.now();
      try {
        if (!hasRoom(this.database.file, TIGHT_BYTES)) this.database.emptyLog();
        const result = this.#transaction(work);
        // Those who wait for the lock only poll, so it must be free for a good share of the time.
        yield performance.now() - started;
        return result;
      } catch (error) {
        if (!mayBeFull(error) || this.#size === 1) throw error;
        this.#size = Math.ceil(this.#size / 4);
        yield* this.#emptyLog();
      }
    }
  }

  #transaction<T>(work: (size: number) => T): T {
    // Zeroing a large value takes its size in the log, and shrinking overwrites it anyway.
    if (this.#size < LARGEST_STEP) this.database.exec("PRAGMA secure_delete = FAST");
    try {
      return this.database.largeTransaction(() => work(this.#size));
    } finally {
      this.database.exec("PRAGMA secure_delete = ON");
    }
  }
}

/** The first rows that fit in `bytes`, and at least one. */
function within<Row extends { bytes: number }>(rows: Row[], bytes: number): Row[] {
  let total = 0;
  return rows.filter((row, index) => {
    total += row.bytes;
    return index === 0 || total <= bytes;
  });
}
