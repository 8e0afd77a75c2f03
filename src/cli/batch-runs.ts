// The run service for a batch, here or on Temporal, with what Ctrl-C does to it.
import { messageOf } from "../base/errors.js";
import { quote } from "../base/wording.js";
import type { BatchOptions } from "../runs/batch/batch.js";
import type { Runs } from "../runs/runs.js";
import { withJournal } from "./home.js";
import type { HostFlags } from "./host.js";
import { inform } from "./output.js";
import { cancelOnSignals } from "./signals.js";
import { prepareTemporal, type TemporalFlags } from "./temporal.js";

export interface BatchRuns extends Pick<BatchOptions, "signal" | "park"> {
  runs: Runs;
}

export async function withBatchRuns<T>(
  flags: HostFlags & TemporalFlags,
  work: (service: BatchRuns) => Promise<T>,
): Promise<T> {
  const { signal } = cancelOnSignals();
  async function lend(runs: Runs, park: () => Promise<void>): Promise<T> {
    try {
      return await work({ runs, signal, park });
    } finally {
      await runs.close();
    }
  }

  if (flags.temporal) {
    prepareTemporal();
    const { withClient } = await import("../temporal/connection.js");
    const { openRuns } = await import("../temporal/runs.js");
    return withClient(undefined, async (client) =>
      lend(await openRuns({ client, taskQueue: flags.taskQueue, files: flags.files }), async () =>
        inform("Starting no more runs. Those that have started go on at the workers."),
      ),
    );
  }
  const { openCliRuns } = await import("./runs.js");
  return withJournal((journal) => {
    const runs = openCliRuns(journal, flags, {
      recover: false,
      maxLiveRuns: Infinity,
      onError: (error, runId) => inform(`error: The run ${quote(runId)}: ${messageOf(error)}`),
    });
    return lend(runs, () => {
      inform("Stopping once the calls in flight have ended. A second signal stops at once.");
      return runs.close();
    });
  });
}
