// Runs one scenario on the real engine, and compares its ending with what it expects.

import { DocketError } from "../base/errors.js";
import { type JsonObject, toJson } from "../base/json.js";
import { didYouMean, quote } from "../base/wording.js";
import type { KnownTools } from "../check/known-host.js";
import type { Expectation } from "../generated/scenarios.js";
import type { Definition } from "../language/definition.js";
import { allNodes } from "../language/nodes.js";
import type { Workflow } from "../language/workflow.js";
import type { RunEvent } from "../protocol/events.js";
import type { RunResult, Status } from "../protocol/outcome.js";
import { runWith } from "../runtime/run.js";
import { differences } from "./differences.js";
import { withScenarioFiles } from "./files.js";
import { callsIn, changedRequests, unusedPins } from "./pins.js";
import type { Rule } from "./rules/read.js";
import { compileRules, withBeforeNode } from "./rules/watch.js";
import type { Scenario } from "./scenario-file.js";
import { createScript } from "./script.js";
import { toolCallProblems } from "./tool-calls.js";

export interface ScenarioResult {
  name: string;
  passed: boolean;
  /** Why it did not pass. */
  problems: string[];
  /** Whether its pins are all that is wrong with it. */
  outdated: boolean;
  /** Absent if the run was refused. */
  result?: RunResult;
  events: RunEvent[];
}

/** An error's message is left out, as it may quote a line number or be reworded. */
export function expectationOf({
  status,
  output,
  error,
  escalation,
  questions,
  usage,
}: RunResult): Expectation {
  const expectation = {
    status,
    output,
    error: error && { code: error.code, address: error.address },
    escalation: escalation && { ...escalation, label: undefined, state: undefined },
    questions: questions?.map(({ address, question }) => ({ address, question })),
    usage,
  };
  return toJson(expectation) as Expectation;
}

function expectedStatus({ status, error, escalation, questions }: Expectation): Status {
  if (status) return status;
  if (error) return "failed";
  if (escalation) return "escalated";
  return questions?.length ? "waiting" : "complete";
}

/** The status, with what brought it about. */
function describeEnding({ status, error, escalation, questions }: RunResult): string {
  if (error) return `${status} (${error.code} at ${error.address || "the end"}: ${error.message})`;
  if (escalation) return `${status} (at ${escalation.address}: ${escalation.reason})`;
  return questions ? `${status} (for an answer at ${questions[0]?.address})` : status;
}

/** After a missing reply or a wrong status, every other difference would only be its echo. */
function endingProblem(expect: Expectation, result: RunResult): string | undefined {
  if (result.error?.code === "no_reply") return result.error.message;
  const expected = expectedStatus(expect);
  if (result.status === expected) return undefined;
  if (result.error?.code === "unpriced_reply") {
    return `The reply at ${result.error.address} has no price, and there is a costUsd budget. Add usage: { costUsd: 0 } to each model's reply, or budget: { costUsd: null } to the scenario.`;
  }
  return `status: expected ${expected}, got ${describeEnding(result)}`;
}

function valueProblems(expect: Expectation, result: RunResult): string[] {
  const actual = { questions: [], ...result } as unknown as JsonObject;
  return (["output", "state", "usage", "error", "escalation", "questions"] as const)
    .filter((field) => expect[field] !== undefined)
    .flatMap((field) =>
      differences(
        field,
        expect[field],
        actual[field],
        field === "output" ? "exactly" : "given keys",
      ),
    );
}

function labelProblems(expect: Expectation, definition: Definition, events: RunEvent[]): string[] {
  const reached = expect.reached?.map(String) ?? [];
  const skipped = expect.skipped?.map(String) ?? [];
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

async function replay(
  workflow: Workflow,
  scenario: Scenario,
  rules: Rule[],
  knownTools: KnownTools,
): Promise<ScenarioResult> {
  const { name, input, models, budget, expect, requests = {} } = scenario;
  const script = createScript(scenario);
  const ruled = compileRules(rules)();
  const responder = withBeforeNode(script, ruled.beforeNode);
  const events: RunEvent[] = [];
  const watch = (event: RunEvent): number => events.push(event);
  const result = await runWith(responder, workflow, input, { models, budget, watch });
  const ending = endingProblem(expect, result);
  if (result.error?.code !== "no_reply") ruled.atEnd(result);
  const unexpected = ending
    ? [ending]
    : [
        ...valueProblems(expect, result),
        ...labelProblems(expect, workflow.definition, events),
        ...script.unused(),
      ];
  const unmet = [
    ...ruled.breaches.map(({ message }) => message),
    ...toolCallProblems(scenario, events, knownTools),
    ...unexpected,
  ];
  const calls = callsIn(events);
  const problems = [
    ...unmet,
    ...changedRequests(requests, calls),
    ...(unmet.length > 0 ? [] : unusedPins(requests, calls)),
  ];
  const passed = problems.length === 0;
  return { name, passed, outdated: !passed && unmet.length === 0, problems, result, events };
}

export async function runScenario(
  workflow: Workflow,
  scenario: Scenario,
  rules: Rule[] = [],
  knownTools: KnownTools = {},
): Promise<ScenarioResult> {
  try {
    return await replay(
      workflow,
      withScenarioFiles(scenario, workflow.definition),
      rules,
      knownTools,
    );
  } catch (error) {
    if (!(error instanceof DocketError)) throw error;
    const { name } = scenario;
    return { name, passed: false, outdated: false, problems: [error.message], events: [] };
  }
}
