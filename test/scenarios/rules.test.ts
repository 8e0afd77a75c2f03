import { join } from "node:path";
import { expect, test } from "vitest";
import { loadScenarios } from "../../src/testing.js";
import { folder } from "../support/cli.js";

const WORKFLOW = `
version: 1
name: pay
input: { type: object, required: [amounts], properties: { amounts: { type: array, items: { type: number } } } }
steps:
  - node: ask
    label: approval
    question: Pay?
    out: { type: object, required: [verdict], properties: { verdict: { enum: [go, stop] } } }
  - node: map
    label: each
    items: "{amounts}"
    body:
      node: workflow
      label: child
      input: { amount: "{item}" }
      workflow: { version: 1, name: child, steps: { node: tool, label: charge, tool: charge, args: { n: "{amount}" } } }
  - { node: code, label: done, code: "() => true" }
`;
const SCENARIOS = `
workflow: ../pay.yaml
scenarios:
  - name: two
    input: { amounts: [5, 50] }
    replies: { approval: { value: { verdict: stop } }, child/charge: { value: ok } }
`;

/** The rule stands beside the workflow, and the scenario in another folder. */
async function problemsWith(rule) {
  const cwd = folder({
    "pay.yaml": WORKFLOW,
    "rules.scenarios.yaml": `workflow: pay.yaml\nscenarios: []\nrules:\n  - { name: it, ${rule} }\n`,
    "tests/pay.scenarios.yaml": SCENARIOS,
  });
  const [scenario] = await loadScenarios(join(cwd, "tests"));
  return (await scenario.run()).problems.map((problem) => problem.replace(/^.*? is broken /, ""));
}

test.each([
  ["before: child, assert: item > 0", []],
  ["once: approval", []],
  ["atEnd: complete, assert: done", []],
  ["atEnd: failed, assert: false", []],
  [
    "before: child/charge, assert: amount < 10",
    ["at each[1]/child/charge. `amount < 10` is false: amount is 50."],
  ],
  [
    "once: child/charge",
    ["at each[1]/child/charge. The node had already started at each[0]/child/charge."],
  ],
  ["before: each, assert: done == true", ["at each. `done == true` is false: done is not set."]],
  [
    `atEnd: complete, assert: 'approval.verdict == "go"'`,
    ['at the end. `approval.verdict == "go"` is false: approval is {"verdict":"stop"}.'],
  ],
  [
    'before: approval, assert: "each[0] == 1"',
    [expect.stringMatching(/^at approval\. .*must hold something/)],
  ],
])("a scenario is held to { %s }", async (rule, problems) => {
  expect(await problemsWith(rule)).toEqual(problems);
});

test.each([
  ["once: aproval", /:4:23 error unknown-label: .*Did you mean "approval"/],
  ["once: charge", /unknown-label: .*Did you mean "child\/charge"/],
  ["before: each, assert: aproval != null", /:4:39 error unknown-path: .*Did you mean "approval"/],
  ["before: child/charge, assert: approval != null", /unknown-path/],
  ["atEnd: complete, assert: approval.verdit != null", /unknown-property: .*"verdict"/],
  [`atEnd: complete, assert: 'approval.verdict == "yes"'`, /impossible-comparison/],
  ["atEnd: complete, assert: done ==", /invalid-condition/],
  ["before: each", /missing-key: .*"assert"/],
  ["assert: done", /missing-key: .*"before"/],
  ["once: each, before: each, assert: done", /misplaced-key/],
  ["once: each, assert: done", /misplaced-key/],
])("the rule { %s } is refused", async (rule, message) => {
  await expect(problemsWith(rule)).rejects.toThrow(message);
});

test("a file needs a scenario or a rule", async () => {
  const cwd = folder({
    "pay.yaml": WORKFLOW,
    "a.scenarios.yaml": "workflow: pay.yaml\nscenarios: []",
  });
  await expect(loadScenarios(cwd)).rejects.toThrow(/at least 1 item, unless the file has "rules"/);
});
