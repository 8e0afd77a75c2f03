// A whole workflow's or an agent's evaluation for the terminal. Long lists are cut: the JSON has them whole.
import { plural } from "../../base/wording.js";
import type { CaseResult, WorkflowEvaluation } from "../workflows/scores.js";
import { comparisonLines } from "./gate.js";
import { columns, firstOf, oneLine, section } from "./layout.js";
import { summary } from "./wording.js";
import {
  caseHeading,
  comparisonNotes,
  factsOf,
  hasError,
  problemsOf,
  type Rules,
  scoreTable,
  subjectName,
  tellingRun,
  verdictOf,
} from "./workflow-wording.js";

function caseLines(result: CaseResult): string[] {
  const run = tellingRun(result);
  const runId = run.error?.source === "grader" ? run.graderRunId : run.runId;
  const details = [...firstOf(problemsOf(run), oneLine), `run ${runId}`];
  return [oneLine(caseHeading(result)), ...details.map((line) => `  ${line}`)];
}

export function workflowText(evaluation: WorkflowEvaluation, rules: Rules): string {
  const { grader, results, comparison } = evaluation;
  const wrong = results.filter((result) => !result.passed && !hasError(result));
  const errored = results.filter(
    (result) => (tellingRun(result).error?.source ?? "stopped") !== "stopped",
  );
  return [
    `${subjectName(evaluation)}: ${summary(evaluation)}${grader ? `, graded by ${grader}` : ""}`,
    ...section("Scores", columns(scoreTable(evaluation))),
    "",
    ...columns(factsOf(evaluation)).map((line) => `  ${line}`),
    ...section(`${plural(wrong.length, "case")} did not pass`, firstOf(wrong, caseLines)),
    ...section("Errors", firstOf(errored, caseLines)),
    ...(comparison ? comparisonLines(comparison) : []),
    ...comparisonNotes(evaluation).map((note) => `  ${note}`),
    "",
    verdictOf(evaluation, rules),
  ].join("\n");
}
