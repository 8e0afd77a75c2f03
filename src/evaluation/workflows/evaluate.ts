// The evaluation of a whole workflow or an agent: a batch of its cases, each graded as it ends.

import type { Budget } from "../../generated/workflow.js";
import type { AnyWorkflow } from "../../language/workflow.js";
import type { Models } from "../../protocol/host.js";
import { Batch, type BatchOptions, type BatchRow } from "../../runs/batch/batch.js";
import type { Runs } from "../../runs/runs.js";
import { EVALUATION_TAG } from "../../runs/traffic.js";
import type { WorkflowBaseline } from "../baseline.js";
import { CaseFiles } from "../cases/case-files.js";
import { checkOptions } from "../evaluate.js";
import { type Gate, type GateOptions, readGate, saveBaseline } from "../gate.js";
import { readWorkflowCases, type WorkflowCase } from "./cases.js";
import { baselineOf, compare, type Earlier, readEarlier } from "./comparison.js";
import { checkGrader } from "./grader.js";
import { type CaseResult, figuresFor, shareNotCrashed, type WorkflowEvaluation } from "./scores.js";
import { type AgentVisit, type Subject, subjectOf, versionOf } from "./subject.js";
import { Trace } from "./trace.js";
import { deservesResume, type Job, type Trial, Trials } from "./trials.js";

export interface WorkflowGoals extends GateOptions {
  /** To evaluate just that. */
  agent?: AgentVisit;
  /** A workflow from `{ input, expected, status, output, toolCalls }` to booleans and numbers. */
  grader?: AnyWorkflow;
  /** The model for all of the grader's judges and agents. `models` does not apply to it. */
  graderModel?: string;
  /** Replace every node's own models. */
  models?: Models;
  /** The field of each case that holds the right output. Default: `expected`. */
  expected?: string;
  /** How often each case is run. */
  repeat?: number;
  /** How many cases are run at once. */
  concurrency?: number;
  /** From 0 to 1. With it, wrong answers fail the evaluation only if a share is below this. */
  minAccuracy?: number;
  /** Over all the runs, the grader's too. */
  budget?: Budget;
}

export interface WorkflowPlan
  extends Gate,
    Pick<WorkflowGoals, "concurrency" | "minAccuracy" | "budget"> {
  subject: Subject & Job;
  grader?: Job;
  cases: WorkflowCase[];
  files: CaseFiles;
  repeat: number;
  earlier?: Earlier;
}

const graderIn = ({ grader }: Pick<WorkflowPlan, "grader">): WorkflowBaseline["grader"] =>
  grader && { name: grader.workflow.name, digest: grader.version };

function graderJob(workflow: AnyWorkflow, model: string | undefined): Job {
  checkGrader(workflow);
  const models = model === undefined ? {} : { agent: model, judge: model };
  return { workflow, models, version: versionOf(workflow.definition, models) };
}

/** Reads and checks all that can be checked without a host. */
export function planWorkflowEvaluation(
  workflow: AnyWorkflow,
  casesFile: string,
  goals: WorkflowGoals,
): WorkflowPlan {
  checkOptions(goals);
  const { repeat = 1, models = {}, expected, concurrency, minAccuracy, budget } = goals;
  const gate = readGate(goals, goals.against);
  const subject = subjectOf(workflow, goals.agent);
  const grader = goals.grader && graderJob(goals.grader, goals.graderModel);
  const files = new CaseFiles();
  const cases = readWorkflowCases(subject, casesFile, { expected, hasGrader: !!grader }, files);
  return {
    ...{ ...gate, grader, cases, files, repeat, concurrency, minAccuracy, budget },
    subject: { ...subject, models, version: versionOf(subject.workflow.definition, models) },
    earlier: gate.baseline ? readEarlier(gate.baseline, cases, graderIn({ grader })) : undefined,
  };
}

export interface Running extends Pick<BatchOptions, "signal" | "park"> {
  runs: Runs;
  /** The same name goes on with the same runs, as long as the workflow and its models are the same. */
  name: string;
  /** Called before the first run. What it gives is told of each run that stops. */
  watch(batch: Batch): { add(row: BatchRow): void; stop(): void };
}

async function runTrials(
  { subject, grader, cases, files, repeat, concurrency, budget }: WorkflowPlan,
  { runs, name, signal, park, watch }: Running,
): Promise<{ trials: Trial[]; batch: Batch; models: string[] }> {
  const trials: Trial[] = [];
  /** The earlier runs whose failure is their result. */
  const results = new Set<string>();
  const batch = await Batch.open(runs, {
    ...{ concurrency, budget, signal, park },
    name: `${name}-${subject.version.slice(0, 8)}`,
    tags: [name, EVALUATION_TAG],
    workflow: subject.workflow,
    models: subject.models,
    // Round by round, so that more repeats leave the runs of the first as they were.
    inputs: Array.from({ length: repeat }, () => cases.map(({ input }) => input)).flat(),
    handOver: (input) => files.handOver(input),
    retries: (runId) => !results.has(runId),
    async after(row) {
      trials[row.index] = await scorer.score(cases[row.index % cases.length] as WorkflowCase, row);
    },
  });
  const scorer = new Trials(runs, batch, { subject, grader, signal });
  for (const { runId, workflow, error } of batch.earlier.values()) {
    if (!error || workflow !== subject.workflow.name) continue;
    if (!deservesResume(error, await Trace.of(runs, runId))) results.add(runId);
  }
  const display = watch(batch);
  try {
    for await (const row of batch.run()) display.add(row);
  } finally {
    display.stop();
  }
  return { trials, batch, models: [...scorer.models].sort() };
}

/** Whether wrong answers leave it passing. */
function isGoodEnough(
  { scores, results, comparison }: Pick<WorkflowEvaluation, "scores" | "results" | "comparison">,
  { minAccuracy, noWorse }: WorkflowPlan,
): boolean {
  if (noWorse && comparison?.worse) return false;
  const passing = results.filter(({ passed }) => passed).length / results.length;
  if (minAccuracy === undefined) return noWorse === true || passing === 1;
  if (shareNotCrashed(results) < minAccuracy) return false;
  const shares = Object.values(scores).filter(({ type }) => type === "boolean");
  if (shares.length === 0) return passing >= minAccuracy;
  return shares.every(({ mean }) => (mean ?? 0) >= minAccuracy);
}

export async function runWorkflowEvaluation(
  plan: WorkflowPlan,
  running: Running,
): Promise<WorkflowEvaluation> {
  const { subject, grader, cases, repeat, earlier } = plan;
  const startedAt = Date.now();
  const { trials, batch, models } = await runTrials(plan, running);
  const results = cases.map(({ name, input, expected }, index): CaseResult => {
    const runs = Array.from(
      { length: repeat },
      (_, n) => trials[n * cases.length + index] as Trial,
    );
    return { index, name, input, expected, passed: runs.every(({ passed }) => passed), runs };
  });
  const figures = figuresFor(results, repeat);
  const comparison = earlier && compare(results, earlier);
  const stop = trials.find(({ error }) => error?.source === "stopped")?.error;
  return {
    name: running.name,
    status: stop === undefined ? "complete" : stop.code === "cancelled" ? "cancelled" : "failed",
    workflow: subject.original.name,
    node: subject.agent?.name,
    grader: grader?.workflow.name,
    models,
    startedAt,
    passed: figures.errors === 0 && isGoodEnough({ ...figures, results, comparison }, plan),
    cases: cases.length,
    modelLabelled: cases.filter(({ modelLabelled }) => modelLabelled).length || undefined,
    repeat,
    ...figures,
    comparison,
    results,
    usage: batch.budget.usage,
  };
}

/** Writes the baseline, if one was asked for. Gives the reason if it may not be written. */
export function saveWorkflowBaseline(
  plan: WorkflowPlan,
  evaluation: WorkflowEvaluation,
): string | undefined {
  return saveBaseline(plan, evaluation, () => baselineOf(evaluation, graderIn(plan)));
}
