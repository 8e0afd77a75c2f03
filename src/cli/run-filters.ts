// The flags that choose among stored runs.
import type { Command } from "commander";
import { listOf } from "../base/wording.js";
import { RUN_STATUSES, type RunQuery, type RunStatus } from "../journal/listing.js";
import { readCount, readTime, refuseFlag } from "./flag-values.js";
import { collect } from "./input.js";

export interface FilterFlags {
  status?: string[];
  workflow?: string;
  tag?: string[];
  since?: string;
  until?: string;
  limit?: string;
  after?: string;
}

export function addFilterFlags(
  command: Command,
  workflow = "only runs of the workflow with this name",
): Command {
  return command
    .option("--status <status>", "only runs with this status (repeatable: any of them)", collect)
    .option("--workflow <name>", workflow)
    .option("--tag <tag>", "only runs with this tag (repeatable: all of them)", collect)
    .option("--since <time>", "only runs started since then, such as 12h or 2030-01-31")
    .option("--until <time>", "only runs started before then")
    .option("--limit <count>", "at most this many runs, the newest")
    .option("--after <run>", "start after this run, the last of the page before");
}

function readStatus(written: string): RunStatus {
  const status = RUN_STATUSES.find((name) => name === written.trim().toLowerCase());
  return status ?? refuseFlag("--status", listOf(RUN_STATUSES), written);
}

/** Without `after`, as only what keeps the runs can turn a run's name into a cursor. */
export function queryOf({ status, workflow, tag, since, until, limit }: FilterFlags): RunQuery {
  return {
    status: status?.flatMap((list) => list.split(",")).map(readStatus),
    workflow,
    tags: tag,
    since: since === undefined ? undefined : readTime("--since", since),
    until: until === undefined ? undefined : readTime("--until", until),
    limit: limit === undefined ? undefined : readCount("--limit", limit, 1),
  };
}
