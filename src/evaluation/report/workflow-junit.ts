import { type JunitCase, junitXml } from "../../markup/junit.js";
import type { Gate } from "../gate.js";
import type { CaseResult, WorkflowEvaluation } from "../workflows/scores.js";
import { withGate } from "./gate.js";
import { problemsOf, subjectName, tellingRun } from "./workflow-wording.js";

function testOf(result: CaseResult): JunitCase {
  const { name, passed, runs } = result;
  const telling = tellingRun(result);
  const lines = runs.map(
    ({ runId, scores, local }) =>
      `run ${runId}: ${JSON.stringify(scores)}${local ? `, answered locally at ${local.join(", ")}` : ""}`,
  );
  return {
    name,
    seconds: runs.reduce((total, { durationMs }) => total + durationMs, 0) / 1000,
    ...(!passed && { [telling.error ? "error" : "failure"]: problemsOf(telling).join("\n") }),
    output: lines.join("\n"),
  };
}

/** One test for each case. */
export function workflowJunit(evaluation: WorkflowEvaluation, gate: Gate): string {
  const suite = { name: subjectName(evaluation), cases: evaluation.results.map(testOf) };
  return junitXml(withGate(suite, gate, evaluation));
}
