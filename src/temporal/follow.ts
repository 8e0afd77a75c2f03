// Following a run from outside until its walk ends, whatever happens to its workers meanwhile.
import { setTimeout as sleep } from "node:timers/promises";
import {
  ApplicationFailure,
  type Client,
  ServiceError,
  WorkflowFailedError,
  WorkflowNotFoundError,
} from "@temporalio/client";
import { DocketError, messageOf } from "../base/errors.js";
import { quote } from "../base/wording.js";
import { createExpander } from "../protocol/compact-events.js";
import type { RunResult } from "../protocol/outcome.js";
import { type Observers, Trace } from "../runtime/trace.js";
import { readResult } from "./history.js";
import { Deltas } from "./live-text.js";
import { type Cursor, FEED_QUERY, type FeedLine, type FeedPage, STOP_SIGNAL } from "./protocol.js";

/** A worker that is there answers well within this. */
export const PATIENCE_MS = 5_000;
/** How often a service looks whether a run has changed. */
export const POLL_MS = 200;
const SLOW_PAGE_MS = 1_000;
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 500;

export interface FollowOptions extends Observers {
  /** Cancels the run, which can then be resumed. */
  signal?: AbortSignal;
  /** Ends the following alone, which throws its reason. */
  leave?: AbortSignal;
  /** Called when no worker of this task queue answers. The run goes on once one does. */
  onNoWorker?(taskQueue: string): void;
}

/** The result of a run whose workflow has closed. */
export async function closedResult(client: Client, runId: string): Promise<RunResult> {
  let result: RunResult | undefined;
  let cause = "";
  try {
    result = await client.workflow.getHandle(runId).result();
  } catch (error) {
    if (!(error instanceof WorkflowFailedError)) throw error;
    if (error.cause instanceof ApplicationFailure) result = error.cause.details?.[0] as RunResult;
    cause = messageOf(error.cause ?? error);
  }
  result ??= await readResult(client, runId);
  if (!result)
    throw new DocketError("run_closed", `Temporal ended the run ${quote(runId)}: ${cause}`);
  const { status, usage, state } = result;
  // Its questions can no longer be answered.
  return status === "waiting" ? { runId, status: "cancelled", usage, state } : result;
}

/** Undefined if no worker answered in time, or the server could not be reached. */
export async function readPage(
  client: Client,
  runId: string,
  cursor: Cursor,
  query = FEED_QUERY,
): Promise<FeedPage | undefined> {
  const handle = client.workflow.getHandle(runId);
  try {
    return await client.withDeadline(Date.now() + PATIENCE_MS, () =>
      handle.query<FeedPage, [Cursor, compact: boolean]>(query, cursor, true),
    );
  } catch (error) {
    if (error instanceof ServiceError) return undefined;
    throw error;
  }
}

export async function follow(
  client: Client,
  runId: string,
  from: Cursor,
  options: FollowOptions,
): Promise<RunResult> {
  const { signal, onNoWorker } = options;
  const handle = client.workflow.getHandle(runId);
  const trace = new Trace(options);
  const expand = createExpander();
  const deltas = new Deltas(client);
  let cursor = from;
  let partial = "";
  let pauseMs = FIRST_PAUSE_MS;
  let heardAt = Date.now();
  let warned = false;
  let stopped = false;
  for (;;) {
    options.leave?.throwIfAborted();
    if (signal?.aborted && !stopped) {
      stopped = true;
      await handle.signal(STOP_SIGNAL).catch((error) => {
        if (!(error instanceof WorkflowNotFoundError)) throw error;
      });
    }
    const askedAt = Date.now();
    const page = await readPage(client, runId, cursor);
    if (page) [cursor, heardAt, warned] = [page.next, Date.now(), false];
    const lines = (partial + (page?.text ?? "")).split("\n");
    partial = lines.pop() as string;
    for (const line of lines.map((text): FeedLine => JSON.parse(text))) {
      if (line.type === "result") return line.result;
      const event = expand(line);
      deltas.note(event);
      trace.show(event);
    }
    // Each page of a closed workflow costs a worker a replay, which is not worth it for a long history.
    const lags = partial !== "" && Date.now() - askedAt > SLOW_PAGE_MS;
    if (lags && (await handle.describe()).status.name !== "RUNNING")
      return closedResult(client, runId);
    if (!page?.text) {
      const run = await handle.describe();
      const { status, taskQueue } = run;
      for (const delta of await deltas.take(run)) trace.show(delta);
      // What a workflow added to its feed just before it closed is still to be read.
      const drained =
        status.name !== "RUNNING" && !(page && (await readPage(client, runId, cursor))?.text);
      if (drained) return closedResult(client, runId);
      if (Date.now() - heardAt >= PATIENCE_MS) {
        if (stopped)
          throw new DocketError(
            "no_worker",
            `No worker answers. The run ${quote(runId)} will stop as soon as one does.`,
          );
        if (!warned) onNoWorker?.(taskQueue);
        warned = true;
      }
    }
    if (partial === "") await sleep(pauseMs);
    pauseMs = Math.min(pauseMs * 1.2, LONGEST_PAUSE_MS);
  }
}
