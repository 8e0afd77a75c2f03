// Runs one scenario on the real engine, and compares its ending with what it expects.
import type { Definition } from "../language/definition.js";
import { DocketError } from "../language/errors.js";
import type { RunEvent } from "../language/events.js";
import type { Expectation } from "../language/generated/scenarios.js";
import type { Json } from "../language/json.js";
import { allNodes } from "../language/nodes.js";
import type { RunResult } from "../language/outcome.js";
import { didYouMean, quote } from "../language/wording.js";
import type { Workflow } from "../language/workflow.js";
import { runWith } from "../runtime/run.js";
import { differences, onlyKeysOf } from "./differences.js";
import type { Scenario } from "./scenario-file.js";
import { createScript } from "./script.js";

export interface ScenarioResult {
  name: string;
  passed: boolean;
  /** Why it did not pass. */
  problems: string[];
  /** Absent if the run was refused. */
  result?: RunResult;
  events: RunEvent[];
}

function statusProblem(
  expect: Expectation,
  { status, error, escalation, questions }: RunResult,
): string | undefined {
  const expected =
    expect.status ?? (expect.error ? "failed" : expect.escalation ? "escalated" : "complete");
  if (status === expected) return undefined;
  const why = error
    ? ` (${error.code} at ${error.address || "the end"}: ${error.message})`
    : escalation
      ? ` (at ${escalation.address}: ${escalation.reason})`
      : questions
        ? ` (for an answer at ${questions[0]?.address})`
        : "";
  return `status: expected ${expected}, got ${status}${why}`;
}

function valueProblems(expect: Expectation, result: RunResult): string[] {
  const partial = (["state", "usage", "error", "escalation"] as const).flatMap((field) => {
    const expected = expect[field];
    return expected
      ? differences(field, expected, onlyKeysOf(expected, result[field] as Json))
      : [];
  });
  return expect.output === undefined
    ? partial
    : [...differences("output", expect.output, result.output), ...partial];
}

function labelProblems(
  { reached = [], skipped = [] }: Expectation,
  definition: Definition,
  events: RunEvent[],
): string[] {
  const started = new Set(
    events.flatMap((event) => (event.type === "node.start" ? [event.node] : [])),
  );
  const names = allNodes(definition).map(({ name }) => name);
  const unknown = [...reached, ...skipped].filter((label) => !names.includes(label));
  if (unknown.length > 0)
    return unknown.map(
      (label) => `No node is labelled ${quote(label)}.${didYouMean(label, names)}`,
    );
  return [
    ...reached
      .filter((label) => !started.has(label))
      .map((label) => `reached: ${quote(label)} never ran`),
    ...skipped.filter((label) => started.has(label)).map((label) => `skipped: ${quote(label)} ran`),
  ];
}

export async function runScenario(workflow: Workflow, scenario: Scenario): Promise<ScenarioResult> {
  const { name, input, expect } = scenario;
  const script = createScript(scenario);
  const events: RunEvent[] = [];
  let result: RunResult;
  try {
    result = await runWith(script, workflow, input, { onEvent: (event) => events.push(event) });
  } catch (error) {
    if (!(error instanceof DocketError)) throw error;
    return { name, passed: false, problems: [error.message], events };
  }
  // After a missing reply or a wrong ending, every other difference would only be its echo.
  const stopped =
    result.error?.code === "no_reply" ? result.error.message : statusProblem(expect, result);
  const problems = stopped
    ? [stopped]
    : [
        ...valueProblems(expect, result),
        ...labelProblems(expect, workflow.definition, events),
        ...script.unused(),
      ];
  return { name, passed: problems.length === 0, problems, result, events };
}
