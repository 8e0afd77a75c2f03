// `docket record` and `docket test --update`, as a user meets them.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { testFile } from "../../src/scenarios/test-file.js";
import { loadScenarios } from "../../src/testing.js";
import { docket, folder, ROOT } from "../support/cli.js";

const FLOW = `version: 1
name: desk
steps:
  - node: agent
    label: writer
    model: small
    instructions: |
      You answer tickets.
      Be brief.
      Sign off politely.
    state: [text]
    tools: [lookup]
    out: { type: string }
    verify:
      checks:
        - { assert: 'writer != "draft"', feedback: Finish it. }
result: "{writer}"
`;

const HOST = `export default {
  agent: async ({ history, state }) =>
    [{ toolCalls: [{ name: "lookup" }] }, { value: "draft" }, { value: "Re: " + state.text }][history.length],
  tools: { lookup: { description: "Finds orders.", run: () => process.env.SHOP_API_KEY ?? "order 7" } },
};`;

const PINNED = `# Above.
workflow: flow.yaml
scenarios:
  - name:   "first"   # Oddly spaced.
    input: { text: hi, other: x }
    replies:
      writer: [{ value: draft }, { value: done }]
    requests:
      # About the writer.
      writer:
        instructions: |
          You answer tickets.
          Be brief.
          Sign off politely.
        state: { text: hi } # Only the text.
        tools: [{ name: lookup }]
        model: small
        out: { type: string }
      writer/$turn[1]:
        feedback: |-
          A review rejected your answer. Submit a new one that settles each point below. Where a point is a question, the answer to it must become yes.
          - Finish it.

    # The ending.
    expect: { output: done }
# Below.
`;

const read = (cwd, name) => readFileSync(join(cwd, name), "utf8");
const edit = (cwd, name, from, to) =>
  writeFileSync(join(cwd, name), read(cwd, name).replace(from, to));
const runFlow = (cwd, text, env) =>
  docket(["run", "flow.yaml", "--host", "host.mjs", "--set", `text=${text}`, "--run-id", "r1"], {
    cwd,
    env,
  });

test("a run becomes a test, which a changed prompt fails until it is accepted", async () => {
  const cwd = folder({ "flow.yaml": FLOW, "host.mjs": HOST });
  const file = "tests/new/desk.scenarios.yaml";
  await runFlow(cwd, "hello");
  expect((await docket(["record", "last", "-o", file], { cwd })).code).toBe(0);
  const recorded = read(cwd, file);
  expect(recorded).toContain("workflow: ../../flow.yaml\n");
  expect((await docket(["test", join(cwd, file)])).code).toBe(0);
  expect((await docket(["record", "r1", "--no-pins"], { cwd })).stdout).not.toContain("requests:");

  edit(cwd, "flow.yaml", "Be brief.", "Be thorough.");
  const failed = await docket(["test"], { cwd });
  expect(failed.code).toBe(1);
  expect(failed.stdout.replace(/^ +/gm, "")).toContain(
    "The request at writer/$turn[0] (and 2 more calls) differs from its pin:\n" +
      "instructions: (- expected, + got)\nYou answer tickets.\n- Be brief.\n+ Be thorough.\n",
  );
  expect(failed.stderr).toContain("--update");

  expect((await docket(["test", "--update"], { cwd })).stdout).toContain("✓ r1 (pins updated)");
  expect(read(cwd, file)).toBe(recorded.replace("Be brief.", "Be thorough."));
});

test("keys of the environment and of .env never reach a recording", async () => {
  const cwd = folder({
    "flow.yaml": FLOW,
    "host.mjs": HOST,
    ".env": "SHOP_API_KEY=shop-0123456789",
  });
  const env = { MAIL_TOKEN: "mail-0123456789" };
  await runFlow(cwd, "mine is mail-0123456789", env);
  const { code, stdout } = await docket(["record", "r1"], { cwd, env });
  expect(code).toBe(0);
  expect(stdout).toMatch(/Re: mine is \$\{MAIL_TOKEN\}/);
  expect(stdout).not.toContain("0123456789");
});

test("record replaces a recording, but no other file, and says when the workflow has moved on", async () => {
  const cwd = folder({ "flow.yaml": FLOW, "host.mjs": HOST, "a.scenarios.yaml": PINNED });
  await runFlow(cwd, "hello");
  const refused = await docket(["record", "r1", "-o", "flow.yaml"], { cwd });
  expect([refused.code, read(cwd, "flow.yaml")]).toEqual([2, FLOW]);
  edit(cwd, "flow.yaml", "Be brief.", "Be thorough.");
  const { code, stderr } = await docket(["record", "r1", "-o", "a.scenarios.yaml"], { cwd });
  expect([code, stderr]).toEqual([0, expect.stringContaining("It does not pass on")]);
});

test("record --node collects a judge's cases from several runs", async () => {
  const cwd = folder();
  const flow = join(ROOT, "examples/vendor-review/vendor-review.yaml");
  await docket(["run", flow, "--scenario", "Full pilot", "--run-id", "a"], { cwd });
  await docket(["run", flow, "--scenario", "Missing evidence", "--run-id", "b"], { cwd });
  const collect = (label, ...runs) =>
    docket(["record", ...runs, "--node", label, "-o", "cases.jsonl"], { cwd });
  expect((await collect("grounding", "b")).stderr).toContain('"grounding" gave no answer');
  expect((await collect("evidence-classifier", "a", "b", "last")).code).toBe(0);
  const cases = read(cwd, "cases.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(cases.map(({ expected, evidence }) => [expected, evidence.length])).toEqual([
    ["supported", 4],
    ["missing", 3],
  ]);
});

test.each([
  [
    "schema",
    "out: { type: string }",
    "out: { type: string, maxLength: 9 }",
    "out.maxLength: expected nothing, got 9",
  ],
  ["projection", "[text]", "[text, other]", 'state.other: expected nothing, got "x"'],
  ["model", "small", "large", 'model: expected "small", got "large"'],
  ["lack of a model", "model: small", "", 'model: expected "small", got nothing'],
  [
    "tool list",
    "[lookup]",
    "[refund, lookup]",
    'tools.refund: expected nothing, got {"name":"refund"}',
  ],
  ["feedback", "Finish it.", "Go on.", "+ - Go on."],
])("a changed %s fails with its difference", async (_, from, to, difference) => {
  const cwd = folder({ "flow.yaml": FLOW.replace(from, to), "a.scenarios.yaml": PINNED });
  const [scenario] = await loadScenarios(cwd);
  expect((await scenario.run()).problems).toEqual([expect.stringContaining(difference)]);
});

test("a change far into one long line is shown with its surroundings only", async () => {
  const long = (word) => `${"before ".repeat(9000)}${word}${" after".repeat(9000)}`;
  const cwd = folder({
    "flow.yaml": FLOW.replace("Be brief.", long("NEW")),
    "a.scenarios.yaml": PINNED.replace("Be brief.", long("OLD")),
  });
  const [scenario] = await loadScenarios(cwd);
  const [problem] = (await scenario.run()).problems;
  expect(problem).toMatch(/- …[^\n]*before OLD after[^\n]*…\n *\+ …[^\n]*before NEW after/);
  expect(problem.length).toBeLessThan(800);
});

async function update(scenarios, flow = FLOW.replace("small", "large"), name = "a.scenarios.yaml") {
  const cwd = folder({ "flow.yaml": flow, [name]: scenarios });
  const report = await testFile(join(cwd, name), { update: true });
  const again = await testFile(join(cwd, name), {});
  return { ...report, text: read(cwd, name), passes: again.scenarios.map(({ passed }) => passed) };
}

const withoutExpect = PINNED.replace(/\n {4}# The ending.\n.*\n/, "");

test.each([
  ["as it is", PINNED],
  ["with a BOM and CRLF", `\uFEFF${PINNED.replaceAll("\n", "\r\n")}`],
  ["with the pins last", withoutExpect],
  ["with no final line break", withoutExpect.replace("\n# Below.\n", "")],
])("update changes only the pins of a file %s, and keeps its comments", async (_, before) => {
  const { text, passes } = await update(before);
  expect(passes).toEqual([true]);
  const outside = (file) => file.replace(/requests:.*Finish it\./s, "");
  expect(outside(text)).toBe(outside(before));
  expect(text.match(/#.*/g)).toEqual(before.match(/#.*/g));
  expect(text.includes("\r")).toBe(!/[^\r]\n/.test(text));
});

test("update leaves a scenario alone while an expectation fails", async () => {
  const before = PINNED.replace("output: done", "output: other");
  const { text, scenarios } = await update(before);
  expect([text, scenarios[0].passed]).toEqual([before, false]);
});

test("update fills in empty pins, also in JSON, and gives none to a scenario without", async () => {
  const first = {
    name: "a",
    input: { text: "hi" },
    replies: { writer: { value: "done" } },
    requests: {},
  };
  const written = { workflow: "flow.yaml", scenarios: [first, { name: "b", extends: "a" }] };
  const { text, passes } = await update(written, FLOW, "a.scenarios.json");
  expect(passes).toEqual([true, true]);
  const [a, b] = JSON.parse(text).scenarios;
  expect(a.requests["writer/$turn[0]"]).toMatchObject({ model: "small", state: { text: "hi" } });
  expect(b).toEqual(written.scenarios[1]);
});

test("update writes a long prompt once in each block of pins, and keeps a one-line scenario on its line", async () => {
  const long = "Be very brief. ".repeat(20).trim();
  const flow = FLOW.replace("Be brief.", long).replace(
    "result:",
    `  - { node: agent, label: again, state: {}, instructions: "You answer tickets.\\n${long}\\nSign off politely.\\n" }\nresult:`,
  );
  const before = `workflow: flow.yaml
scenarios:
- requests: {}
  name: first
  input: { text: hi }
  replies: { writer: { value: done }, again: { value: done } }
- { name: second, extends: first, requests: {} } # One line.
`;
  const { text, passes } = await update(before, flow);
  expect(passes).toEqual([true, true]);
  const [block, line] = text.split("- { name: second");
  expect(block.split(long)).toHaveLength(2);
  expect(line).toMatch(/^.*Be very brief.* # One line.\n$/);
});

test("update refuses to break an alias that points into the pins", async () => {
  const before = PINNED.replace("model: small", "model: &m small").replace(
    "done }\n#",
    "done }\n    description: *m\n#",
  );
  const { text, error } = await update(before);
  expect([text, error.message]).toEqual([
    before,
    expect.stringContaining("Cannot update the pins"),
  ]);
});

test("a recording of the first release still passes", async () => {
  const scenarios = await loadScenarios(join(ROOT, "test/scenarios/fixtures/first-recording.yaml"));
  expect(await scenarios[0].run()).toMatchObject({ problems: [], result: { status: "waiting" } });
});

test("a recording of the second release, with an agent's whole session, still passes", async () => {
  const file = join(ROOT, "test/scenarios/fixtures/second-recording.yaml");
  const [scenario] = await loadScenarios(file);
  expect(await scenario.run()).toMatchObject({ problems: [], result: { status: "complete" } });
});
