// What `docket serve` and `docket view` share: the server on a run service, until a signal.
import { once } from "node:events";
import { messageOf } from "../base/errors.js";
import { quote } from "../base/wording.js";
import type { ServerOptions } from "../server/context.js";
import { LiveTexts, readLiveText } from "../viewer/live-text.js";
import { refuseFlag } from "./flag-values.js";
import { withJournal } from "./home.js";
import type { HostFlags } from "./host.js";
import { resumeCommand } from "./next-steps.js";
import { inform, print } from "./output.js";
import { cancelOnSignals } from "./signals.js";
import { type TemporalFlags, withTemporal } from "./temporal.js";

export interface ListenFlags extends HostFlags, TemporalFlags {
  port?: string;
}

interface Listening extends Omit<ServerOptions, "runs"> {
  /** Whether it goes on with interrupted and due runs. */
  recover: boolean;
  /** What to say once it listens, given where the runs are. */
  announce(place: string): string;
}

export function readPort(written = "0"): number {
  if (/^\d+$/.test(written) && Number(written) <= 65_535) return Number(written);
  return refuseFlag("--port", "a number from 0 to 65535", written);
}

function report(error: unknown, runId?: string): void {
  const subject = runId === undefined ? "" : `The run ${quote(runId)} cannot go on: `;
  inform(`error: ${subject}${messageOf(error)}`);
}

async function serveUntil(
  stop: AbortSignal,
  options: ServerOptions,
  announcement: string,
): Promise<void> {
  try {
    // Runs that cannot be read are reported here, and not only to callers.
    await options.runs.list({ limit: 1 });
    const { startServer } = await import("../server/server.js");
    const server = await startServer({ ...options, onError: report });
    print(server.url);
    inform(announcement);
    if (!stop.aborted) await once(stop, "abort");
    inform("Stopping once the calls in flight have ended. A second signal stops at once.");
    await server.close();
  } finally {
    await options.runs.close();
  }
}

export async function listen(
  flags: ListenFlags,
  { recover, announce, ...given }: Listening,
): Promise<void> {
  const { signal } = cancelOnSignals();
  const options = { ...given, resumeCommand: (runId: string) => resumeCommand(runId, flags) };
  const maxLiveRuns = given.limits?.liveRuns;
  if (flags.temporal) {
    return withTemporal(async (client) => {
      const { keyOf } = await import("../temporal/connection.js");
      const { openRuns } = await import("../temporal/runs.js");
      const { sharedFiles, UPLOADS } = await import("../temporal/shared-files.js");
      const { readHeartbeats } = await import("../temporal/live-text.js");
      const files = sharedFiles(flags.files, UPLOADS, keyOf(client));
      const { taskQueue } = flags;
      const runs = await openRuns({ client, taskQueue, files: flags.files, maxLiveRuns });
      const liveText = (runId: string) => readHeartbeats(client, runId);
      const place = `Temporal's namespace ${client.options.namespace}`;
      await serveUntil(signal, { ...options, runs, files, liveText }, announce(place));
    });
  }
  const { openCliRuns } = await import("./runs.js");
  return withJournal(async (journal) => {
    // Recovery begins at once, and would report an unreadable journal a second time.
    journal.page({ limit: 1 });
    const own = new LiveTexts();
    const runs = openCliRuns(journal, flags, {
      recover,
      maxLiveRuns,
      onError: report,
      onEvent: (runId, event) => own.add(runId, event),
    });
    const liveText = async (runId: string) =>
      own.of(runId) ?? readLiveText(journal.directory, runId);
    await serveUntil(
      signal,
      { ...options, runs, journal, files: journal, liveText },
      announce(journal.directory),
    );
  });
}
