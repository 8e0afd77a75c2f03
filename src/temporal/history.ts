// A run's record from its Temporal history. Replaying that runs the engine again over the recorded
// replies, which gives the very events of the run, with their times. No worker is needed.
import {
  type Client,
  type WorkflowExecutionDescription,
  WorkflowNotFoundError,
} from "@temporalio/client";
import type { ReplayHistoriesIterable } from "@temporalio/worker";
import { DocketError } from "../base/errors.js";
import { quote } from "../base/wording.js";
import { createExpander } from "../protocol/compact-events.js";
import type { RunEvent } from "../protocol/events.js";
import type { RunResult } from "../protocol/outcome.js";
import type { RunHeader, RunRecord } from "../protocol/run-record.js";
import { checkIdIsText } from "../runtime/options.js";
import { dataConverter, decodeFirst } from "./codec.js";
import { keyOf } from "./connection.js";
import { listPage } from "./listing.js";
import { type LogEntry, RUN_WORKFLOW, type RunStart } from "./protocol.js";

type History = Awaited<ReturnType<ReturnType<Client["workflow"]["getHandle"]>["fetchHistory"]>>;

export async function describeRun(
  client: Client,
  runId: string,
): Promise<WorkflowExecutionDescription> {
  checkIdIsText(runId);
  try {
    const run = runId ? await client.workflow.getHandle(runId).describe() : undefined;
    if (run?.type === RUN_WORKFLOW) return run;
  } catch (error) {
    if (!(error instanceof WorkflowNotFoundError)) throw error;
  }
  const namespace = quote(client.options.namespace);
  throw new DocketError(
    "unknown_run",
    `There is no run ${quote(runId)} in Temporal's namespace ${namespace}.`,
  );
}

/** For a person's name of a run: its id, or `last`. */
export async function findRun(client: Client, name: string): Promise<WorkflowExecutionDescription> {
  const [last] = name === "last" ? (await listPage(client, { limit: 1 })).runs : [];
  return describeRun(client, last?.runId ?? name);
}

/** Each workflow's log, by its id. Throws if a history does not fit today's workflow code. */
export async function replay(
  histories: ReplayHistoriesIterable,
  key?: Uint8Array,
): Promise<Map<string, LogEntry[]>> {
  // The worker's package is slow to load, and most clients never need it.
  const { Worker } = await import("@temporalio/worker");
  const { installRuntime, workflowBundle } = await import("./sdk.js");
  installRuntime();
  const logs = new Map<string, LogEntry[]>();
  function fn({ workflowId }: { workflowId: string }, entry: LogEntry): void {
    if (!logs.has(workflowId)) logs.set(workflowId, []);
    logs.get(workflowId)?.push(entry);
  }
  const options = {
    workflowBundle: await workflowBundle(),
    dataConverter: dataConverter(key),
    sinks: { docket: { log: { fn, callDuringReplay: true } } },
  };
  for await (const { workflowId, error } of Worker.runReplayHistories(options, histories)) {
    if (error)
      throw new DocketError(
        "replay_mismatch",
        `The history of ${quote(workflowId)} cannot be replayed by this version of Docket: ${error.message}`,
      );
  }
  return logs;
}

/** A history that no worker has touched has nothing to replay. */
const hasRun = ({ events }: History): boolean =>
  events?.some((event) => event.workflowTaskCompletedEventAttributes) ?? false;

async function* withShards(
  client: Client,
  workflowId: string,
): AsyncGenerator<{ workflowId: string; history: History }> {
  const history = await client.workflow.getHandle(workflowId).fetchHistory();
  if (hasRun(history)) yield { workflowId, history };
  for (const event of history.events ?? []) {
    const child = event.childWorkflowExecutionStartedEventAttributes?.workflowExecution?.workflowId;
    if (child) yield* withShards(client, child);
  }
}

/** The run's events, with each walk of a shard in the place where it was ordered. */
export function eventsOf(logs: Map<string, LogEntry[]>, runId: string): RunEvent[] {
  const events: RunEvent[] = [];
  const readers = new Map(
    [...logs].map(([workflowId, entries]) => [workflowId, entries.map(createExpander()).values()]),
  );
  function take(workflowId: string): void {
    // Leaving the loop does not close an array's iterator, so the next walk starts from there.
    for (const entry of readers.get(workflowId) ?? []) {
      if (entry.type === "run.end" && workflowId !== runId) return;
      if (entry.type === "shard") take(entry.workflowId);
      else if (entry.type !== "result") events.push(entry);
    }
  }
  take(runId);
  return events;
}

/** From the first event of the run's history alone. */
export async function readHeader(client: Client, workflowId: string): Promise<RunHeader> {
  const { namespace } = client.options;
  const request = { namespace, execution: { workflowId }, maximumPageSize: 1 };
  const { history } = await client.workflowService.getWorkflowExecutionHistory(request);
  const input = history?.events?.[0]?.workflowExecutionStartedEventAttributes?.input;
  return (await decodeFirst<RunStart>(client, input?.payloads)).header;
}

export async function readRecord(client: Client, name: string): Promise<RunRecord> {
  const { workflowId } = await findRun(client, name);
  const header = await readHeader(client, workflowId);
  const logs = await replay(withShards(client, workflowId), keyOf(client));
  return { ...header, events: eventsOf(logs, workflowId) };
}

/** How the run's last walk ended, or undefined if it never did. */
export async function readResult(
  client: Client,
  workflowId: string,
): Promise<RunResult | undefined> {
  const history = await client.workflow.getHandle(workflowId).fetchHistory();
  const logs = await replay(hasRun(history) ? [{ workflowId, history }] : [], keyOf(client));
  const last = logs.get(workflowId)?.at(-1);
  return last?.type === "result" ? last.result : undefined;
}
