// A journal of format 1: reading it and deleting runs as it is, and upgrading it. Its batches and
// pieces hold what those of format 2 do, so only the table of runs is rewritten.
import { chmodSync } from "node:fs";
import { quote } from "../base/wording.js";
import { type Claims, processOf } from "./claims.js";
import { type Database, texts } from "./database.js";
import { hasRoom, logBytes } from "./disk-space.js";
import { cannotUse, noRoomToUpgrade } from "./errors.js";
import { formatOf, REMOVED, TABLES } from "./format.js";

/** Format 1 kept an ending as plain JSON. An encoded text that starts with the mark has it twice. */
const ENCODED_ENDING = `
  replace(replace(ending, char(34, 127), char(34, 127, 127)),
    char(92, 34, 127, 127), char(92, 34, 127))`;

/** The rows of format 2's `runs`. A run whose ending is damaged counts as interrupted. */
const runsIn = (table: string): string => `
  SELECT key, id, workflow, started, NULL AS tags, claim AS owner,
    iif(json_valid(ending), ending ->> 'status', NULL) AS status, NULL AS wake,
    iif(json_valid(ending), ${ENCODED_ENDING}, NULL) AS ending, state, file, NULL AS managed
  FROM ${table}`;

/** The rows of `questions`, from those of `runs`. */
const QUESTIONS = `
  SELECT row_number() OVER (ORDER BY runs.key, question.key) AS key, runs.key AS run, workflow,
    question.value ->> 'address' AS address, question.value AS body
  FROM runs, json_each(ending, '$.questions') AS question`;

/** Makes this connection see the tables of format 2. The file does not change. */
export function viewFormat1(database: Database): void {
  database.exec(`
    CREATE TEMP VIEW runs AS ${runsIn("main.runs")};
    CREATE TEMP VIEW questions AS ${QUESTIONS};
    CREATE TEMP VIEW batches AS SELECT *, NULL AS sequence FROM main.batches;
    CREATE TEMP VIEW mailbox AS SELECT NULL AS key, NULL AS run, NULL AS address, NULL AS body WHERE 0;
    CREATE TEMP VIEW corrections AS SELECT NULL AS key, NULL AS run, NULL AS body WHERE 0;
    CREATE TEMP VIEW files AS SELECT NULL AS hash, NULL AS expires WHERE 0;
    CREATE TEMP VIEW holds AS SELECT NULL AS run, NULL AS hash WHERE 0`);
  if (!database.value("SELECT 1 FROM sqlite_master WHERE name = 'removed'"))
    database.exec("CREATE TEMP VIEW removed AS SELECT NULL AS run, NULL AS id WHERE 0");
}

/**
 * Deleting runs does without the upgrade, for which a full disk has no room. It adds one table,
 * which the older release ignores and the upgrade keeps.
 */
export function prepareToDelete(database: Database, claims: Claims): void {
  database.transaction(() => {
    if (formatOf(database) === 1) checkNoneRuns(database, claims);
  });
  // First, as a log that the disk kept out of the main file may need all the room there is.
  database.emptyLog();
  database.transaction(() => database.exec(REMOVED));
  makePrivate(database.file);
}

/** Stands in for the index on `uses`, which format 1 lacks. For use within a transaction. */
export class PiecesInUse {
  #hashes = new Set<string>();
  #version: number | undefined;

  constructor(private readonly database: Database) {}

  /** Whether a run that is still listed uses the piece. */
  has(hash: string): boolean {
    // It changes with each commit of another connection.
    const version = this.database.value("PRAGMA data_version");
    if (version !== this.#version) {
      const sql = `SELECT DISTINCT ${texts("hash")} FROM uses WHERE run NOT IN (SELECT run FROM removed)`;
      this.#hashes = new Set(this.database.all<{ hash: string }>(sql).map((row) => row.hash));
      this.#version = version;
    }
    return this.#hashes.has(hash);
  }
}

/**
 * Enough bytes for `upgradeFormat1` and for deleting runs afterwards. The new table of runs and the
 * index on `uses` go to the log and then to the main file, and the old table is zeroed in the log.
 */
function roomToUpgrade(database: Database): number {
  const { runs, uses } = database.all<{ runs: number; uses: number }>(
    `SELECT (SELECT total(200 + ifnull(octet_length(state), 0) + 2 * ifnull(octet_length(ending), 0))
       FROM main.runs) AS runs, (SELECT total(octet_length(hash) + 16) FROM uses) AS uses`,
  )[0] as { runs: number; uses: number };
  // Pages are seldom full, and the tables that start empty need some too.
  return 2 * (3 * runs + 2 * uses) + logBytes(database.file) + 500_000;
}

/**
 * One transaction, so a kill leaves format 1 whole. A process of the older release that has the
 * journal open fails from then on, before any call, as it reads and writes runs only together with
 * the column `claim`. That would cut off a run that it has under way, so there must be none.
 */
export function upgradeFormat1(database: Database, claims: Claims): void {
  database.largeTransaction(() => {
    if (formatOf(database) !== 1) return;
    checkNoneRuns(database, claims);
    // An upgrade that fitted only in the log would stay there, and leave no way to delete runs.
    const room = roomToUpgrade(database);
    if (!hasRoom(database.file, room)) throw noRoomToUpgrade(database.file, room);
    database.exec(`
      ALTER TABLE batches ADD COLUMN sequence INTEGER;
      ALTER TABLE runs RENAME TO old_runs;
      ${TABLES}
      -- No key is given twice: a new run would be purged in the place of a removed one.
      UPDATE sqlite_sequence SET name = 'runs' WHERE name = 'old_runs';
      INSERT INTO runs ${runsIn("old_runs")};
      INSERT INTO questions ${QUESTIONS};
      DROP TABLE old_runs`);
    makePrivate(database.file);
  });
}

function checkNoneRuns(database: Database, claims: Claims): void {
  const [live] = database.all<{ id: string; claim: string }>(
    `SELECT ${texts("id", "claim")} FROM runs WHERE claim IN (SELECT value FROM json_each(?))`,
    JSON.stringify(claims.held()),
  );
  if (!live) return;
  throw cannotUse(
    database.file,
    "store_busy",
    `an older Docket (process ${processOf(live.claim)}) is running ${quote(live.id)} in it. Let that run end, or stop it`,
  );
}

function makePrivate(file: string): void {
  try {
    for (const suffix of ["", "-wal", "-shm"]) chmodSync(file + suffix, 0o600);
  } catch (error) {
    // Only its owner may, and whoever shared it with this user meant to.
    if ((error as NodeJS.ErrnoException).code !== "EPERM") throw error;
  }
}
