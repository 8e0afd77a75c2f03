// Summaries of runs from Temporal's own list. A run's memo has its workflow's name, tags and ending.
import type { Client, WorkflowExecutionInfo } from "@temporalio/client";
import { listOf, quote } from "../base/wording.js";
import {
  RUN_STATUSES,
  type RunFilter,
  type RunPage,
  type RunQuery,
  type RunSummary,
} from "../journal/listing.js";
import { limitOf, refuseQuery } from "../journal/paging.js";
import { checkTags } from "../journal/tags.js";
import { noUsage } from "../protocol/usage.js";
import { type Memo, RUN_WORKFLOW } from "./protocol.js";

export function summaryOf(run: Omit<WorkflowExecutionInfo, "raw">): RunSummary {
  const { workflow, tags, ending } = run.memo as unknown as Memo;
  const isOpen = run.status.name === "RUNNING";
  const startedAt = run.startTime.getTime();
  const { terminated, ...stop } = ending ?? { status: "cancelled" as const, usage: noUsage() };
  const summary: RunSummary = {
    runId: run.workflowId,
    workflow,
    ...(tags && { tags }),
    startedAt,
    updatedAt: run.closeTime?.getTime() ?? startedAt,
    ...stop,
  };
  if (terminated) return { ...summary, status: "terminated" };
  if (isOpen) return ending ? summary : { ...summary, status: "running" };
  if (run.status.name === "TERMINATED")
    return { ...summary, status: "terminated", questions: undefined };
  // Its questions can no longer be answered.
  return stop.status === "waiting"
    ? { ...summary, status: "cancelled", questions: undefined }
    : summary;
}

/** Newest first. Temporal filters by time and by whether a run is open, and the rest is done here. */
export async function findRuns(client: Client, filter: RunFilter): Promise<RunSummary[]> {
  const { workflow, tags = [], since, until } = filter;
  const statuses = [filter.status ?? RUN_STATUSES].flat();
  const unknown = statuses.find((status) => !RUN_STATUSES.includes(status));
  if (unknown !== undefined) refuseQuery("status", listOf(RUN_STATUSES.map(quote)), unknown);
  checkTags(tags);
  const conditions = [`WorkflowType = '${RUN_WORKFLOW}'`];
  for (const [name, operator, time] of [
    ["since", ">=", since],
    ["until", "<", until],
  ] as const) {
    if (time === undefined) continue;
    if (!new Date(time).toJSON()) refuseQuery(name, "a time in milliseconds since 1970", time);
    conditions.push(`StartTime ${operator} '${new Date(time).toISOString()}'`);
  }
  if (statuses.every((status) => status === "running" || status === "waiting"))
    conditions.push("ExecutionStatus = 'Running'");
  const runs: RunSummary[] = [];
  for await (const run of client.workflow.list({ query: conditions.join(" AND ") })) {
    const summary = summaryOf(run);
    if (!statuses.includes(summary.status) || (workflow ?? summary.workflow) !== summary.workflow)
      continue;
    if (tags.every((tag) => summary.tags?.includes(tag))) runs.push(summary);
  }
  return runs.sort((a, b) => (placeOf(a) < placeOf(b) ? 1 : -1));
}

/** Sorts as runs do, oldest first. */
export function placeOf({ startedAt, runId }: RunSummary): string {
  return `${String(startedAt).padStart(15, "0")}:${runId}`;
}

export function checkPaging({ limit, after }: RunQuery): void {
  limitOf({ limit });
  if (after !== undefined && !/^\d{15}:/.test(after))
    refuseQuery("after", 'the "next" of an earlier page', after);
}

export async function listPage(client: Client, query: RunQuery): Promise<RunPage> {
  checkPaging(query);
  const { after, limit = Infinity } = query;
  const rest = (await findRuns(client, query)).filter(
    (run) => after === undefined || placeOf(run) < after,
  );
  const runs = rest.slice(0, limit);
  return rest.length > limit ? { runs, next: placeOf(runs.at(-1) as RunSummary) } : { runs };
}
