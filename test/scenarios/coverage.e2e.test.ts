import { expect, test } from "vitest";
import { docket, folder, ROOT } from "../support/cli.js";

const FLOW = `version: 1
name: parent
steps:
  - node: router
    label: route
    value: "{way}"
    branches:
      left: { body: { node: workflow, label: one, workflow: child.yaml, input: { on: true } } }
      right: { body: { node: workflow, label: two, workflow: child.yaml, input: { on: true } } }
  - node: loop
    label: poll
    maxIters: 2
    until: ready
    body: { node: tool, label: ready, tool: look }
  - node: agent
    label: writer
    instructions: Write.
    state: {}
    verify:
      checks:
        - assert: writer != ""
          feedback: Say something.
        - node: judge
          label: tone
          state: [writer]
          out: { type: object, properties: { polite: { type: boolean, description: Polite? } } }
`;
const CHILD = `version: 1
name: child
steps:
  - { node: code, label: maybe, when: on, code: "() => 1" }
`;
const say = (value) => ({ value });
const replies = { ready: say(true), writer: say("Hello."), tone: say({ polite: true }) };
const suite = (workflow, ...scenarios) => ({
  workflow,
  scenarios: scenarios.map((fields, index) => ({ name: `${index}`, ...fields })),
});
const FILES = {
  "flow.yaml": FLOW,
  "child.yaml": CHILD,
  "a.scenarios.json": suite("flow.yaml", { input: { way: "left" }, replies }),
};

test("coverage lists by file and line what no scenario reaches", async () => {
  const { code, stdout } = await docket(["test", "--coverage"], { cwd: folder(FILES) });
  expect(code).toBe(0);
  expect(stdout).toContain(`Not reached by any scenario:
  child.yaml:4:5 when "on" of "maybe" is never false
  flow.yaml:9:7 the branch "right" of "route" is never taken
  flow.yaml:9:22 the workflow node "two" never runs
  flow.yaml:10:5 until "ready" of "poll" is never false
  flow.yaml:15:5 no review of "writer" rejects
  flow.yaml:15:5 the reviews of "writer" are never exhausted
  flow.yaml:21:11 assert "writer != \\"\\"" of "writer" is never false
  flow.yaml:23:11 the check "tone" never rejects

Coverage: 61.9% (13 of 21)`);
});

test("coverage adds up over the scenario files of a workflow and of its children", async () => {
  const rejected = {
    ready: [say(false), say(true)],
    writer: [say(""), say("Go away.")],
    tone: say({ polite: false }),
  };
  const cwd = folder({
    ...FILES,
    "more/b.scenarios.json": suite("../flow.yaml", {
      input: { way: "right" },
      replies: rejected,
      expect: { status: "failed" },
    }),
    "more/c.scenarios.json": suite("../child.yaml", { input: { on: false } }),
  });
  const { code, json } = await docket(["test", "--min-coverage", "100%", "--json"], { cwd });
  expect([code, json().coverage]).toEqual([
    0,
    { covered: 21, total: 21, percent: 100, uncovered: [] },
  ]);
});

test("a condition that cannot be evaluated has gone neither way", async () => {
  const scenarios = suite("child.yaml", { input: { on: 1 }, expect: { status: "failed" } });
  const cwd = folder({ "child.yaml": CHILD, "a.scenarios.json": scenarios });
  expect((await docket(["test", "--coverage"], { cwd })).stdout).toContain(
    "0% (0 of 3)\n\n1 passed",
  );
});

test.each([
  ["61.9", 0],
  ["62", 1],
  ["0.9", 2],
  ["101", 2],
  ["most", 2],
])("--min-coverage %s exits with %i", async (minimum, code) => {
  expect((await docket(["test", "--min-coverage", minimum], { cwd: folder(FILES) })).code).toBe(
    code,
  );
});

test("the vendor review's scenarios reach all of it", async () => {
  const args = ["test", "examples/vendor-review", "--min-coverage", "100"];
  expect((await docket(args, { cwd: ROOT })).code).toBe(0);
});
