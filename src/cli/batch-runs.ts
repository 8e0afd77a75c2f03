// The run service for a batch, here or on Temporal, with what Ctrl-C does to it.
import { messageOf } from "../base/errors.js";
import { quote } from "../base/wording.js";
import type { RunHeader } from "../protocol/run-record.js";
import type { BatchOptions } from "../runs/batch/batch.js";
import type { Runs } from "../runs/runs.js";
import { withJournal } from "./home.js";
import type { HostFlags } from "./host.js";
import { inform } from "./output.js";
import { cancelOnSignals } from "./signals.js";
import { type TemporalFlags, withTemporal } from "./temporal.js";

export interface BatchRuns extends Pick<BatchOptions, "signal" | "park"> {
  runs: Runs;
  /** On Temporal, `runs.read` would replay the whole run for it. */
  headerOf(runId: string): Promise<RunHeader>;
}

export async function withBatchRuns<T>(
  flags: HostFlags & TemporalFlags,
  work: (service: BatchRuns) => Promise<T>,
): Promise<T> {
  const { signal } = cancelOnSignals();
  async function lend(service: Omit<BatchRuns, "signal">): Promise<T> {
    try {
      return await work({ ...service, signal });
    } finally {
      await service.runs.close();
    }
  }

  if (flags.temporal) {
    return withTemporal(async (client) => {
      const { openRuns } = await import("../temporal/runs.js");
      const { readHeader } = await import("../temporal/history.js");
      const runs = await openRuns({ client, taskQueue: flags.taskQueue, files: flags.files });
      return lend({
        runs,
        headerOf: (runId) => readHeader(client, runId),
        park: async () =>
          inform("Starting no more runs. Those that have started go on at the workers."),
      });
    });
  }
  const { openCliRuns } = await import("./runs.js");
  return withJournal((journal) => {
    const runs = openCliRuns(journal, flags, {
      recover: false,
      maxLiveRuns: Infinity,
      onError: (error, runId) => inform(`error: The run ${quote(runId)}: ${messageOf(error)}`),
    });
    return lend({
      runs,
      headerOf: async (runId) => (await runs.read(runId)).header,
      park() {
        inform("Stopping once the calls in flight have ended. A second signal stops at once.");
        return runs.close();
      },
    });
  });
}
