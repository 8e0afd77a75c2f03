// What a client asks of a run that has started: to resume, to take answers, or to end.
import { setTimeout as sleep } from "node:timers/promises";
import {
  ApplicationFailure,
  type Client,
  WorkflowNotFoundError,
  WorkflowUpdateFailedError,
} from "@temporalio/client";
import { DocketError } from "../base/errors.js";
import { type JsonObject, NotJson, toJson } from "../base/json.js";
import { quote } from "../base/wording.js";
import type { Budget } from "../generated/workflow.js";
import type { RunStatus } from "../journal/listing.js";
import { AlreadyAnswered } from "../runs/errors.js";
import { mergeBudget } from "../runtime/meter.js";
import { Past } from "../runtime/past.js";
import { type Decisions, readDecisions } from "../runtime/questions.js";
import { keyOf } from "./connection.js";
import { type FollowOptions, PATIENCE_MS, POLL_MS } from "./follow.js";
import { describeRun, findRun } from "./history.js";
import { oversize, sizeOf } from "./limits.js";
import { summaryOf } from "./listing.js";
import {
  ANSWER_UPDATE,
  type Cursor,
  REFUSAL_QUERY,
  RESUME_UPDATE,
  type Refusal,
  type ResumeRequest,
  TERMINATE_SIGNAL,
} from "./protocol.js";
import { holdNamedFiles, sharedFiles, shareFiles } from "./shared-files.js";

/** How long a service's change to a run waits for a worker to take it. */
export const WORKER_MS = 30_000;

interface RequestOptions extends Decisions, Pick<FollowOptions, "signal" | "onNoWorker"> {
  budget?: Budget;
  files?: string;
}

export function checkFits(subject: string, value: unknown): void {
  const problem = oversize(subject, sizeOf(value));
  if (problem) throw new DocketError(problem.code, problem.message);
}

function noWorker(runId: string): DocketError {
  return new DocketError("no_worker", `No worker has taken up the run ${quote(runId)} yet.`);
}

function errorOf({ code, message, answer }: Refusal): DocketError {
  return answer ? new AlreadyAnswered(answer) : new DocketError(code, message);
}

function throwIfRefused(error: unknown): void {
  if (!(error instanceof WorkflowUpdateFailedError && error.cause instanceof ApplicationFailure))
    return;
  const { details, type, message } = error.cause;
  // A worker of the first release sends no details.
  throw errorOf(
    (details?.[0] as Refusal | undefined) ?? { code: type ?? "invalid_answer", message },
  );
}

function requestOf({ answers = {}, retry, by, budget = {} }: RequestOptions): ResumeRequest {
  // For its refusals: JSON would turn a limit that is no number into none.
  mergeBudget({}, budget);
  try {
    return { answers: toJson(answers) as JsonObject, retry, by, budget: { ...budget } };
  } catch (error) {
    if (!(error instanceof NotJson)) throw error;
    throw new DocketError("invalid_answer", `An answer is not JSON: ${error.message}.`);
  }
}

/** What is sent to the run. It then holds the files of the answers. */
async function prepareRequest(
  client: Client,
  runId: string,
  options: RequestOptions,
): Promise<ResumeRequest> {
  const files = sharedFiles(options.files, runId, keyOf(client));
  const request = requestOf({ ...options, answers: await shareFiles(options.answers, files) });
  checkFits("What the resume brings", request);
  await holdNamedFiles(request.answers, files);
  return request;
}

/** `cursor` is where the run's walk starts in its feed. A run whose workflow has closed has none. */
export async function requestResume(
  client: Client,
  name: string,
  options: RequestOptions,
): Promise<{ runId: string; cursor?: Cursor }> {
  const { signal = new AbortController().signal, onNoWorker } = options;
  const { workflowId: runId, taskQueue } = await findRun(client, name);
  const request = await prepareRequest(client, runId, options);
  const handle = client.workflow.getHandle(runId);
  const patience = setTimeout(() => onNoWorker?.(taskQueue), PATIENCE_MS);
  try {
    const send = (): Promise<Cursor> =>
      handle.executeUpdate<Cursor, [ResumeRequest]>(RESUME_UPDATE, { args: [request] });
    return { runId, cursor: await client.withAbortSignal(signal, send) };
  } catch (error) {
    throwIfRefused(error);
    if (signal.aborted)
      throw new DocketError(
        "no_worker",
        `No worker has taken up the resume of ${quote(runId)} yet.`,
      );
    if (!(error instanceof WorkflowNotFoundError)) throw error;
    // It has no open question, so this refuses any answer.
    readDecisions(new Past(), options);
    return { runId };
  } finally {
    clearTimeout(patience);
  }
}

/** Returns once the run has stored the decisions. */
export async function requestAnswer(
  client: Client,
  runId: string,
  options: RequestOptions,
): Promise<void> {
  const request = await prepareRequest(client, runId, options);
  const handle = client.workflow.getHandle(runId);
  const signal = AbortSignal.timeout(WORKER_MS);
  try {
    const send = () => handle.executeUpdate(ANSWER_UPDATE, { args: [request] });
    await client.withAbortSignal(signal, send);
  } catch (error) {
    throwIfRefused(error);
    if (signal.aborted) throw noWorker(runId);
    if (!(error instanceof WorkflowNotFoundError)) throw error;
    // The workflow has closed, but can still say whether it had these very answers.
    const refusal = await handle.query<Refusal | undefined, [ResumeRequest]>(
      REFUSAL_QUERY,
      request,
    );
    if (refusal) throw errorOf(refusal);
  }
}

/** Gives the run's status once its workflow has closed, which it may have done before. */
export async function requestEnd(client: Client, runId: string): Promise<RunStatus> {
  const giveUpAt = Date.now() + WORKER_MS;
  let run = await describeRun(client, runId);
  await client.workflow
    .getHandle(runId)
    .signal(TERMINATE_SIGNAL)
    .catch((error) => {
      if (!(error instanceof WorkflowNotFoundError)) throw error;
    });
  while (run.status.name === "RUNNING") {
    if (Date.now() > giveUpAt) throw noWorker(runId);
    await sleep(POLL_MS);
    run = await describeRun(client, runId);
  }
  return summaryOf(run).status;
}
