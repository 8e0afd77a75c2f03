// `run` and `resume` with --temporal. Import it only after `checkTemporalPackages`.

import { hasCode } from "../base/errors.js";
import { quote } from "../base/wording.js";
import type { Workflow } from "../language/workflow.js";
import type { RunEvent } from "../protocol/events.js";
import type { RunResult } from "../protocol/outcome.js";
import type { Decisions } from "../runtime/questions.js";
import type { ResumeOptions, StartOptions } from "../temporal/client.js";
import type { FollowOptions } from "../temporal/follow.js";
import { describeRun, findRun } from "../temporal/history.js";
import { DEFAULT_TASK_QUEUE } from "../temporal/protocol.js";
import { TemporalRuns } from "../temporal/runs.js";
import { type RunFlags, runInForeground } from "./foreground.js";
import { nextSteps, shellWord } from "./next-steps.js";
import { EXIT, inform, reportError } from "./output.js";
import { type TemporalFlags, withTemporal } from "./temporal.js";

type Options = ResumeOptions & FollowOptions;

function onNoWorker(taskQueue: string): void {
  const flag = taskQueue === DEFAULT_TASK_QUEUE ? "" : ` --task-queue ${shellWord(taskQueue)}`;
  inform(
    `Waiting for a worker on the task queue ${quote(taskQueue)}. To start one: docket worker${flag}`,
  );
}

function followInForeground(
  flags: RunFlags & TemporalFlags,
  begin: (runs: TemporalRuns, options: Options) => Promise<RunResult>,
  workflow?: Workflow,
): Promise<void> {
  return withTemporal(async (client) => {
    const runs = new TemporalRuns(client, { client, files: flags.files });
    let calls: RunEvent[] = [];
    const following = (options: Options): Options => ({
      ...options,
      onNoWorker,
      watch(event) {
        if (event.type === "run.start") calls = [];
        if (event.type.startsWith("call.")) calls.push(event);
        options.watch?.(event);
      },
    });
    try {
      const result = await runInForeground(
        flags,
        (options) => begin(runs, following(options)),
        (runId, options) => runs.resumeAttached(runId, following(options)),
        workflow?.definition,
      );
      const { status } = await describeRun(client, result.runId);
      if (status.name === "RUNNING")
        for (const line of nextSteps(result, calls, ["--temporal"])) inform(line);
    } catch (error) {
      if (!hasCode(error, "no_worker")) throw error;
      reportError(error, flags.json === true);
      process.exitCode = EXIT.cancelled;
    }
  });
}

export function runOnTemporal(
  workflow: Workflow,
  input: unknown,
  start: StartOptions,
  flags: RunFlags,
): Promise<void> {
  return followInForeground(
    flags,
    (runs, options) =>
      runs.runAttached(workflow, input, {
        ...start,
        ...options,
        budget: { ...start.budget, ...options.budget },
      }),
    workflow,
  );
}

export function resumeOnTemporal(
  name: string,
  decisions: Decisions,
  flags: RunFlags,
): Promise<void> {
  return followInForeground(flags, async (runs, options) => {
    const { workflowId } = await findRun(runs.client, name);
    return runs.resumeAttached(workflowId, { ...decisions, ...options });
  });
}
