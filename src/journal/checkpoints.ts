// Copying the write-ahead log into the main file, without SQLite's "WAL-reset bug". Before 3.51.3, a
// checkpoint that starts with nothing to copy can lose commits, if another connection restarts the
// log at that moment. A log restarts only once all of it is copied. So whoever checkpoints takes a
// lock, and first commits something under it, which nobody else can copy. Other commits need no lock,
// nor does SQLite's checkpoint on closing, which it makes only when no other connection is left.
import { realpathSync } from "node:fs";
import { logBytes } from "./disk-space.js";
import { BUSY_MS, isBusy } from "./errors.js";
import { APPLICATION, type Connection, FileLock } from "./sqlite.js";

/** A short log is soon overwritten in place, which syncs faster than a file that grows. */
const LOG_PAGES = 200;
/** Commits that land during each checkpoint keep a log from restarting, so a longer one is emptied. */
const LONGEST_LOG_BYTES = 4_000_000;

/** As with the log, its place is beside the real file, if the journal is a link. */
export const lockOf = (file: string): string => `${realpathSync(file)}-lock`;

/** For a connection whose `wal_autocheckpoint` is 0. */
export class Checkpoints {
  readonly #lock: FileLock;
  readonly #realFile: string;

  constructor(
    private readonly connection: Connection,
    file: string,
  ) {
    this.#realFile = realpathSync(file);
    this.#lock = new FileLock(lockOf(file), 0);
  }

  /**
   * Commits, and has SQLite copy the log if it is long and this commit has added to it. A very long
   * one is emptied too. False, with nothing done, if another connection has the lock.
   */
  tryCommit(): boolean {
    if (!this.#lock.tryAcquire()) return false;
    try {
      this.connection.exec(`PRAGMA wal_autocheckpoint = ${LOG_PAGES}; COMMIT`);
    } finally {
      this.connection.exec("PRAGMA wal_autocheckpoint = 0");
      this.#lock.release();
    }
    this.tidy(LONGEST_LOG_BYTES);
    return true;
  }

  /** Empties a log of more than `bytes`, if it can. That only saves space, so it never throws. */
  tidy(bytes = 0): void {
    try {
      if (logBytes(this.#realFile) > bytes) this.emptyLog();
    } catch {
      // The next connection finds the log either way.
    }
  }

  /** Copies the whole log and empties it. False, at once, if another connection is in the way. */
  emptyLog(): boolean {
    const { connection } = this;
    try {
      connection.exec("PRAGMA busy_timeout = 0; BEGIN IMMEDIATE");
      return this.#tryCommitAndTruncate();
    } catch (error) {
      if (isBusy(error)) return false;
      throw error;
    } finally {
      if (connection.inTransaction) connection.exec("ROLLBACK");
      connection.exec(`PRAGMA busy_timeout = ${BUSY_MS}`);
    }
  }

  #tryCommitAndTruncate(): boolean {
    if (!this.#lock.tryAcquire()) return false;
    try {
      // This changes nothing, but commits a page. With no room for that, no checkpoint is safe.
      this.connection.exec(`PRAGMA application_id = ${APPLICATION}; COMMIT`);
      const [outcome] = this.connection.prepare("PRAGMA wal_checkpoint(TRUNCATE)").all();
      return (outcome as { busy: number }).busy === 0;
    } finally {
      this.#lock.release();
    }
  }

  close(): void {
    this.#lock.close();
  }
}
