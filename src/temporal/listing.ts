// Summaries of runs from Temporal's own list. A run's memo has its workflow's name, tags and ending.
import type { Client, WorkflowExecutionInfo } from "@temporalio/client";
import { listOf, quote } from "../base/wording.js";
import {
  RUN_STATUSES,
  type RunFilter,
  type RunPage,
  type RunQuery,
  type RunStatus,
  type RunSummary,
  type RunTotals,
} from "../journal/listing.js";
import { limitOf, refuseQuery } from "../journal/paging.js";
import { checkTags } from "../journal/tags.js";
import { noUsage } from "../protocol/usage.js";
import { type Memo, RUN_WORKFLOW } from "./protocol.js";
import { keyConditions } from "./search-keys.js";

const PAGE_SIZE = 200;
const OPEN = "ExecutionStatus = 'Running'";

/** The statuses that Temporal may have for a run with each of ours. */
const EXECUTION_STATUSES: Record<RunStatus, string[]> = {
  running: ["Running"],
  waiting: ["Running"],
  interrupted: [],
  complete: ["Completed"],
  escalated: ["Completed"],
  failed: ["Running", "Failed", "Canceled", "TimedOut"],
  cancelled: ["Running", "Failed", "Canceled", "TimedOut"],
  terminated: ["Completed", "Terminated"],
};

const started = (operator: string, time: number): string =>
  `StartTime ${operator} '${new Date(time).toISOString()}'`;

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

/**
 * A condition for each list to read. The open runs come first, so that one which closes meanwhile
 * is found twice, and not never.
 */
function partsOf(executions: string[]): string[] {
  const closed = executions.filter((status) => status !== "Running").map((status) => `'${status}'`);
  return [
    ...(executions.includes("Running") ? [OPEN] : []),
    ...(closed.length > 0 ? [`ExecutionStatus IN (${closed})`] : []),
  ];
}

/** The conditions that Temporal can test, and the whole filter. */
async function readFilter(client: Client, filter: RunFilter) {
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
    conditions.push(started(operator, time));
  }
  conditions.push(...(await keyConditions(client, filter)));
  const executions = new Set(statuses.flatMap((status) => EXECUTION_STATUSES[status]));
  const fits = (run: RunSummary): boolean =>
    statuses.includes(run.status) &&
    (workflow ?? run.workflow) === run.workflow &&
    tags.every((tag) => run.tags?.includes(tag));
  return { conditions, parts: partsOf([...executions]), fits };
}

/**
 * The newest `count` runs that fit, and perhaps more. Temporal lists open workflows by their start and
 * closed ones by their end, the latest first. A run starts before it ends, so either list can be left
 * once it has gone back past the start of that many.
 */
async function newest(
  client: Client,
  conditions: string[],
  fits: (run: RunSummary) => boolean,
  count: number,
): Promise<RunSummary[]> {
  const runs: RunSummary[] = [];
  const query = conditions.join(" AND ");
  for await (const run of client.workflow.list({ query, pageSize: PAGE_SIZE })) {
    const summary = summaryOf(run);
    if (summary.updatedAt < (runs[count - 1]?.startedAt ?? 0)) break;
    if (!fits(summary)) continue;
    runs.splice(
      runs.findLastIndex(({ startedAt }) => startedAt >= summary.startedAt) + 1,
      0,
      summary,
    );
  }
  return runs;
}

/** The runs that could take an answer, oldest first, from the one at the place `from`. */
export async function answerableRuns(
  client: Client,
  workflow?: string,
  from?: string,
): Promise<RunSummary[]> {
  const { conditions, fits } = await readFilter(client, {
    workflow,
    since: from ? timeOf(from) : undefined,
  });
  const runs = await newest(client, [...conditions, OPEN], fits, Infinity);
  return runs.sort((a, b) => (placeOf(a) < placeOf(b) ? -1 : 1));
}

/** Sorts as runs do, oldest first. */
export function placeOf({ startedAt, runId }: RunSummary): string {
  return `${String(startedAt).padStart(15, "0")}:${runId}`;
}

const timeOf = (place: string): number => Number.parseInt(place, 10);

export function checkPaging({ limit, after }: RunQuery): void {
  limitOf({ limit });
  if (after !== undefined && !/^00\d{13}:/.test(after))
    refuseQuery("after", 'the "next" of an earlier page', after);
}

export async function listPage(client: Client, query: RunQuery): Promise<RunPage> {
  checkPaging(query);
  const { after, limit = Infinity } = query;
  const { conditions, parts, fits } = await readFilter(client, query);
  if (after !== undefined) conditions.push(started("<=", timeOf(after) + 1));
  const isWanted = (run: RunSummary): boolean =>
    fits(run) && (after === undefined || placeOf(run) < after);
  const found = new Map<string, RunSummary>();
  for (const condition of parts) {
    for (const run of await newest(client, [...conditions, condition], isWanted, limit + 1))
      found.set(run.runId, run);
  }
  const rest = [...found.values()].sort((a, b) => (placeOf(a) < placeOf(b) ? 1 : -1));
  const runs = rest.slice(0, limit);
  return rest.length > limit ? { runs, next: placeOf(runs.at(-1) as RunSummary) } : { runs };
}

/** Temporal cannot add up costs, so this reads the memo of every run that may fit. */
export async function listTotals(client: Client, filter: RunFilter): Promise<RunTotals> {
  const { conditions, parts, fits } = await readFilter(client, filter);
  const costs = new Map<string, number | null | undefined>();
  for (const condition of parts) {
    const query = [...conditions, condition].join(" AND ");
    for await (const run of client.workflow.list({ query, pageSize: PAGE_SIZE })) {
      const summary = summaryOf(run);
      // Without an ending, the summary's usage is nought, whatever the run has spent.
      const { ending } = run.memo as unknown as Memo;
      if (fits(summary)) costs.set(summary.runId, ending?.usage.costUsd);
    }
  }
  const known = [...costs.values()].flatMap((cost) => cost ?? []);
  const costUsd = known.reduce((sum, cost) => sum + cost, 0);
  return { runs: costs.size, costUsd, unpriced: costs.size - known.length };
}
