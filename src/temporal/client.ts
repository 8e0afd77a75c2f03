// Starting and resuming runs on Temporal. A run's id is the id of its Temporal workflow.

import {
  type Client,
  WorkflowExecutionAlreadyStartedError,
  WorkflowIdReusePolicy,
} from "@temporalio/client";
import { DocketError } from "../base/errors.js";
import type { Json } from "../base/json.js";
import { quote } from "../base/wording.js";
import type { Budget } from "../generated/workflow.js";
import { checkTags } from "../journal/tags.js";
import type { Workflow } from "../language/workflow.js";
import type { Models } from "../protocol/host.js";
import type { RunResult } from "../protocol/outcome.js";
import { mergeBudget } from "../runtime/meter.js";
import { checkModels } from "../runtime/options.js";
import type { Decisions } from "../runtime/questions.js";
import { checkRunId, newHeader, newRunId, readInput } from "../runtime/run.js";
import { keyOf, withClient } from "./connection.js";
import { closedResult, type FollowOptions, follow } from "./follow.js";
import { DEFAULT_TASK_QUEUE, type Memo, RUN_WORKFLOW, type RunStart } from "./protocol.js";
import { checkFits, requestResume } from "./requests.js";
import { searchAttributes } from "./search-keys.js";
import { checkFolder, holdNamedFiles, sharedFiles, shareFiles } from "./shared-files.js";

interface ClientOptions extends Omit<FollowOptions, "watch" | "leave"> {
  /** Default: a connection from Temporal's standard environment, for this call alone. */
  client?: Client;
  /** Replaces the limits in force, field by field. `Infinity` lifts one. */
  budget?: Budget;
  /** The folder of files that is shared with the workers. A run with files needs it. */
  files?: string;
}

export interface RunOptions extends ClientOptions {
  runId?: string;
  /** Texts to find the run by. */
  tags?: string[];
  /** Default: `docket`. */
  taskQueue?: string;
  /** Replace every node's own models. */
  models?: Models;
}

export interface ResumeOptions extends ClientOptions, Decisions {}

/** With what only Docket's own commands may give. */
export type StartOptions = RunOptions & FollowOptions & Pick<RunStart, "script">;

/** Gives the ids of the run and of its execution once Temporal has stored it. */
export async function startRun(
  workflow: Workflow<unknown, unknown>,
  given: unknown,
  options: StartOptions,
): Promise<{ runId: string; executionId: string }> {
  const { runId = newRunId(), taskQueue = DEFAULT_TASK_QUEUE, models = {}, tags, script } = options;
  const { definition, name } = workflow;
  checkRunId(runId);
  checkModels(models);
  if (tags !== undefined) checkTags(tags);
  const key = keyOf(options.client);
  const files = sharedFiles(options.files, runId, key);
  const input = readInput(workflow, await shareFiles(given, files));
  // A scenario reads no file.
  if (!script) {
    await holdNamedFiles(input, files);
    checkFolder({ definition, input }, files);
  }
  const start: RunStart = {
    header: newHeader(workflow, { runId, input, models, tags }),
    budget: mergeBudget(definition.budget, options.budget),
    script: script && { replies: script.replies, inherited: {}, tools: script.tools },
    stopped: options.signal?.aborted,
    ...(key && { encrypted: true }),
  };
  checkFits("The workflow with its input", start);
  return withClient(options.client, async (client) => {
    try {
      const handle = await client.workflow.start(RUN_WORKFLOW, {
        workflowId: runId,
        workflowIdReusePolicy: WorkflowIdReusePolicy.REJECT_DUPLICATE,
        taskQueue,
        args: [start],
        memo: { workflow: name, ...(tags && { tags }) } satisfies Memo,
        typedSearchAttributes: await searchAttributes(client, { workflow: name, tags }),
      });
      return { runId, executionId: handle.firstExecutionRunId };
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
      throw new DocketError(
        "run_exists",
        `A run ${quote(runId)} already exists on Temporal. Resume it, or choose another id.`,
      );
    }
  });
}

export async function runWith(
  workflow: Workflow<unknown, unknown>,
  given: unknown,
  options: StartOptions,
): Promise<RunResult> {
  const { runId } = await startRun(workflow, given, options);
  return withClient(options.client, (client) => follow(client, runId, [0, 0], options));
}

/** Starts a run on Temporal and follows it until it ends or waits. The workers supply the host. */
export function run<Input, Output>(
  workflow: Workflow<Input, Output>,
  input: NoInfer<Input> = {} as Input,
  options: RunOptions = {},
): Promise<RunResult<Output>> {
  return runWith(workflow, input, options) as Promise<RunResult<Output>>;
}

/** Follows a run that is under way, takes a stopped one further, or gives a finished one's result. */
export function resume<Output = Json>(
  name: string,
  options: ResumeOptions = {},
): Promise<RunResult<Output>> {
  return withClient(options.client, async (client) => {
    const { runId, cursor } = await requestResume(client, name, options);
    const result = cursor ? follow(client, runId, cursor, options) : closedResult(client, runId);
    return result as Promise<RunResult<Output>>;
  });
}
