// The viewer's runs, from Temporal.
import type { Client, WorkflowExecutionInfo } from "@temporalio/client";
import type { RunSummary } from "../journal/store.js";
import type { RunEvent } from "../protocol/events.js";
import type { RunHeader } from "../protocol/run-record.js";
import { noUsage } from "../protocol/usage.js";
import type { RunSlice } from "../viewer/run-data.js";
import type { Decision, RunSource } from "../viewer/source.js";
import { requestResume } from "./client.js";
import { explained } from "./connection.js";
import { findRun, listRuns, readRecord } from "./history.js";
import type { Memo } from "./protocol.js";

const MOST_LISTED = 200;
/** A replay is costly, so a run that is going on is read again no sooner than this. */
const FRESH_MS = 2_000;
const ANSWER_MS = 30_000;

function summaryOf(run: Omit<WorkflowExecutionInfo, "raw">): RunSummary {
  const { workflow, ending } = run.memo as unknown as Memo;
  const open = run.status.name === "RUNNING";
  const startedAt = run.startTime.getTime();
  const summary: RunSummary = {
    ...{
      runId: run.workflowId,
      workflow,
      startedAt,
      updatedAt: run.closeTime?.getTime() ?? startedAt,
    },
    ...(ending ?? { status: open ? "running" : "interrupted", usage: noUsage() }),
  };
  return !open && summary.status === "waiting"
    ? { ...summary, status: "cancelled", questions: undefined }
    : summary;
}

/** The same for an event in every replay, and for no other event of its run. */
function keyOf(event: RunEvent): string {
  const { type, address, time, round, index, attempt } = event as Record<string, unknown>;
  return [type, address, time, round, index, attempt].join(" ");
}

interface Reading {
  header: RunHeader;
  /** Only ever added to, although a later replay may put one shard's events before another's. */
  events: RunEvent[];
  status: RunSummary["status"];
  historyLength: number;
  time: number;
}

export class TemporalSource implements RunSource {
  /** Of the run that was last looked at. */
  #reading?: Reading;

  constructor(private readonly client: Client) {}

  async list(): Promise<RunSummary[]> {
    return (await explained(listRuns(this.client, MOST_LISTED))).map(summaryOf);
  }

  async read(runId: string, cursor: number): Promise<RunSlice> {
    this.#reading = await explained(this.#latest(runId));
    const { header, events, status } = this.#reading;
    return { header, status, events: events.slice(cursor), cursor: events.length };
  }

  async answer(decision: Decision): Promise<void> {
    const { runId, address } = decision;
    const decisions =
      "retry" in decision ? { retry: [address] } : { answers: { [address]: decision.value } };
    await explained(
      requestResume(this.client, runId, { ...decisions, signal: AbortSignal.timeout(ANSWER_MS) }),
    );
  }

  async #latest(runId: string): Promise<Reading> {
    const run = await findRun(this.client, runId);
    const { historyLength } = run;
    const { status } = summaryOf(run);
    const before = this.#reading?.header.runId === runId ? this.#reading : undefined;
    const stands =
      status === "running"
        ? Date.now() - (before?.time ?? 0) < FRESH_MS
        : before?.historyLength === historyLength;
    if (before && stands) return before;
    const { events, ...header } = await readRecord(this.client, runId);
    const known = new Set(before?.events.map(keyOf));
    const all = [...(before?.events ?? []), ...events.filter((event) => !known.has(keyOf(event)))];
    return { header, events: all, status, historyLength, time: Date.now() };
  }
}
