// A run's events as a service streams them: numbered as a journal's are, across all of its walks.
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@temporalio/client";
import { createExpander } from "../protocol/compact-events.js";
import type { RunEvent } from "../protocol/events.js";
import { isUnderWay } from "../runs/follow.js";
import type { FollowedEvent } from "../runs/runs.js";
import { explained } from "./connection.js";
import { POLL_MS, readPage } from "./follow.js";
import { describeRun } from "./history.js";
import { summaryOf } from "./listing.js";
import { Deltas } from "./live-text.js";
import { type Cursor, EVENTS_QUERY } from "./protocol.js";

/** Those after the sequence `after`, with the deltas of agents that are writing. */
export async function* storedEvents(
  client: Client,
  runId: string,
  after: number,
  hasLeft: () => boolean,
): AsyncGenerator<FollowedEvent> {
  const describe = () => explained(client, describeRun(client, runId));
  const expand = createExpander();
  const deltas = new Deltas(client);
  let [cursor, partial, sequence] = [[0, 0] as Cursor, "", 0];
  let isLast = !isUnderWay(summaryOf(await describe()).status);
  while (!hasLeft()) {
    const page = await readPage(client, runId, cursor, EVENTS_QUERY);
    cursor = page?.next ?? cursor;
    const lines = (partial + (page?.text ?? "")).split("\n");
    partial = lines.pop() as string;
    for (const line of lines) {
      const event = expand<RunEvent>(JSON.parse(line));
      deltas.note(event);
      if (++sequence > after) yield { ...event, sequence };
    }
    if (page?.text) continue;
    if (page && isLast) return;
    await sleep(POLL_MS);
    if (hasLeft()) return;
    const run = await describe();
    isLast = !isUnderWay(summaryOf(run).status);
    yield* await deltas.take(run);
  }
}
