// `docket resume --due`: takes each run whose time has come as far as it can go unattended.
import { DocketError, messageOf } from "../base/errors.js";
import { formatTime } from "../base/time.js";
import type { Journal } from "../journal/store.js";
import type { RunResult } from "../protocol/outcome.js";
import { type RunFlags, withRunsFor } from "./foreground.js";
import { EXIT, inform, print, printJson } from "./output.js";
import { describeError } from "./result.js";
import { cancelOnSignals } from "./signals.js";
import { returnToRun } from "./stored-run.js";

/** A run that could not be resumed is still `waiting`, and has the cause as its `error`. */
type Woken = Pick<RunResult, "runId" | "status" | "error" | "wakeAt">;

/** Undefined if another process has taken the run, or deleted it, since it was listed. */
async function wake(
  journal: Journal,
  runId: string,
  given: RunFlags,
  signal: AbortSignal,
): Promise<Woken | undefined> {
  try {
    const setup = await returnToRun(journal.reader(runId).header(), given);
    const result = await withRunsFor(journal, setup, (runs) =>
      runs.wakeAttached(runId, { signal }),
    );
    if (!result) return undefined;
    const { state, ...woken } = result;
    return woken;
  } catch (error) {
    const code = error instanceof DocketError ? error.code : "internal_error";
    if (code === "run_claimed" || code === "unknown_run") return undefined;
    return { runId, status: "waiting", error: { code, message: messageOf(error), address: "" } };
  }
}

function describe({ runId, status, error, wakeAt }: Woken): string {
  const until = wakeAt === undefined ? "" : ` until ${formatTime(wakeAt)}`;
  if (!error) return `${runId}: ${status}${until}`;
  return `${runId}: ${status === "waiting" ? "not resumed" : status}: ${describeError(error)}`;
}

export async function resumeDue(journal: Journal, flags: RunFlags): Promise<void> {
  const { signal } = cancelOnSignals();
  const results: Woken[] = [];
  for (const runId of journal.due()) {
    if (signal.aborted) break;
    const result = await wake(journal, runId, flags, signal);
    if (!result) continue;
    results.push(result);
    if (!flags.json) print(describe(result));
  }
  if (flags.json) printJson(results);
  else if (results.length === 0 && !flags.quiet) inform("No run is due.");
  if (signal.aborted) process.exitCode = EXIT.cancelled;
  else if (results.some(({ error }) => error)) process.exitCode = EXIT.failed;
}
