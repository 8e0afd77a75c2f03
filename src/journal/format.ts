// The tables of a journal, the version of its format, and the key that it was created with.
import { randomBytes } from "node:crypto";
import { DocketError } from "../base/errors.js";
import { lockOf } from "./checkpoints.js";
import { type Cipher, createCipher, NO_CIPHER } from "./cipher.js";
import { type Database, texts } from "./database.js";
import { cannotUse, damaged } from "./errors.js";
import { APPLICATION, whileLocked } from "./sqlite.js";

/** Raise it with any change that an older Docket would misread. */
export const FORMAT = 2;

/** Runs that are gone from the list, and whose other rows are still to be deleted. */
export const REMOVED = `
  CREATE TABLE IF NOT EXISTS removed (
    run INTEGER PRIMARY KEY,
    id TEXT -- null once those rows are gone
  );`;

/** Columns marked "content" go through the cipher, and those marked "blinded" through its `blind`. */
export const TABLES = `
  CREATE TABLE IF NOT EXISTS runs (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    workflow TEXT NOT NULL,
    started INTEGER NOT NULL,
    tags TEXT,           -- each between two line feeds
    owner TEXT NOT NULL, -- the claim of whoever ran it last
    status TEXT,         -- this and the next two are null from each start until its end
    wake INTEGER,        -- when a waiting run is due
    ending TEXT,         -- content: the questions and the error
    state TEXT,          -- content: the state at its latest end
    file TEXT,           -- content: the workflow's path
    managed INTEGER      -- 1 once a run service has run it, which makes it any service's to recover.
                         -- 0 from the moment that a person cancels it until its next end or start
  );
  -- Serves every mix of filters without reading the rows, which are many times larger.
  CREATE INDEX IF NOT EXISTS runs_listed ON runs (key, status, workflow, started, tags);
  CREATE INDEX IF NOT EXISTS runs_due ON runs (wake) WHERE wake IS NOT NULL;
  CREATE INDEX IF NOT EXISTS runs_managed_due ON runs (wake) WHERE wake IS NOT NULL AND managed;
  CREATE INDEX IF NOT EXISTS runs_unended ON runs (key) WHERE status IS NULL AND managed;

  -- A row is one commit. Row 0 holds the run's header, and each later one a list of events.
  CREATE TABLE IF NOT EXISTS batches (
    run INTEGER NOT NULL,
    number INTEGER NOT NULL,
    time INTEGER NOT NULL,
    usage TEXT NOT NULL,       -- the run's so far; counts of 0 may be left out
    checksum INTEGER NOT NULL, -- of the body as stored
    body TEXT NOT NULL,        -- content
    sequence INTEGER,          -- of the run's last event so far; null for a run of format 1
    PRIMARY KEY (run, number)
  );

  -- Large values, shared by every run that uses them. The hash is blinded, and the body content.
  CREATE TABLE IF NOT EXISTS pieces (hash TEXT PRIMARY KEY, body TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS uses (run INTEGER, hash TEXT, PRIMARY KEY (run, hash)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS uses_by_hash ON uses (hash);

  -- The questions that are open now.
  CREATE TABLE IF NOT EXISTS questions (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL,
    workflow TEXT NOT NULL,
    address TEXT NOT NULL, -- blinded
    body TEXT NOT NULL,    -- content
    UNIQUE (run, address)
  );
  CREATE INDEX IF NOT EXISTS questions_by_workflow ON questions (workflow);

  -- Answers, retries and terminations that are stored, and that their run has yet to take up.
  CREATE TABLE IF NOT EXISTS mailbox (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL,
    address TEXT NOT NULL, -- blinded
    body TEXT NOT NULL,    -- content
    UNIQUE (run, address)
  );

  -- People's labels for judges' answers, one for each question of a call.
  CREATE TABLE IF NOT EXISTS corrections (
    key INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    question TEXT NOT NULL, -- blinded: the call's address and the question's id
    body TEXT NOT NULL,     -- content
    UNIQUE (run, question)
  );

  -- Files, whose bytes are in a folder beside the journal, and the runs that hold them.
  CREATE TABLE IF NOT EXISTS files (
    hash TEXT PRIMARY KEY, -- blinded
    expires INTEGER        -- set while it waits for a run to take it
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS files_expiring ON files (expires) WHERE expires IS NOT NULL;
  CREATE TABLE IF NOT EXISTS holds (run INTEGER, hash TEXT, PRIMARY KEY (run, hash)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS holds_by_hash ON holds (hash);

  ${REMOVED}

  -- One row if the journal is encrypted. The proof tells its key from any other.
  CREATE TABLE IF NOT EXISTS encryption (salt TEXT NOT NULL, proof TEXT NOT NULL);

  PRAGMA application_id = ${APPLICATION};
  PRAGMA user_version = ${FORMAT};
`;

const PROVEN = "The key of a Docket journal.";

/** 0 if the file is new. Throws unless it is that, or a journal that this version understands. */
export function formatOf(database: Database): number {
  const [{ application, format, tables }] = database.all(
    `SELECT application_id AS application, user_version AS format,
       (SELECT count(*) FROM sqlite_master) AS tables
     FROM pragma_application_id, pragma_user_version`,
  ) as [{ application: number; format: number; tables: number }];
  if (tables === 0 && format === 0) return 0;
  if (application !== APPLICATION || format < 1) {
    throw damaged(database.file, "it is not Docket's database");
  }
  if (format <= FORMAT) return format;
  throw new DocketError(
    "store_too_new",
    `The journal ${database.file} has format version ${format}, which is newer than the version ${FORMAT} that this Docket reads. Upgrade Docket.`,
  );
}

/** Does nothing if another process has just done it. */
export function createTables(database: Database, key: Uint8Array | undefined): void {
  // When several processes switch a new file to WAL at once, SQLite fails some without waiting.
  whileLocked(lockOf(database.file), () =>
    // Rows of a few kilobytes would leave much of each larger page empty.
    database.exec(
      "PRAGMA page_size = 2048; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL",
    ),
  );
  database.transaction(() => {
    if (formatOf(database) !== 0) return;
    database.exec(TABLES);
    if (!key) return;
    const salt = randomBytes(16).toString("hex");
    const proof = createCipher(key, salt).blind(PROVEN);
    database.run("INSERT INTO encryption VALUES (?, ?)", salt, proof);
  });
}

/** Throws unless `key` is the one that the journal was created with, or it has none and none is given. */
export function cipherOf(database: Database, format: number, key: Uint8Array | undefined): Cipher {
  const sql = `SELECT ${texts("salt", "proof")} FROM encryption`;
  const [stored] = format > 1 ? database.all<{ salt: string; proof: string }>(sql) : [];
  function refuse(code: string, cause: string): never {
    throw cannotUse(database.file, code, cause);
  }

  if (!stored) {
    if (!key) return NO_CIPHER;
    refuse(
      "store_not_encrypted",
      "a key was given, but it was created without one and cannot be encrypted later. Leave out the key (DOCKET_ENCRYPTION_KEY), or use a new folder",
    );
  }
  if (!key) {
    refuse("store_key_missing", "it is encrypted. Give its key in DOCKET_ENCRYPTION_KEY");
  }
  const cipher = createCipher(key, stored.salt);
  if (cipher.blind(PROVEN) === stored.proof) return cipher;
  return refuse(
    "store_key_wrong",
    "it is encrypted with another key than the one given. Check DOCKET_ENCRYPTION_KEY",
  );
}
