// What the terminal, the page and the JUnit file all say of a whole workflow's or an agent's evaluation.
import { shortened } from "../../base/printable.js";
import { listOf, plural } from "../../base/wording.js";
import { formatDuration, money } from "../../runs/tree/describe.js";
import type { WorkflowGoals } from "../workflows/evaluate.js";
import type { Mismatch } from "../workflows/expected.js";
import { EXPECTED } from "../workflows/grader.js";
import type { CaseResult, Estimate, WorkflowEvaluation } from "../workflows/scores.js";
import type { Trial } from "../workflows/trials.js";
import { formatScore, gateRule } from "./gate.js";
import { percent, type Table } from "./wording.js";

export type Rules = Pick<WorkflowGoals, "minAccuracy" | "noWorse">;

const LONGEST_VALUE = 200;

export const subjectName = ({ workflow, node }: WorkflowEvaluation): string =>
  node === undefined ? workflow : `${workflow}/${node}`;

export function scoreTable({ scores, repeat }: WorkflowEvaluation): Table {
  const withRepeats = (cell: string): string[] => (repeat > 1 ? [cell] : []);
  return [
    ["score", "cases", "mean", "95% interval", ...withRepeats("every time")],
    ...Object.entries(scores).map(([name, { type, cases, mean, interval, everyTime = null }]) => [
      name,
      String(cases),
      formatScore(mean, type),
      interval?.map((end) => formatScore(end, type)).join(" to ") ?? "-",
      ...withRepeats(percent(everyTime)),
    ]),
  ];
}

function amount({ mean, interval }: Estimate, format: (value: number) => string): string {
  if (mean === null) return "unknown";
  const [low, high] = interval?.map(format) ?? [];
  return low === high ? format(mean) : `${format(mean)} (${low} to ${high})`;
}

/** What stands beside the scores. */
export function factsOf(evaluation: WorkflowEvaluation): [name: string, value: string][] {
  const { perCase, statuses, everyTime, local } = evaluation;
  const counts = Object.entries(statuses).map(([status, count]) => `${count} ${status}`);
  const facts = {
    "cost a case": amount(perCase.costUsd, money),
    "time a case": amount(perCase.durationMs, formatDuration),
    runs: counts.join(", "),
    "passed every time": everyTime !== undefined && `${percent(everyTime)} of the cases`,
    "answered locally":
      local && `${plural(local.answers, "judge request")}, in ${plural(local.cases, "case")}`,
  };
  return Object.entries(facts).filter((fact): fact is [string, string] => !!fact[1]);
}

function describeMismatch({ path, expected, actual }: Mismatch): string {
  const [wanted, got] = [expected, actual].map((value) =>
    value === undefined ? "nothing" : shortened(JSON.stringify(value), LONGEST_VALUE),
  );
  return `${path || "output"}: expected ${wanted}, got ${got}`;
}

/** Why a run did not pass. */
export function problemsOf({ passed, error, status, reason, mismatches, scores }: Trial): string[] {
  if (error)
    return [
      `${error.source === "stopped" ? "" : `${error.source} error, `}${error.code}: ${error.message}`,
    ];
  if (passed) return [];
  const refused = Object.keys(scores).filter((name) => name !== EXPECTED && scores[name] === false);
  return [
    ...(status === "complete" ? [] : [reason ? `${status}: ${reason}` : status]),
    ...(mismatches ?? []).map(describeMismatch),
    ...(refused.length > 0 ? [`the grader says no to ${listOf(refused, "and")}`] : []),
  ];
}

export const hasError = ({ runs }: CaseResult): boolean => runs.some(({ error }) => error);

/** The run that tells most about a case: the first with an error, or else the first that did not pass. */
export function tellingRun({ runs }: CaseResult): Trial {
  return (runs.find(({ error }) => error) ??
    runs.find(({ passed }) => !passed) ??
    runs[0]) as Trial;
}

export function caseHeading({ name, runs }: CaseResult): string {
  const passes = runs.filter(({ passed }) => passed).length;
  const notes = [
    ...(runs.length > 1 ? [`passed ${passes} of ${runs.length}`] : []),
    ...(runs.some(({ local }) => local) ? ["answered locally"] : []),
  ];
  return notes.length === 0 ? name : `${name} (${notes.join(", ")})`;
}

/** Whether it passed, and why. */
export function verdictOf(evaluation: WorkflowEvaluation, { minAccuracy, noWorse }: Rules): string {
  const { status, passed, cases, errors, results, comparison } = evaluation;
  if (status !== "complete")
    return `Stopped: ${errors} of ${plural(cases, "case")} without a result. The scores leave out what was not reached.`;
  const crashes = results.flatMap(({ runs }) => runs).filter(({ crashed }) => crashed).length;
  const reasons = [
    `${results.filter((result) => result.passed).length} of ${plural(cases, "case")} passed`,
    ...(crashes > 0 ? [`${plural(crashes, "run")} crashed`] : []),
    ...(minAccuracy === undefined ? [] : [`the minimum for each share is ${percent(minAccuracy)}`]),
    ...(noWorse && comparison ? [gateRule(comparison)] : []),
    plural(errors, "error"),
  ];
  return `${passed ? "Passed" : "Failed"}: ${reasons.join("; ")}.`;
}

export function comparisonNotes({ comparison }: WorkflowEvaluation): string[] {
  const count = comparison?.changedExpectations;
  return count ? [`In the baseline, ${plural(count, "case")} expected something else.`] : [];
}
