import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { NODE_KINDS } from "../../src/language/kinds.js";
import { CURSOR, startEditor } from "./editor.js";

const FLOW = `version: 1
name: test
agents: writer.md
schemas:
  Review: { type: object, required: [verdict], properties: { verdict: { enum: [good, bad] }, notes: { type: array, items: { properties: { line: { type: number } } } } } }
input: { properties: { topic: { type: string } } }
steps:
  - { node: agent, label: review, agent: writer, state: [topic], out: Review }
  - { node: tool, label: run-tests, tool: test }
`;
const FILES = {
  "flow.yaml": FLOW,
  "writer.md": "---\nname: writer\n---\nWrite.",
  "docket.config.yaml":
    "aliases: { smart: openai/big }\ncommands: { test: touch ran }\nmcpServers: { docs: { command: touch, args: [ran] } }\n",
};
const KEYS = ["run-tests", "review", "topic"];

async function complete(text, name = "flow.yaml") {
  const editor = await startEditor(FILES);
  const items = await editor.request("completion", await editor.type(name, text));
  expect(existsSync(join(editor.root, "ran"))).toBe(false);
  const accept = (label) =>
    editor.edited(name, [items.find((item) => item.label === label).textEdit]);
  return { items, labels: items.map(({ label }) => label), accept };
}

test.each([
  ["a kind", "  - node: ‸", NODE_KINDS],
  ["a node's first key", "  - ‸", ["node"]],
  ["a setting's values", "  - node: agent\n    lifetime: ‸", ["task", "workflow"]],
  ["a nested key", "  - node: agent\n    retry:\n      ‸", ["attempts", "backoff"]],
  ["a template", '  - node: escalate\n    reason: "About {‸}"', KEYS],
  [
    "an unclosed template",
    '  - node: escalate\n    reason: "About {review.‸',
    ["verdict", "notes"],
  ],
  ["an unquoted template", "  - node: map\n    items: {review.‸}", ["verdict", "notes"]],
  [
    "a block scalar",
    "  - node: escalate\n    reason: |\n      🎉\n      {review.notes.0.‸",
    ["line"],
  ],
  ["an unclosed state list", "  - node: agent\n    state: [topic, re‸", KEYS],
  ["a state list in block style", "  - node: agent\n    state:\n      - ‸", KEYS],
  ["requires", "  - node: tool\n    requires: [review.‸]", ["verdict", "notes"]],
  ["a condition", "  - node: tool\n    when: topic && !‸", KEYS],
  ["a comparison", '  - node: tool\n    when: review.verdict == "‸', ["good", "bad"]],
  ["code", "  - node: code\n    code: state => state.review?.‸", ["verdict", "notes"]],
  [
    "destructured code",
    "  - node: code\n    code: |\n      ({ review: r }) => {\n        return r.notes[0].‸",
    ["line"],
  ],
  [
    "a comparison in code",
    "  - node: code\n    code: s => s.review.verdict === '‸'",
    ["good", "bad"],
  ],
  ["other names in code", "  - node: code\n    code: s => Math.‸", []],
  [
    "a map's body",
    '  - node: map\n    items: "{review.notes}"\n    body:\n      node: escalate\n      reason: "{item.‸}"',
    ["line"],
  ],
  ["a map's own items", '  - node: map\n    items: "{‸}"', KEYS],
  [
    "a loop with no end yet",
    "  - node: loop\n    body:\n      - { node: tool, label: poll, tool: test }\n      - node: tool\n        when: ‸",
    ["poll", ...KEYS],
  ],
  [
    "an assertion",
    "  - node: verify\n    body: []\n    checks:\n      - assert: feedback?.‸",
    ["reasons", "previous"],
  ],
  ["the result", '  - { node: tool, label: last, tool: test }\nresult: "{‸}"', ["last", ...KEYS]],
  [
    "a node before others",
    '  - node: escalate\n    reason: "{‸\n  - { node: tool, label: later, tool: test }',
    KEYS,
  ],
  ["a schema's name", "  - node: agent\n    out: ‸", ["Review"]],
  ["a reference", "  - node: agent\n    out: { $ref: ‸ }", ["#/schemas/Review"]],
  ["an agent", "  - node: agent\n    agent: ‸", ["writer"]],
  ["a comment", "  # {‸", []],
  ["instructions", "  - node: agent\n    instructions: Read {‸", []],
])("it completes %s", async (_, typed, labels) => {
  expect((await complete(FLOW + typed)).labels.sort()).toEqual([...labels].sort());
});

test("a node's keys are its kind's, the required ones first, without those that it has", async () => {
  const { items, labels } = await complete(
    `${FLOW}  - node: loop\n    ma‸\n    label: again\n`.replaceAll("\n", "\r\n"),
  );
  expect(labels.slice(0, 3)).toEqual(["body", "until", "maxIters"]);
  expect(labels).not.toContain("label");
  expect(items.every(({ documentation }) => documentation.length > 0)).toBe(true);
});

test.each([
  ["  - node: tool\n    tool: ‸", ["test", "read", "now", "mcp__docs__"]],
  ["  - node: agent\n    tools: [read, ‸]", ["test", "eval"]],
  ["  - node: agent\n    model: ‸", ["smart", "openai/big", "anthropic/"]],
])("the config's names complete %j, and nothing of it is run", async (typed, some) => {
  expect((await complete(FLOW + typed)).labels).toEqual(expect.arrayContaining(some));
});

test.each([
  ["  - node: loop\n    unt‸", "until", "  - node: loop\n    until: "],
  ["  - node: loop\n    unt‸l: x", "until", "  - node: loop\n    until: x"],
  ["  - node: tool\n    when: ru‸", "run-tests", '  - node: tool\n    when: $["run-tests"]'],
  [
    '  - node: code\n    code: "s => s.‸"',
    "run-tests",
    `  - node: code\n    code: "s => s['run-tests']"`,
  ],
  [
    "  - node: tool\n    when: review.verdict == ‸",
    "bad",
    '  - node: tool\n    when: review.verdict == "bad"',
  ],
  [
    '  - node: escalate\n    reason: "{review.ve‸rd}"',
    "verdict",
    '  - node: escalate\n    reason: "{review.verdict}"',
  ],
])("what is accepted at %j is spelled as that place needs", async (typed, label, written) => {
  expect((await complete(FLOW + typed)).accept(label)).toBe(FLOW + written);
});

test("it completes in JSON", async () => {
  const steps = [
    { node: "tool", label: "first", tool: "test" },
    { node: "escalate", label: "a", reason: `{${CURSOR}` },
  ];
  expect(
    (await complete(JSON.stringify({ version: 1, name: "a", steps }), "flow.json")).labels,
  ).toEqual(["first"]);
});

test.each([
  ["replies:\n      ‸", ["review", "agent:writer", "run-tests", "tool:test"]],
  ["replies:\n      review: { value: 1 }\n      r‸", ["agent:writer", "run-tests", "tool:test"]],
  ["expect: { reached: [‸", ["review", "run-tests"]],
  ["input: { ‸ }", ["topic"]],
  ["extends: ‸", ["first"]],
])("a scenario completes %j", async (typed, labels) => {
  const text = `workflow: flow.yaml\nscenarios:\n  - name: first\n  - name: second\n    ${typed}`;
  const offered = (await complete(text, "flow.scenarios.yaml")).labels;
  expect(offered.filter((label) => !/^tool:(?!test)/.test(label))).toEqual(labels);
});

test("a scenario completes the keys of approvals and of interpreters", async () => {
  const editor = await startEditor({
    "flow.yaml": `version: 1
name: test
steps:
  - { node: agent, label: clerk, instructions: Pay., state: {}, tools: [pay], approve: [pay] }
  - { node: script, label: sum, with: python, source: print(1), state: {} }
`,
  });
  const text = "workflow: flow.yaml\nscenarios:\n  - name: a\n    replies:\n      ‸";
  const items = await editor.request("completion", await editor.type("a.scenarios.yaml", text));
  expect(items.map(({ label }) => label).sort()).toEqual([
    "approve:pay",
    "clerk",
    "sum",
    "tool:pay",
    "tool:python",
  ]);
});

test("an empty config completes its sections", async () => {
  expect((await complete("‸", "docket.config.yaml")).labels).toContain("mcpServers");
});

test("a new workflow completes its first node", async () => {
  expect((await complete("version: 1\nname: new\nsteps:\n  - node: ‸\n")).labels).toContain(
    "agent",
  );
});
