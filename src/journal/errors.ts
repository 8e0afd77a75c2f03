// What an error of SQLite or the file system means for a journal, in plain words.
import { DocketError, messageOf } from "../base/errors.js";

/** How long a process waits for another one's lock. */
export const BUSY_MS = 30_000;

export function isBusy(error: unknown): boolean {
  return /^SQLITE_(BUSY|LOCKED)/.test((error as NodeJS.ErrnoException).code ?? "");
}

/** Under a quota or a limit on a file's size, SQLite reports only that a write failed. */
export function mayBeFull(error: unknown): boolean {
  return error instanceof DocketError && ["store_full", "store_failed"].includes(error.code);
}

export function cannotUse(file: string, code: string, cause: string): DocketError {
  return new DocketError(code, `Cannot use the journal ${file}: ${cause}.`);
}

export function storeClosed(directory: string): DocketError {
  return new DocketError("store_closed", `The store ${directory} is closed.`);
}

export function readOnly(file: string): DocketError {
  const cause = "it or its folder is read-only, or permission is denied";
  return cannotUse(file, "store_read_only", cause);
}

export function diskFull(file: string): DocketError {
  return cannotUse(file, "store_full", "the disk is full");
}

export function noRoomToUpgrade(file: string, bytes: number): DocketError {
  const cause = `the disk is too full to upgrade this journal of an older Docket. Free ${Math.ceil(bytes / 1e6)} MB on it, such as with "docket prune"`;
  return cannotUse(file, "store_full", cause);
}

export function noRoomToDelete(file: string, bytes: number): DocketError {
  const cause = `the disk is full, and deleting runs safely takes a little room. Free ${Math.ceil(bytes / 1000)} KB on it, and try again`;
  return cannotUse(file, "store_full", cause);
}

export function lockedTooLong(file: string): DocketError {
  const cause = `another program kept it locked for ${BUSY_MS / 1000} seconds`;
  return cannotUse(file, "store_busy", cause);
}

export function damaged(file: string, cause: string): DocketError {
  return new DocketError(
    "store_corrupt",
    `The journal ${file} is corrupt (${cause}). Restore it from a copy, or move it away to start an empty one.`,
  );
}

export function storeError(file: string, error: unknown): DocketError {
  if (error instanceof DocketError) return error;
  const { code = "", rawCode = 0 } = error as { code?: string; rawCode?: number };
  if (/CORRUPT|NOTADB/.test(code)) return damaged(file, messageOf(error));
  if (/FULL|ENOSPC|EDQUOT/.test(code)) return diskFull(file);
  if (/IOERR|EFBIG/.test(code)) {
    return cannotUse(file, "store_failed", "the disk refused a read or write, and may be full");
  }
  // The driver has no names for some of the extended codes of SQLITE_READONLY, which is 8.
  if (/READONLY|CANTOPEN|PERM|EACCES|EROFS/.test(code) || rawCode % 256 === 8) {
    return readOnly(file);
  }
  if (/EEXIST|ENOTDIR/.test(code)) {
    return cannotUse(file, "store_failed", "a file is in its folder's place");
  }
  return isBusy(error) ? lockedTooLong(file) : cannotUse(file, "store_failed", messageOf(error));
}
