// The trials of a workflow's cases to the figures of its evaluation.
import { getOwn, type Json, type JsonObject } from "../../base/json.js";
import { type Interval, mean, meanInterval } from "../../base/statistics.js";
import type { Usage } from "../../protocol/usage.js";
import type { Score } from "../baseline.js";
import { type BaselineComparison, meanScore } from "../gate.js";
import { wilson } from "../statistics.js";
import { EXPECTED } from "./grader.js";
import type { Trial, TrialError } from "./trials.js";

export interface CaseResult {
  /** Among the cases, from 0. */
  index: number;
  /** Where the case was written, then its `name` or `id` if it has one. */
  name: string;
  input: JsonObject;
  expected?: Json;
  /** Every time. */
  passed: boolean;
  /** One for each repeat. */
  runs: Trial[];
}

/** Over the cases, each being the average of its repeats. */
export interface Estimate {
  mean: number | null;
  interval: Interval | null;
}

export interface ScoreFigures extends Estimate {
  type: "boolean" | "number";
  /** How many cases it is the mean of. */
  cases: number;
  /** With `repeat`, for yes or no: the share of those cases that got a yes every time. */
  everyTime?: number;
}

export interface WorkflowEvaluation {
  /** A tag of all its runs. */
  name: string;
  /** `failed`: the budget stopped it. The cases that it did not reach count as errors. */
  status: "complete" | "failed" | "cancelled";
  workflow: string;
  /** The agent's label, with its parents', if just that was evaluated. */
  node?: string;
  grader?: string;
  /** Those that answered, as far as the replies say, without the grader's. */
  models: string[];
  /** In milliseconds since 1970. */
  startedAt: number;
  passed: boolean;
  cases: number;
  /** How many of them expect what a model answered, if any do. */
  modelLabelled?: number;
  repeat: number;
  /** How many cases have no result in some repeat. `errored` lists them. */
  errors: number;
  scores: Record<string, ScoreFigures>;
  /** With `repeat`: the share of cases that passed every time. */
  everyTime?: number;
  /** What one run of a case took, without its grader. */
  perCase: { costUsd: Estimate; durationMs: Estimate };
  /** How many runs had each status. */
  statuses: Partial<Record<Trial["status"], number>>;
  /** If a learned judge answered: how many requests, in how many cases. */
  local?: { answers: number; cases: number };
  comparison?: BaselineComparison & {
    /** How many of the paired cases expected something else then. */
    changedExpectations: number;
  };
  errored: ({ index: number; name: string; runId: string } & TrialError)[];
  results: CaseResult[];
  /** Of all the runs, the grader's too. */
  usage: Usage;
}

export const wasReached = ({ error }: Trial): boolean => error?.source !== "stopped";

export function shareNotCrashed(results: CaseResult[]): number {
  return meanScore(results.flatMap(({ runs }) => runs.map(({ crashed }) => !crashed)));
}

/** A score in each repeat that has it. */
export function scoresOf(runs: Trial[], name: string): Score[] {
  return runs.flatMap(({ scores }) => getOwn(scores, name) ?? []);
}

export function scoreNames(results: CaseResult[]): string[] {
  const hasExpected = results.some(({ expected }) => expected !== undefined);
  const names = results.flatMap(({ runs }) => runs.flatMap(({ scores }) => Object.keys(scores)));
  return [...new Set([...(hasExpected ? [EXPECTED] : []), ...names])];
}

function figuresOf(results: CaseResult[], name: string, repeat: number): ScoreFigures {
  const isShare = results.every(({ runs }) =>
    scoresOf(runs, name).every((score) => typeof score === "boolean"),
  );
  const means = results.flatMap(({ runs, expected }) => {
    // An error is never a pass, so it stays in a share as a no. A number has no such value.
    const isOwed = isShare && (name !== EXPECTED || expected !== undefined);
    const errors = isOwed ? runs.filter((run) => run.error && wasReached(run)) : [];
    const scores = [...scoresOf(runs, name), ...errors.map(() => false)];
    return scores.length === 0 ? [] : meanScore(scores);
  });
  const [centre, cases] = [mean(means), means.length];
  if (!isShare) return { type: "number", mean: centre, interval: meanInterval(means), cases };
  if (centre === null) return { type: "boolean", mean: null, interval: null, cases };
  const everyTime = means.filter((share) => share === 1).length / cases;
  const interval = wilson(centre, cases);
  return { type: "boolean", mean: centre, interval, cases, ...(repeat > 1 && { everyTime }) };
}

/** Of the runs that came to a result. Nothing can be said if one of their amounts is unknown. */
function amountOf(results: CaseResult[], field: "costUsd" | "durationMs"): Estimate {
  const amounts = results.map(({ runs }) =>
    runs.filter(({ error }) => !error || error.source === "grader").map((run) => run[field]),
  );
  if (amounts.some((repeats) => repeats.includes(null))) return { mean: null, interval: null };
  const means = amounts.flatMap((repeats) => mean(repeats as number[]) ?? []);
  const interval = meanInterval(means);
  return { mean: mean(means), interval: interval && [Math.max(0, interval[0]), interval[1]] };
}

type Figures = "errors" | "scores" | "everyTime" | "perCase" | "statuses" | "local" | "errored";

export function figuresFor(
  results: CaseResult[],
  repeat: number,
): Pick<WorkflowEvaluation, Figures> {
  const errored = results.flatMap(({ index, name, runs }) => {
    const run = runs.find(({ error }) => error);
    return run?.error ? { index, name, runId: run.runId, ...run.error } : [];
  });
  const trials = results.flatMap(({ runs }) => runs);
  const statuses: WorkflowEvaluation["statuses"] = {};
  for (const { status } of trials) statuses[status] = (statuses[status] ?? 0) + 1;
  const local = {
    answers: trials.flatMap((trial) => trial.local ?? []).length,
    cases: results.filter(({ runs }) => runs.some((trial) => trial.local)).length,
  };
  const reached = results.filter(({ runs }) => runs.every(wasReached));
  const everyTime = repeat > 1 ? mean(reached.map(({ passed }) => Number(passed))) : null;
  return {
    errors: errored.length,
    scores: Object.fromEntries(
      scoreNames(results).map((name) => [name, figuresOf(results, name, repeat)]),
    ),
    ...(everyTime !== null && { everyTime }),
    perCase: { costUsd: amountOf(results, "costUsd"), durationMs: amountOf(results, "durationMs") },
    statuses,
    ...(local.answers > 0 && { local }),
    errored,
  };
}
