// Summaries of runs, and finding runs by their status, workflow, tags and time.
import type { ErrorInfo } from "../base/errors.js";
import { listOf, quote } from "../base/wording.js";
import type { OpenQuestion, Status } from "../protocol/outcome.js";
import { noUsage, type Usage } from "../protocol/usage.js";
import type { Claims } from "./claims.js";
import { ContentReader } from "./content.js";
import { type Database, texts } from "./database.js";
import { damaged } from "./errors.js";
import { Conditions, limitOf, type Paging, pageOf, refuseQuery } from "./paging.js";
import { checkTags, joinTags, splitTags } from "./tags.js";

export interface RunSummary {
  runId: string;
  /** The workflow's name. */
  workflow: string;
  file?: string;
  tags?: string[];
  /** In milliseconds since 1970. */
  startedAt: number;
  updatedAt: number;
  /** When a waiting run is due to go on by itself. */
  wakeAt?: number;
  /** `interrupted`: its process went away before the run could end. `terminated`: ended for good. */
  status: Status | "running" | "interrupted" | "terminated";
  usage: Usage;
  questions?: OpenQuestion[];
  error?: ErrorInfo;
}

export type RunStatus = RunSummary["status"];

export type RunStanding = Pick<RunSummary, "status" | "wakeAt"> & {
  isManaged: boolean;
  /** A person has cancelled it, and its ending is not stored. */
  isCancelling: boolean;
};

export const RUN_STATUSES = Object.keys({
  running: true,
  waiting: true,
  interrupted: true,
  complete: true,
  escalated: true,
  failed: true,
  cancelled: true,
  terminated: true,
} satisfies Record<RunStatus, true>) as RunStatus[];

export interface RunFilter {
  /** Runs with any of these. */
  status?: RunStatus | readonly RunStatus[];
  workflow?: string;
  /** Runs with all of these. */
  tags?: readonly string[];
  /** Runs that started at this time or later, in milliseconds since 1970. */
  since?: number;
  /** Runs that started before this time. */
  until?: number;
}

export type RunQuery = RunFilter & Paging;

export interface DueQuery {
  /** Only runs that a service has run. */
  managed?: boolean;
  limit?: number;
}

export interface RunPage {
  runs: RunSummary[];
  /** The `after` of the next page, if there is one. */
  next?: string;
}

export interface RunTotals {
  runs: number;
  /** Of the runs whose cost is known. */
  costUsd: number;
  /** How many had a reply with no price. */
  unpriced: number;
}

export interface RunChanges {
  /** What to ask with next time. */
  mark: number;
  /** Absent if it cannot be told, or they are many. */
  runIds?: string[];
}

/** What tells how a run stands, which is much cheaper to read than its whole row. */
export interface RunHead {
  key: number;
  id: string;
  owner: string;
  status: Status | "terminated" | null;
  managed: number | null;
  wake: number | null;
}

export interface RunRow extends RunHead {
  workflow: string;
  file: string | null;
  tags: string | null;
  started: number;
  ending: string | null;
  /** This and the next two are those of its last batch. */
  number: number;
  time: number;
  usage: string;
}

const WITH_LAST_BATCH = `
  runs CROSS JOIN batches ON run = key AND number = (SELECT max(number) FROM batches WHERE run = key)`;

const ROWS = `
  SELECT key, started, wake, managed, number, time,
    ${texts("id", "workflow", "file", "tags", "owner", "status", "ending", "usage")}
  FROM ${WITH_LAST_BATCH}`;

const HEAD = `SELECT key, wake, managed, ${texts("id", "owner", "status")} FROM runs WHERE runs.id = ?`;

const MOST_CHANGES = 10_000;

const IN_LIST = "IN (SELECT value FROM json_each(?))";

export class Listing {
  constructor(
    private readonly database: Database,
    private readonly claims: Claims,
  ) {}

  row(runId: string): RunRow | undefined {
    return this.database.all<RunRow>(`${ROWS} WHERE runs.id = ?`, String(runId))[0];
  }

  head(runId: string): RunHead | undefined {
    return this.database.all<RunHead>(HEAD, String(runId))[0];
  }

  key(runId: string): number | undefined {
    return this.database.value("SELECT key FROM runs WHERE id = ?", String(runId));
  }

  /** Newest first. */
  ids(limit = -1): string[] {
    const sql = `SELECT ${texts("id")} FROM runs ORDER BY key DESC LIMIT ?`;
    return this.database.all<{ id: string }>(sql, limit).map(({ id }) => id);
  }

  /** Newest first. */
  page(query: RunQuery): RunPage {
    const limit = limitOf(query);
    const where = this.#conditions(query).add("key < ?", query.after && Number(query.after));
    const found = this.database.all<RunRow>(
      `${ROWS} WHERE key IN (SELECT key FROM runs WHERE ${where.sql} ORDER BY key DESC LIMIT ?)
       ORDER BY key DESC`,
      ...where.parameters,
      limit,
    );
    const { rows, ...next } = pageOf(found, query);
    // A run may have started or stopped since the claims were read.
    const wanted = [query.status ?? RUN_STATUSES].flat();
    const runs = rows.map((row) => this.summarize(row));
    return { runs: runs.filter(({ status }) => wanted.includes(status)), ...next };
  }

  count(): number {
    return this.database.value("SELECT count(*) FROM runs") as number;
  }

  totals(filter: RunFilter): RunTotals {
    const where = this.#conditions(filter);
    return this.database.all<RunTotals>(
      `SELECT count(*) AS runs, total(cost) AS costUsd, count(*) - count(cost) AS unpriced
       FROM (SELECT usage ->> 'costUsd' AS cost FROM ${WITH_LAST_BATCH} WHERE ${where.sql} LIMIT -1)`,
      ...where.parameters,
    )[0] as RunTotals;
  }

  /** The ids of the waiting runs whose time has come, the longest overdue first. */
  due(now: number, { managed, limit = -1 }: DueQuery): string[] {
    const only = managed ? "AND managed" : "";
    const sql = `SELECT ${texts("id")} FROM runs WHERE wake <= ? ${only} ORDER BY wake LIMIT ?`;
    return this.database.all<{ id: string }>(sql, now, limit).map(({ id }) => id);
  }

  /** The ids of the interrupted runs that a service has run, oldest first. */
  orphans(): string[] {
    const sql = `SELECT ${texts("id")} FROM runs
      WHERE status IS NULL AND managed AND owner NOT ${IN_LIST} ORDER BY key`;
    const rows = this.database.all<{ id: string }>(sql, JSON.stringify(this.claims.held()));
    return rows.map(({ id }) => id);
  }

  changedSince(earlier: number | undefined): RunChanges {
    const mark = this.database.value("SELECT ifnull(max(rowid), 0) FROM main.batches") as number;
    if (earlier === undefined || mark < earlier || mark - earlier > MOST_CHANGES) return { mark };
    if (mark === earlier) return { mark, runIds: [] };
    const sql = `SELECT ${texts("id")} FROM runs
      WHERE key IN (SELECT run FROM main.batches WHERE rowid > ?)`;
    return { mark, runIds: this.database.all<{ id: string }>(sql, earlier).map(({ id }) => id) };
  }

  standing(found: RunHead): RunStanding {
    const { row, status } = this.#withStatus(found);
    const { wake, managed } = row;
    return {
      status,
      wakeAt: wake ?? undefined,
      isManaged: managed === 1,
      isCancelling: managed === 0,
    };
  }

  #withStatus<Row extends RunHead>(found: Row): { row: Row | RunRow; status: RunStatus } {
    const running = found.status === null && this.claims.isHeld(found.owner);
    // A run that ended just now has let go of its claim since the row was read.
    const row = (found.status === null && !running && this.row(found.id)) || found;
    return { row, status: row.status ?? (running ? "running" : "interrupted") };
  }

  summarize(found: RunRow): RunSummary {
    const { row, status } = this.#withStatus(found);
    const content = new ContentReader(this.database);
    return {
      runId: row.id,
      workflow: row.workflow,
      ...(row.file !== null && { file: content.text(row.file) }),
      ...(row.tags !== null && { tags: splitTags(row.tags) }),
      startedAt: row.started,
      updatedAt: row.time,
      ...(row.wake !== null && { wakeAt: row.wake }),
      status,
      usage: this.#usage(row),
      ...(row.ending !== null && content.value<object>(row.ending)),
    };
  }

  #usage(row: RunRow): Usage {
    try {
      return { ...noUsage(), ...JSON.parse(row.usage) };
    } catch {
      throw damaged(this.database.file, "the summary of a run is altered");
    }
  }

  #conditions({ status, workflow, tags = [], since, until }: RunFilter): Conditions {
    checkTags(tags);
    for (const [name, time] of Object.entries({ since, until })) {
      if (time !== undefined && !Number.isFinite(time)) {
        refuseQuery(name, "a time in milliseconds since 1970", time);
      }
    }
    const where = new Conditions()
      .add("runs.workflow = ?", workflow)
      .add("started >= ?", since)
      .add("started < ?", until);
    for (const tag of tags) where.add("instr(runs.tags, ?)", joinTags([tag]) ?? undefined);
    if (status !== undefined) this.#addStatuses(where, [status].flat());
    return where;
  }

  /** A run with no stored status is running or interrupted, which only its claim can tell. */
  #addStatuses(where: Conditions, statuses: RunStatus[]): void {
    const unknown = statuses.find((status) => !RUN_STATUSES.includes(status));
    if (unknown !== undefined) refuseQuery("status", listOf(RUN_STATUSES.map(quote)), unknown);
    const [running, interrupted] = [statuses.includes("running"), statuses.includes("interrupted")];
    const stored = running || interrupted ? [...statuses, ""] : statuses;
    where.add(`ifnull(runs.status, '') ${IN_LIST}`, JSON.stringify(stored));
    if (running === interrupted) return;
    // By a subquery, so that the other runs are still read from the index alone.
    const owner = "(SELECT owner FROM runs AS own WHERE own.key = runs.key)";
    const claimed = `${owner} ${running ? "" : "NOT"} ${IN_LIST}`;
    where.add(`(runs.status IS NOT NULL OR ${claimed})`, JSON.stringify(this.claims.held()));
  }
}
