// Opening a journal's file: to write, which creates or upgrades it, or to read, which changes nothing.
import { accessSync, constants, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Claims } from "./claims.js";
import { Database } from "./database.js";
import { logBytes } from "./disk-space.js";
import { mayBeFull, readOnly, storeError } from "./errors.js";
import { cipherOf, createTables, FORMAT, formatOf } from "./format.js";
import { prepareToDelete, upgradeFormat1, viewFormat1 } from "./format-1.js";
import { MailDelivery } from "./mailbox.js";
import { createPrivately } from "./sqlite.js";

export interface Opened {
  database: Database;
  /** Absent if the connection is only for reading. */
  delivery?: MailDelivery;
  /** False once the file has changed in a way that this connection would miss. */
  isCurrent(): boolean;
}

// `fullfsync` is for macOS, where a plain sync stops at the drive's cache. For the automatic
// checkpoints, see `Checkpoints`.
const SETTINGS = `
  PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON;
  PRAGMA wal_autocheckpoint = 0; PRAGMA secure_delete = ON`;

/** SQLite also writes beside the file, so its folder counts too. */
function canWrite(file: string): boolean {
  try {
    for (const path of [file, dirname(file)]) accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** A connection goes on serving a file that has been deleted, and perhaps made anew. */
function whileSameFile(file: string): () => boolean {
  const inode = (): number | undefined => statSync(file, { throwIfNoEntry: false })?.ino;
  const opened = inode();
  return () => inode() === opened;
}

function createFolder(directory: string): void {
  if (existsSync(directory) && statSync(directory).isDirectory()) return;
  mkdirSync(dirname(directory), { recursive: true });
  // Prompts and replies do not belong in version control.
  if (mkdirSync(directory, { recursive: true, mode: 0o700 })) {
    writeFileSync(join(directory, ".gitignore"), "*\n");
  }
}

function setUp<T>(database: Database, work: (database: Database) => T): T {
  try {
    return work(database);
  } catch (error) {
    database.close();
    throw storeError(database.file, error);
  }
}

export function openToWrite(file: string, key: Uint8Array | undefined, claims: Claims): Opened {
  try {
    createFolder(dirname(file));
    createPrivately(file);
  } catch (error) {
    throw storeError(file, error);
  }
  if (!canWrite(file)) throw readOnly(file);
  return setUp(new Database(file), (database) => {
    database.exec(SETTINGS);
    if (formatOf(database) === 0) createTables(database, key);
    const format = formatOf(database);
    database.cipher = cipherOf(database, format, key);
    if (format === 1) upgradeFormat1(database, claims);
    return { database, delivery: new MailDelivery(database), isCurrent: whileSameFile(file) };
  });
}

/** For a journal of format 1, which stays one. */
export function openToDelete(file: string, claims: Claims): Database {
  if (!canWrite(file)) throw readOnly(file);
  return setUp(new Database(file), (database) => {
    database.exec(SETTINGS);
    prepareToDelete(database, claims);
    return database;
  });
}

/** Undefined if there is no journal yet. */
export function openToRead(file: string, key: Uint8Array | undefined): Opened | undefined {
  try {
    // The driver does not say why it cannot open a file.
    accessSync(file, constants.R_OK);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw storeError(file, error);
  }
  // SQLite would try to create the log and its index, which connections share.
  const hasLog = existsSync(`${file}-wal`) && existsSync(`${file}-shm`);
  const mayCreate = canWrite(file);
  if (!hasLog && !mayCreate) return openSnapshot(file, key);
  try {
    return setUp(new Database(file), (database) =>
      prepareToRead(database, key, whileSameFile(file)),
    );
  } catch (error) {
    if (mayBeFull(error) && logBytes(file) === 0) return openSnapshot(file, key);
    throw error;
  }
}

/** For a journal that no process has open. It takes no locks, so it holds until the files change. */
function openSnapshot(file: string, key: Uint8Array | undefined): Opened | undefined {
  const stamp = (): string =>
    [file, `${file}-wal`].map((it) => statSync(it, { throwIfNoEntry: false })?.mtimeMs).join();
  const opened = stamp();
  // An immutable file's log is ignored. A connection that is alone can index the log in memory.
  const noLocks = process.platform === "win32" ? "win32-none" : "unix-none";
  const options = logBytes(file) > 0 ? `mode=ro&vfs=${noLocks}` : "mode=ro&immutable=1";
  return setUp(new Database(file, options), (database) => {
    database.exec("PRAGMA locking_mode = EXCLUSIVE");
    return prepareToRead(database, key, () => stamp() === opened);
  });
}

function prepareToRead(
  database: Database,
  key: Uint8Array | undefined,
  isUnchanged: () => boolean,
): Opened | undefined {
  const schema = database.value("PRAGMA schema_version");
  const format = formatOf(database);
  if (format === 0) {
    database.close();
    return undefined;
  }
  database.cipher = cipherOf(database, format, key);
  if (format === 1) viewFormat1(database);
  const isCurrent = (): boolean =>
    isUnchanged() && (format === FORMAT || database.value("PRAGMA schema_version") === schema);
  return { database, isCurrent };
}
