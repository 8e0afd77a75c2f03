// A run's record for a page that asks again and again, although each reading is a costly replay.
import type { Client } from "@temporalio/client";
import type { RunEvent } from "../protocol/events.js";
import type { RecordPage } from "../runs/runs.js";
import { describeRun, readRecord } from "./history.js";
import { summaryOf } from "./listing.js";

/** A run that is going on is read again no sooner than this. */
const FRESH_MS = 2_000;
const MOST_KEPT = 20;

/** The same for an event in every replay, and for no other event of its run. */
function keyOf(event: RunEvent): string {
  const { type, address, time, round, index, attempt } = event as Record<string, unknown>;
  return [type, address, time, round, index, attempt].join(" ");
}

/** `events` is only ever added to, although a later replay may put one shard's before another's. */
type Reading = Omit<RecordPage, "cursor"> & { historyLength: number; time: number };

export class Records {
  /** By Temporal's id of the execution, the least recently read first. */
  readonly #readings = new Map<string, Reading>();

  constructor(private readonly client: Client) {}

  async read(runId: string, cursor: number): Promise<RecordPage> {
    const { header, events, status } = await this.#latest(runId);
    return { header, status, events: events.slice(cursor), cursor: events.length };
  }

  async #latest(runId: string): Promise<Reading> {
    const run = await describeRun(this.client, runId);
    const { historyLength } = run;
    const { status } = summaryOf(run);
    const before = this.#readings.get(run.runId);
    const stands =
      status === "running"
        ? Date.now() - (before?.time ?? 0) < FRESH_MS
        : before?.historyLength === historyLength;
    if (before && stands) return before;
    const { events, ...header } = await readRecord(this.client, runId);
    const known = new Set(before?.events.map(keyOf));
    const all = [...(before?.events ?? []), ...events.filter((event) => !known.has(keyOf(event)))];
    const reading = { header, events: all, status, historyLength, time: Date.now() };
    this.#readings.delete(run.runId);
    this.#readings.set(run.runId, reading);
    for (const key of [...this.#readings.keys()].slice(0, -MOST_KEPT)) this.#readings.delete(key);
    return reading;
  }
}
