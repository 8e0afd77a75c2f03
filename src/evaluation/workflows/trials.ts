// A trial is one run of one case, with its grading.

import { DocketError, type ErrorInfo } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import type { AnyWorkflow } from "../../language/workflow.js";
import type { Models } from "../../protocol/host.js";
import type { Batch, BatchRun } from "../../runs/batch/batch.js";
import type { Runs } from "../../runs/runs.js";
import type { Score } from "../baseline.js";
import type { WorkflowCase } from "./cases.js";
import { type Mismatch, mismatchesOf } from "./expected.js";
import { EXPECTED, scoresIn } from "./grader.js";
import { Trace } from "./trace.js";

/** Why a trial has no result. */
export interface TrialError {
  /** `run`: neither a model's doing nor the workflow's. `stopped`: by the budget or a signal. */
  source: "provider" | "grader" | "run" | "stopped";
  code: string;
  message: string;
}

export interface Trial {
  runId: string;
  /** The run's, or `pending` if it was never started. */
  status: BatchRun["status"];
  output?: Json;
  /** Why the run escalated, failed or waits. */
  reason?: string;
  /** No error or crash, and every yes-or-no score is true. With no such score, the run must be complete. */
  passed: boolean;
  /** Set when the run failed other than at an `end` node. A grader may find no fault with no output. */
  crashed?: true;
  /** Empty after an error. */
  scores: Record<string, Score>;
  mismatches?: Mismatch[];
  error?: TrialError;
  graderRunId?: string;
  /** Without the grader's. Null if a reply had no price. */
  costUsd: number | null;
  durationMs: number;
  /** The addresses of the calls that a learned judge answered. */
  local?: string[];
}

export interface Job {
  workflow: AnyWorkflow;
  models?: Models;
  /** Another version gets other runs. */
  version: string;
}

interface Examined {
  run: BatchRun;
  trace: Trace;
  error?: TrialError;
}

/** Failures that say nothing about the workflow. */
const FAULTS = ["unpriced_reply", "replay_mismatch", "internal_error"];

/** A failure of the workflow's own is a result, which a second try might better by luck. */
export function deservesResume(error: ErrorInfo, trace: Trace): boolean {
  return trace.failedAt(error) || FAULTS.includes(error.code);
}

const errorFrom = (
  source: TrialError["source"],
  { code, message }: Omit<ErrorInfo, "address">,
): TrialError => ({ source, code, message });

function reasonOf({ escalation, error, questions = [], status }: BatchRun): string | undefined {
  if (error) return `${error.code}: ${error.message}`;
  return status === "waiting" ? questions[0]?.question : escalation?.reason;
}

export class Trials {
  /** Those that answered in the cases' runs. */
  readonly models = new Set<string>();

  constructor(
    private readonly runs: Runs,
    private readonly batch: Batch,
    private readonly jobs: { subject: Job; grader?: Job; signal?: AbortSignal },
  ) {}

  /** Scores a case's run, once that has stopped. */
  async score({ input, expected, cells }: WorkflowCase, first: BatchRun): Promise<Trial> {
    const { run, trace, error } = await this.#settle(first, this.jobs.subject, input);
    const { runId, status, output, usage } = run;
    const { durationMs, local, toolCalls } = trace;
    for (const model of trace.models) this.models.add(model);
    const trial: Trial = {
      ...{ runId, status, output, reason: reasonOf(run), passed: false, scores: {} },
      ...{ costUsd: usage.costUsd, durationMs, ...(local.length > 0 && { local }) },
    };
    if (error) return { ...trial, error };

    const graded = { input, expected: expected ?? null, status, output: output ?? null, toolCalls };
    const { scores = {}, ...grading } = await this.#grade(runId, graded);
    if (grading.error) return { ...trial, ...grading };
    if (expected !== undefined) {
      const mismatches = status === "complete" ? mismatchesOf(expected, output, cells) : undefined;
      trial.scores[EXPECTED] = mismatches?.length === 0;
      if (mismatches?.length) trial.mismatches = mismatches;
    }
    trial.scores = { ...trial.scores, ...scores };
    const verdicts = Object.values(trial.scores).filter((score) => typeof score === "boolean");
    if (status === "failed" && run.error?.code !== "ended")
      return { ...trial, ...grading, crashed: true };
    const passed = verdicts.length > 0 ? !verdicts.includes(false) : status === "complete";
    return { ...trial, ...grading, passed };
  }

  async #grade(
    runId: string,
    input: Json,
  ): Promise<Partial<Pick<Trial, "scores" | "error" | "graderRunId">>> {
    const { grader } = this.jobs;
    if (!grader) return {};
    const { run, error } = await this.#settle(
      await this.#also(runId, grader, input),
      grader,
      input,
    );
    if (error?.source === "stopped") return { error };
    const graderRunId = run.runId;
    const problem = error ?? run.error;
    if (problem) return { graderRunId, error: errorFrom("grader", problem) };
    const scores =
      run.status === "complete" ? scoresIn(run.output) : `The grader's run is ${run.status}.`;
    if (typeof scores !== "string") return { graderRunId, scores };
    return { graderRunId, error: { source: "grader", code: "invalid_grade", message: scores } };
  }

  #also(after: string, job: Job, input: Json): Promise<BatchRun> {
    return this.batch.runAlso([after, job.version], job.workflow, input, job.models);
  }

  /** A provider's error that a run caught is final in that run, so a later try takes a new one. */
  async #settle(run: BatchRun, job: Job, input: Json): Promise<Examined> {
    const examined = await this.#examine(run);
    const isCaught = examined.error?.source === "provider" && !examined.trace.failedAt(run.error);
    if (!isCaught || run.isFresh) return examined;
    return this.#settle(await this.#also(run.runId, job, input), job, input);
  }

  async #examine(run: BatchRun): Promise<Examined> {
    const stopped = this.#stopOf(run);
    const trace = await Trace.of(this.runs, run.runId).catch((error) => {
      if (!(error instanceof DocketError) || error.code !== "unknown_run") throw error;
    });
    if (!trace) {
      // It never started: the evaluation had stopped, or a model cannot take one of its files.
      return {
        run,
        trace: new Trace(),
        error: stopped ?? errorFrom("run", run.error as ErrorInfo),
      };
    }
    return { run, trace, error: stopped ?? this.#errorOf(run, trace) };
  }

  #stopOf({ status, error, questions = [], wakeAt = Infinity }: BatchRun): TrialError | undefined {
    const { refusal } = this.batch.budget;
    const isParked = status === "waiting" && questions.length === 0 && wakeAt <= Date.now();
    const isCut =
      error?.code === "budget_exhausted" &&
      (error.message === refusal || this.jobs.signal?.aborted);
    const hasStopped = ["complete", "escalated", "failed", "waiting", "terminated"].includes(
      status,
    );
    if (hasStopped && !isParked && !isCut) return undefined;
    return refusal === undefined
      ? { source: "stopped", code: "cancelled", message: "The evaluation was cancelled." }
      : { source: "stopped", code: "budget_exhausted", message: refusal };
  }

  #errorOf({ status, error, questions = [] }: BatchRun, trace: Trace): TrialError | undefined {
    if (trace.providerError) return errorFrom("provider", trace.providerError);
    if (error && FAULTS.includes(error.code)) return errorFrom("run", error);
    if (status === "terminated")
      return { source: "run", code: "run_terminated", message: "The run was terminated." };
    const unknown = questions.find(({ tool, approval }) => tool !== undefined && !approval);
    return unknown && { source: "run", code: "outcome_unknown", message: unknown.question };
  }
}
