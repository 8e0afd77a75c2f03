// What `run` and `resume` share: the host, Ctrl-C, progress, prompts and the report of the ending.
import type { Command } from "commander";
import type { JsonObject } from "../base/json.js";
import type { Journal } from "../journal/store.js";
import type { Definition } from "../language/definition.js";
import { isStoreFailure, type RunResult } from "../protocol/outcome.js";
import { LocalRuns } from "../runs/local-runs.js";
import type { Decisions } from "../runtime/questions.js";
import type { OwnOptions, WalkOptions } from "../runtime/walk.js";
import { LiveTextServer } from "../viewer/live-text.js";
import { addBudgetFlag, readBudget } from "./budget.js";
import { addHostFlags, type HostFlags, loadDotenv } from "./host.js";
import { nextSteps } from "./next-steps.js";
import { EXIT, inform } from "./output.js";
import { startProgress } from "./progress.js";
import { Prompts } from "./prompts.js";
import { reportResult } from "./result.js";
import { describeReuse } from "./reuse.js";
import { openResponders, type RunSetup } from "./runs.js";
import { cancelOnSignals } from "./signals.js";

export interface RunFlags extends HostFlags {
  budget?: string[];
  step?: boolean;
  json?: boolean;
  quiet?: boolean;
  /** Who answers at the prompts. */
  by?: string;
}

interface ForegroundRun extends RunSetup {
  /** Stored with a new run. */
  settings?: JsonObject;
  /** The run whose replies this one reuses. */
  reuse?: string;
  /** Flags that a later resume needs again, because the journal does not remember them. */
  repeat?: string[];
}

export function addRunFlags(command: Command): Command {
  return addBudgetFlag(addHostFlags(command))
    .option("--step", "show each request, and wait for Enter before making the call")
    .option("--json", "print the whole result")
    .option("--quiet", "show no progress");
}

type Options = Omit<WalkOptions, "host"> & OwnOptions;

/** Sees a run to an ending that needs nobody at this terminal, and reports that. */
export async function runInForeground(
  flags: RunFlags,
  begin: (options: Options) => Promise<RunResult>,
  goOn: (runId: string, options: Options & Decisions) => Promise<RunResult>,
  definition?: Definition,
): Promise<RunResult> {
  const controller = cancelOnSignals();
  const progress = startProgress({ quiet: flags.quiet || flags.step, definition });
  const prompts = new Prompts(controller);
  const options = {
    signal: controller.signal,
    watch: progress.onEvent,
    step: flags.step ? prompts.step.bind(prompts) : undefined,
  };
  const interactive = process.stdin.isTTY && process.stderr.isTTY && !flags.json;
  let result: RunResult;
  try {
    result = await begin({ ...options, budget: readBudget(flags.budget) });
    while (interactive && result.status === "waiting") {
      progress.stop();
      const decisions = await prompts.decide(result.questions);
      if (!decisions) break;
      result = await goOn(result.runId, { ...options, ...decisions, by: flags.by });
    }
  } finally {
    progress.stop();
    prompts.close();
  }
  reportResult(result, flags);
  if (result.status === "waiting" && controller.signal.aborted) process.exitCode = EXIT.cancelled;
  return result;
}

/** Lends `work` a service for this one run, whose host stays open from one prompt to the next. */
export async function withRunsFor<T>(
  journal: Journal,
  run: ForegroundRun,
  work: (runs: LocalRuns) => Promise<T>,
): Promise<T> {
  const responders = await openResponders(journal, run);
  const runs = new LocalRuns(journal, {
    recovery: "none",
    settings: run.settings,
    open: async () => ({ responder: responders.next() }),
    // The command reports what `work` throws.
    onError() {},
  });
  try {
    return await work(runs);
  } finally {
    await runs.close();
    await responders.close();
  }
}

/** `begin` starts or resumes the run. */
export function runLocally(
  journal: Journal,
  run: ForegroundRun,
  flags: RunFlags,
  begin: (runs: LocalRuns, options: Options) => Promise<RunResult>,
): Promise<void> {
  const { runId, definition, reuse, repeat } = run;
  if (run.flags.host !== undefined && !run.scenario && !run.directory)
    loadDotenv(run.flags, definition);
  return withRunsFor(journal, run, async (runs) => {
    const liveText = new LiveTextServer(journal.directory, runId);
    const withLiveText = <Given extends Options>(options: Given): Given => ({
      ...options,
      watch(event) {
        liveText.add(event);
        options.watch?.(event);
      },
    });
    const result = await runInForeground(
      flags,
      (options) => begin(runs, withLiveText(options)),
      (_, options) => runs.resumeAttached(runId, withLiveText(options)),
      definition,
    ).finally(() => liveText.close());
    if (isStoreFailure(result.error)) return;
    if (reuse !== undefined) inform(describeReuse(journal.reader(runId).events(), reuse));
    for (const line of nextSteps(result, journal.reader(runId).events(), repeat)) inform(line);
  });
}
