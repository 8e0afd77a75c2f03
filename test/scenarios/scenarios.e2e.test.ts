// What a scenario file means, as `docket test` reports it.
import { expect, test } from "vitest";
import { loadScenarios } from "../../src/testing.js";
import { askNode, mapNode, toolNode } from "../runtime/journaled.js";
import { docket, folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

const project = (steps, scenarios, { rest, files, tools } = {}) =>
  folder({
    ...files,
    "flow.json": document(steps, rest),
    "flow.scenarios.json": { workflow: "flow.json", tools, scenarios },
  });

/** Each scenario is `[name, fields, ...the start of each problem that it must have]`. */
async function expectProblems(steps, cases, options) {
  const cwd = project(
    steps,
    cases.map(([name, fields]) => ({ name, ...fields })),
    options,
  );
  const { code, json } = await docket(["test", "--json"], { cwd });
  expect(json().errors).toEqual([]);
  expect(json().scenarios.map(({ name, problems }) => [name, ...problems])).toEqual(
    cases.map(([name, _, ...problems]) => [
      name,
      ...problems.map((text) => expect.stringContaining(text)),
    ]),
  );
  expect(code).toBe(cases.some((given) => given.length > 2) ? 1 : 0);
}

const say = (value) => ({ value });
const child = (steps) => ({
  node: "workflow",
  label: "child",
  input: {},
  workflow: document(steps, { result: "{find}" }),
});

test("the most specific key answers a call, once from a list and always otherwise", async () => {
  const gives = (...each) => ({ output: { each } });
  await expectProblems(mapNode("each", [1, 2, 3], child(agentNode("find"))), [
    ["one reply", { replies: { "child/find": say("a") }, expect: gives("a", "a", "a") }],
    [
      "a list",
      { replies: { "child/find": ["a", "b", "c"].map(say) }, expect: gives("a", "b", "c") },
    ],
    [
      "addresses",
      {
        replies: {
          "child/find": say("label"),
          "each[1]/child/find": say("node"),
          "each[2]/child/find/$turn[0]": say("call"),
        },
        expect: gives("label", "node", "call"),
      },
    ],
    [
      "too short",
      { replies: { "child/find": [say("a")] } },
      'The list under "child/find" is used up.',
    ],
    [
      "too long",
      { replies: { "child/find": ["a", "b", "c", "d"].map(say) } },
      '1 reply under "child/find" went unused.',
    ],
    ["misspelt", { replies: { "child/fnid": say("a") } }, 'Did you mean "child/fnid"?'],
    [
      "stray",
      { replies: { "child/find": say("a"), other: say("b") } },
      '1 reply under "other" went unused.',
    ],
  ]);
});

test("tool:NAME and agent:NAME answer what an agent calls, and the file's tools check arguments", async () => {
  const lead = agentNode("lead", { tools: ["pay"], delegates: ["worker"], maxTasks: 1 });
  const task = { name: "task", args: { agent: "worker", description: "Go." } };
  const turns = (args) => [{ toolCalls: [{ name: "pay", args }, task] }, say("done")];
  const replies = { "tool:pay": say("paid"), "agent:worker": say("worked") };
  await expectProblems(
    lead,
    [
      [
        "both",
        {
          replies: { ...replies, lead: turns({ amount: 1 }) },
          expect: { usage: { toolCalls: 1, agentSessions: 2 } },
        },
      ],
      ["bad arguments", { replies: { ...replies, lead: turns({}) } }, '"tool:pay" went unused'],
      [
        "no tool reply",
        { replies: { lead: turns({ amount: 1 }) } },
        "no reply for the tool call at lead/$turn[0]/$tool[0]",
      ],
      ["no delegate reply", { replies: { lead: turns({}) } }, '"agent:worker"'],
    ],
    {
      rest: { agents: ["worker.md"] },
      files: { "worker.md": "---\nname: worker\ndescription: Works.\ntools: []\n---\nWork." },
      tools: { pay: { parameters: { type: "object", required: ["amount"] } } },
    },
  );
});

test("errors are retried and caught as real ones are, but a missing reply never is", async () => {
  const steps = [
    toolNode("charge", { retry: { attempts: 2, backoff: "1h" }, failedAs: "why" }),
    askNode("approve"),
  ];
  const approve = say(true);
  await expectProblems(steps, [
    [
      "retried",
      {
        replies: { charge: [{ error: "Busy." }, say(1)], approve },
        expect: { state: { charge: 1 } },
      },
    ],
    [
      "caught",
      {
        replies: { charge: { error: { code: "declined" } }, approve },
        expect: { state: { why: { code: "declined" } } },
      },
    ],
    [
      "missing",
      { replies: { approve }, expect: { error: { code: "no_reply" } } },
      "no reply for the tool call at charge",
    ],
    ["waits", { replies: { charge: say(1) }, expect: { questions: [{ address: "approve" }] } }],
    [
      "waits unexpectedly",
      { replies: { charge: say(1) } },
      "expected complete, got waiting (for an answer at approve)",
    ],
    ["budget", { budget: { toolCalls: 0 }, expect: { error: { code: "budget_exhausted" } } }],
  ]);
});

test("output is compared exactly, and everything else in the keys given", async () => {
  const steps = [
    toolNode("get"),
    { node: "escalate", label: "stop", when: "get.bad == true", kind: "k", reason: "Bad." },
  ];
  const got = (value, expect) => ({ replies: { get: say(value) }, expect });
  await expectProblems(steps, [
    [
      "extra key",
      got({ a: 1, b: 2 }, { output: { get: { a: 1 } } }),
      "output.get.b: expected nothing, got 2",
    ],
    ["null output", got({}, { output: null }), "output: expected null"],
    ["some state", got({ a: 1, b: 2 }, { state: { get: { a: 1 } } })],
    [
      "null is not absent",
      got({}, { state: { get: { a: null } } }),
      "state.get.a: expected null, got nothing",
    ],
    [
      "longer list",
      got({ a: [1, 2] }, { state: { get: { a: [1] } } }),
      "state.get.a.1: expected nothing, got 2",
    ],
    ["usage", got({}, { usage: { toolCalls: 2 } }), "usage.toolCalls: expected 2, got 1"],
    [
      "escalation",
      got({ bad: true }, { escalation: { kind: "other" } }),
      'escalation.kind: expected "other", got "k"',
    ],
    [
      "error",
      { replies: { get: { error: "No." } }, expect: { error: { address: "stop" } } },
      "error.address",
    ],
    ["no error", got({}, { status: "complete", error: { code: "x" } }), "error: expected"],
    ["labels", got({}, { reached: ["get"], skipped: ["stop"] })],
    [
      "wrong labels",
      got({}, { reached: ["stop"], skipped: ["get"] }),
      '"stop" never ran',
      '"get" ran',
    ],
    ["unknown label", got({}, { skipped: ["stpo"] }), 'Did you mean "stop"?'],
  ]);
});

test("a derived scenario need not use what it inherits, but must use what it adds", async () => {
  const off = { op: "replace", path: "/input/on", value: false };
  const again = { op: "add", path: "/replies/a/-", value: say("x") };
  await expectProblems(agentNode("a", { when: "on" }), [
    ["grandchild", { extends: "off", expect: { skipped: ["a"] } }],
    ["off", { extends: "base", patch: [off] }],
    ["base", { input: { on: true }, replies: { a: [say("x")] } }],
    ["restated", { extends: "off", replies: { a: [say("x")] } }, "went unused"],
    ["appended", { extends: "base", patch: [again] }, "went unused"],
    [
      "expectation",
      { extends: "base", patch: [{ op: "add", path: "/expect/output", value: 1 }] },
      "output: expected 1",
    ],
  ]);
});

test("1, yes, __proto__ and 返金 are ordinary names", async () => {
  const names = ["1", "yes", "__proto__", "返金"];
  const branches = names.map(
    (name) => `      ${name}: { body: { node: tool, label: "${name}", tool: t } }`,
  );
  const scenarios = names.map(
    (name) => `
  - name: ${name}
    replies: { route: { value: ${name} }, ${name}: { value: 7 } }
    expect: { reached: [${name}], state: { ${name}: 7 } }
  - name: from ${name}
    extends: ${name}
    patch:
      - { op: remove, path: /replies/${name} }
      - { op: add, path: /replies/${name}, value: { value: 8 } }
      - { op: replace, path: /expect/state/${name}, value: 8 }`,
  );
  const cwd = folder({
    "flow.yaml": `version: 1\nname: n\nsteps:\n  - node: router\n    label: route\n    state: {}\n    instructions: Which?\n    branches:\n${branches.join("\n")}`,
    "flow.scenarios.yaml":
      `\uFEFFworkflow: .\\flow.yaml\nscenarios:${scenarios.join("")}`.replaceAll("\n", "\r\n"),
  });
  const { stdout, stderr } = await docket(["test", "--coverage"], { cwd });
  expect(stdout + stderr).toContain("Coverage: 100% (9 of 9)\n\n8 passed, 0 failed");
});

test.each([
  [[{ name: "a", expcet: {} }], 'Did you mean "expect"?'],
  [[{ name: "a" }, { name: "a" }], 'Two scenarios are named "a".'],
  [[{ name: "base" }, { name: "b", extends: "bsae" }], 'Did you mean "base"?'],
  [
    [
      { name: "a", extends: "b" },
      { name: "b", extends: "a" },
    ],
    "would extend itself",
  ],
  [
    [
      { name: "a" },
      { name: "b", extends: "a", patch: [{ op: "remove", path: "/input/constructor" }] },
    ],
    'Cannot remove "/input/constructor"',
  ],
  [
    [
      { name: "a" },
      { name: "b", extends: "a", patch: [{ op: "add", path: "/input/__proto__/x", value: 1 }] },
    ],
    "Cannot add",
  ],
  [
    [{ name: "a" }, { name: "b", extends: "a", patch: [{ op: "add", path: "/input", value: 1 }] }],
    "The patched scenario is not valid",
  ],
  [[], "scenarios"],
])("a mistake in a scenario file is reported at its place: %j", async (scenarios, message) => {
  const error = await loadScenarios(project(askNode("q"), scenarios)).catch((thrown) => thrown);
  expect(error.message).toMatch(/flow\.scenarios\.json:\d+:\d+ error/);
  expect(error.message).toContain(message);
});

test("a scenario under a cost budget is told how to price its replies or lift the budget", async () => {
  const cases = [
    ["unpriced", { replies: { a: say("x") } }, "or budget: { costUsd: null } to the scenario"],
    ["priced", { replies: { a: { value: "x", usage: { costUsd: 0 } } } }],
    ["lifted", { replies: { a: say("x") }, budget: { costUsd: null } }],
  ];
  await expectProblems(agentNode("a", { state: {} }), cases, { rest: { budget: { costUsd: 1 } } });
});
