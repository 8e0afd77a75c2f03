// Becoming a run's only writer, by creating the run or by taking over one that nobody is running.
import { DocketError } from "../base/errors.js";
import { quote } from "../base/wording.js";
import type { RunEvent } from "../protocol/events.js";
import type { RunHeader } from "../protocol/run-record.js";
import { type Claim, processOf } from "./claims.js";
import type { Database } from "./database.js";
import { keepReserve } from "./disk-space.js";
import type { JournalFile } from "./journal-file.js";
import type { RunRow } from "./listing.js";
import type { MailDelivery } from "./mailbox.js";
import { joinTags } from "./tags.js";
import { Writer } from "./writer.js";

export function createRun(
  journal: JournalFile,
  header: RunHeader,
  events: RunEvent[],
  managed: boolean,
): Writer {
  const { runId, definition, file, startedAt, tags = [] } = header;
  return withNewClaim(journal, (database, claim, delivery) => {
    if (journal.listing()?.key(runId) !== undefined) {
      throw new DocketError(
        "run_exists",
        `A run ${quote(runId)} already exists in ${journal.directory}. Resume it, or choose another id.`,
      );
    }
    const key = database.value(
      "INSERT INTO runs (id, workflow, started, tags, owner, file) VALUES (?, ?, ?, ?, ?, ?) RETURNING key",
      runId,
      definition.name,
      startedAt,
      joinTags(tags),
      claim.name,
      file === undefined ? null : database.cipher.encryptText(file),
    ) as number;
    const writer = new Writer(database, key, 0, claim, delivery);
    if (managed) writer.manage();
    writer.begin(header, events);
    return writer;
  });
}

export function claimRun(journal: JournalFile, runId: string): Writer {
  return withNewClaim(journal, (database, claim, delivery) => {
    const { key, number, owner } = unclaimedRow(journal, runId);
    journal.claims.discard(owner);
    database.run("UPDATE runs SET owner = ? WHERE key = ?", claim.name, key);
    return new Writer(database, key, number + 1, claim, delivery);
  });
}

/** Only a transaction keeps anyone else from claiming the run meanwhile. */
export function unclaimedRow(journal: JournalFile, runId: string): RunRow {
  const row = journal.row(runId);
  if (!journal.claims.isHeld(row.owner)) return row;
  throw new DocketError(
    "run_claimed",
    `The run ${quote(runId)} is already running, claimed by process ${processOf(row.owner)}.`,
  );
}

function withNewClaim(
  journal: JournalFile,
  start: (database: Database, claim: Claim, delivery: MailDelivery) => Writer,
): Writer {
  const database = journal.writing();
  if (journal.claims.count === 0) keepReserve(journal.path);
  let claim: Claim | undefined;
  try {
    return database.transaction(() => {
      const { name, release } = journal.claims.take();
      claim = {
        name,
        release() {
          release();
          if (!journal.isOpen) journal.close();
        },
      };
      return start(database, claim, journal.delivery as MailDelivery);
    });
  } catch (error) {
    claim?.release();
    throw error;
  }
}
