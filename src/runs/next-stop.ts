// Waiting for a run to stop, whoever is running it.
import { setTimeout as sleep } from "node:timers/promises";
import { DocketError } from "../base/errors.js";
import { quote } from "../base/wording.js";
import type { Journal } from "../journal/store.js";
import type { RunResult } from "../protocol/outcome.js";
import { storedResult } from "../runtime/resume.js";
import { yieldIfBusy } from "../runtime/timers.js";
import { serviceClosed } from "./errors.js";
import type { LiveRuns } from "./live-runs.js";
import type { Recovery } from "./recovery.js";

const POLL_MS = 50;

interface Service {
  journal: Journal;
  live: LiveRuns;
  recovery: Recovery;
  isClosed(): boolean;
}

function untilAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

export async function nextStop(
  { journal, live: runs, recovery, isClosed }: Service,
  runId: string,
  signal: AbortSignal | undefined,
): Promise<RunResult> {
  for (;;) {
    // A caller may ask about thousands of runs that have stopped, one after another.
    await yieldIfBusy();
    signal?.throwIfAborted();
    const wanted = !runs.get(runId) && recovery.wants(runId);
    const live = wanted ? recovery.request(runId) : runs.get(runId);
    const result = live && (await untilAborted(live.stopped, signal));
    // An answer may have come while its host was closing.
    if (result && (result.status !== "waiting" || !recovery.wants(runId))) return result;
    if (result) continue;
    const { status } = journal.standing(runId);
    if (status !== "running" && !recovery.wants(runId)) {
      if (status === "interrupted") {
        const message = `The run ${quote(runId)} was interrupted, and nothing is running it. Resume it.`;
        throw new DocketError("run_interrupted", message);
      }
      const stored = storedResult(journal.reader(runId));
      if (stored) return stored;
    }
    if (isClosed()) throw serviceClosed();
    await sleep(POLL_MS);
  }
}
