// Deleting runs from a store: which may go, and finding room for `Removal` on a full disk.
import { hasRoom, keepReserve, releaseReserve, roomToDelete } from "./disk-space.js";
import { mayBeFull, noRoomToDelete } from "./errors.js";
import type { JournalFile } from "./journal-file.js";
import { unclaimedRow } from "./ownership.js";
import { needsPurge, Removal } from "./removal.js";
import type { Steps } from "./steps.js";

const CHECKS_PER_STEP = 200;

export function* unlistRuns(journal: JournalFile, runIds: readonly string[]): Steps<string[]> {
  const owners = new Map<string, string>();
  for (const runId of runIds) {
    owners.set(runId, unclaimedRow(journal, runId).owner);
    if (owners.size % CHECKS_PER_STEP === 0) yield 0;
  }
  if (owners.size === 0) return [];
  const keyOf = (runId: string): number | undefined => {
    const head = journal.listing()?.head(runId);
    if (!head || head.owner !== owners.get(runId)) return undefined;
    journal.claims.discard(head.owner);
    return head.key;
  };
  return yield* removing(journal, (removal) => removal.unlist([...owners.keys()], keyOf));
}

export function* purgeRuns(journal: JournalFile): Steps {
  const database = journal.reading();
  if (!database || !needsPurge(database)) return;
  yield* removing(journal, (removal) => removal.purge());
  keepReserve(journal.path);
}

function* removing<T>(journal: JournalFile, work: (removal: Removal) => Steps<T>): Steps<T> {
  const { path } = journal;
  releaseReserve(path);
  try {
    return yield* journal.deleting((database) => work(new Removal(database)));
  } catch (error) {
    const room = roomToDelete(path);
    throw mayBeFull(error) && !hasRoom(path, room) ? noRoomToDelete(path, room) : error;
  }
}
