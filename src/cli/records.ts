// Where the commands that look at a stored run get it from.
import type { Client } from "@temporalio/client";
import type { Command } from "commander";
import type { RunPage, RunSummary } from "../journal/listing.js";
import type { RunRecord } from "../protocol/run-record.js";
import { withJournal } from "./home.js";
import { type FilterFlags, queryOf } from "./run-filters.js";
import { type TemporalFlags, withTemporal } from "./temporal.js";

/** The flags that say where runs are kept. */
export type RecordFlags = Pick<TemporalFlags, "temporal">;

export function addRecordFlags(command: Command): Command {
  return command.option("--temporal", "read runs from their histories on Temporal");
}

type History = typeof import("../temporal/history.js");

function onTemporal<T>(read: (history: History, client: Client) => Promise<T>): Promise<T> {
  return withTemporal(async (client) => read(await import("../temporal/history.js"), client));
}

/** `name` is a run's id, the start of just one id, or `last`. */
export async function readRecord(name: string, flags: RecordFlags): Promise<RunRecord> {
  if (flags.temporal) return onTemporal((history, client) => history.readRecord(client, name));
  return withJournal((journal) => journal.read(journal.find(name)));
}

/** The named runs that fit the filters or, with no names, all that do, oldest first. One at a time. */
export async function forEachRecord(
  names: string[],
  flags: RecordFlags & FilterFlags,
  visit: (record: RunRecord) => Promise<void>,
): Promise<void> {
  const query = queryOf(flags);
  const isFiltered = [flags.after, ...Object.values(query)].some((it) => it !== undefined);
  async function visitAll(
    list: () => RunPage | Promise<RunPage>,
    read: (name: string) => RunRecord | Promise<RunRecord>,
  ): Promise<void> {
    const page = isFiltered || names.length === 0 ? await list() : undefined;
    const fitting = page && new Set(page.runs.map(({ runId }) => runId).reverse());
    const seen = new Set<string>();
    for (const name of names.length > 0 ? names : (fitting ?? [])) {
      const record = await read(name);
      if (!seen.has(record.runId) && (fitting?.has(record.runId) ?? true)) await visit(record);
      seen.add(record.runId);
    }
  }
  if (flags.temporal) {
    return onTemporal(async (history, client) => {
      const { listPage, placeOf, summaryOf } = await import("../temporal/listing.js");
      const after = flags.after && placeOf(summaryOf(await history.findRun(client, flags.after)));
      await visitAll(
        () => listPage(client, { ...query, after }),
        (name) => history.readRecord(client, name),
      );
    });
  }
  return withJournal((journal) => {
    const after = flags.after && journal.cursorAt(journal.find(flags.after));
    return visitAll(
      () => journal.page({ ...query, after }),
      (name) => journal.read(journal.find(name)),
    );
  });
}

/** Events cannot tell a run that is going on from one that was cut off. Whatever keeps it can. */
export async function statusOf(
  { runId, events }: RunRecord,
  flags: RecordFlags,
): Promise<RunSummary["status"]> {
  const last = events.at(-1);
  if (last?.type === "run.end") return last.terminated ? "terminated" : last.status;
  const isCutOff = flags.temporal
    ? (await onTemporal((history, client) => history.findRun(client, runId))).status.name !==
      "RUNNING"
    : await withJournal(
        (journal) => journal.has(runId) && journal.summary(runId).status === "interrupted",
      );
  return isCutOff ? "interrupted" : "running";
}
