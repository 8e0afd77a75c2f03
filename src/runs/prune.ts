// Which runs a prune takes, and deleting them with their workspaces.
import { rm } from "node:fs/promises";
import { hasCode } from "../base/errors.js";
import { finish } from "../journal/steps.js";
import type { Journal } from "../journal/store.js";
import { hasEnded } from "../protocol/outcome.js";
import { everyRun } from "./every-run.js";
import { isEvaluation } from "./traffic.js";
import { workspaceIn } from "./workspace.js";

interface PruneRules {
  /** Also takes evaluations, runs that people have labelled, and runs that could be resumed. */
  all?: boolean;
  /** Takes only runs that were last active this long ago. */
  olderThanMs?: number;
  /** Spares this many of the newest runs. */
  keep?: number;
}

/** The ids of the runs that the rules take, newest first. */
export async function selectRuns(
  journal: Journal,
  { all = false, olderThanMs = 0, keep = 0 }: PruneRules,
): Promise<string[]> {
  const before = Date.now() - olderThanMs;
  const selected: string[] = [];
  const reused = new Set<string | undefined>();
  const labelled = new Set(journal.correctedRuns());
  let seen = 0;
  for await (const { runId, status, updatedAt } of everyRun(journal)) {
    const header = () => journal.reader(runId).header();
    const isOld = seen++ >= keep && updatedAt <= before;
    const isEnded = hasEnded(status);
    // Later evaluations are compared with an earlier one, and people's labels go with their run.
    const isOver = (): boolean =>
      all ? status !== "running" : isEnded && !labelled.has(runId) && !isEvaluation(header());
    if (isOld && isOver()) selected.push(runId);
    // A run that may yet be resumed would have to pay for the replies that it reuses.
    else if (!isEnded) reused.add(header().reuse);
  }
  return selected.filter((runId) => !reused.has(runId));
}

const deleteWorkspace = (journal: Journal, runId: string): Promise<void> =>
  rm(workspaceIn(journal.directory, runId), { recursive: true, force: true });

/** A disk that is too full even for this may get room from workspaces that no run can use again. */
async function unlist(journal: Journal, runIds: readonly string[]): Promise<string[]> {
  try {
    return await finish(journal.unlist(runIds));
  } catch (error) {
    if (!hasCode(error, "store_full")) throw error;
    const left = runIds.filter((runId) => journal.has(runId));
    for (const runId of left) {
      if (hasEnded(journal.standing(runId).status)) await deleteWorkspace(journal, runId);
    }
    await finish(journal.unlist(left));
    return runIds.filter((runId) => !journal.has(runId));
  }
}

/** Gives the ids of those that it deleted. Live runs go on meanwhile, in this process too. */
export async function deleteRuns(journal: Journal, runIds: readonly string[]): Promise<string[]> {
  const deleted = await unlist(journal, runIds);
  // With those that a killed prune left, before the purge forgets their ids. A new run may have one.
  for (const runId of new Set([...deleted, ...journal.unlisted()])) {
    if (!journal.has(runId)) await deleteWorkspace(journal, runId);
  }
  await finish(journal.purge());
  return deleted;
}
