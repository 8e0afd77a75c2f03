// Copying the write-ahead log into the main file, without SQLite's "WAL-reset bug". Before 3.51.3, a
// checkpoint that starts with nothing to copy can lose commits, if another connection restarts the
// log at that moment. A log restarts only once all of it is copied. So whoever checkpoints takes a
// lock, and first commits something under it, which nobody else can copy. Other commits need no lock.
import { logBytes } from "./disk-space.js";
import { BUSY_MS } from "./errors.js";
import { APPLICATION, type Connection, FileLock } from "./sqlite.js";

/** A short log is soon overwritten in place, which syncs faster than a file that grows. */
const LOG_PAGES = 200;

export const lockOf = (file: string): string => `${file}-lock`;

/** For a connection whose `wal_autocheckpoint` is 0. */
export class Checkpoints {
  readonly #lock: FileLock;

  constructor(
    private readonly connection: Connection,
    private readonly file: string,
  ) {
    this.#lock = new FileLock(lockOf(file), 0);
  }

  /**
   * Commits, and has SQLite copy the log if it is long and this commit has added to it. False, with
   * nothing done, if another connection has the lock.
   */
  tryCommit(): boolean {
    if (!this.#lock.tryAcquire()) return false;
    try {
      this.connection.exec(`PRAGMA wal_autocheckpoint = ${LOG_PAGES}; COMMIT`);
      return true;
    } finally {
      this.connection.exec("PRAGMA wal_autocheckpoint = 0");
      this.#lock.release();
    }
  }

  /** Copies the whole log and empties it. False if another connection is in the way. */
  emptyLog(): boolean {
    const { connection } = this;
    if (logBytes(this.file) === 0) return true;
    if (!this.#lock.tryAcquire()) return false;
    try {
      // This changes nothing, but commits a page.
      connection.exec(`PRAGMA application_id = ${APPLICATION}`);
      connection.exec("PRAGMA busy_timeout = 0");
      const [outcome] = connection.prepare("PRAGMA wal_checkpoint(TRUNCATE)").all();
      return (outcome as { busy: number }).busy === 0;
    } finally {
      connection.exec(`PRAGMA busy_timeout = ${BUSY_MS}`);
      this.#lock.release();
    }
  }

  close(): void {
    this.#lock.close();
  }
}
