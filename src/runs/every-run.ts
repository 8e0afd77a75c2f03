import { setImmediate as nextTurn } from "node:timers/promises";
import type { RunFilter, RunSummary } from "../journal/listing.js";
import type { Journal } from "../journal/store.js";

const PAGE = 100;

/** Newest first, giving way to live runs between pages. */
export async function* everyRun(journal: Journal, filter?: RunFilter): AsyncGenerator<RunSummary> {
  let after: string | undefined;
  do {
    const page = journal.page({ ...filter, limit: PAGE, after });
    yield* page.runs;
    after = page.next;
    await nextTurn();
  } while (after !== undefined);
}
