import { expect, test } from "vitest";
import { startEditor } from "./editor.js";

const FILES = {
  "flow.yaml": `version: 1
name: test
schemas:
  Plan: { required: [parts], properties: { parts: { type: array, maxItems: 3, items: { type: string } } } }
input: { required: [topic], properties: { topic: { type: string } } }
steps:
  - { node: agent, label: plan, instructions: Plan., state: [topic], out: Plan, maxTurns: 2 }
  - node: map
    label: each
    items: "{plan.parts}"
    body: { node: agent, label: write, instructions: Write., state: [item], maxTurns: 4 }
  - { node: code, label: count, as: size, code: { file: count.js } }
result: { node: fake, label: "{size}" }
`,
  "count.js": "s => s.plan.parts.length",
  "tests/flow.scenarios.yaml": `workflow: ../flow.yaml
scenarios:
  - name: one part
    replies:
      plan: { value: { parts: [a] } }
      each[0]/write: { value: A }
`,
};

test.each([
  ['"{pl‸an.parts}"', "plan: { parts: string[] }\n```\n\nWritten by the agent `plan` on line 7."],
  ["plan.par‸ts", "plan.parts: string[]"],
  ["[it‸em]", "item: string\n```\n\nWritten by the map `each` on line 8."],
  ["[to‸pic], out", "Written by the input."],
  [
    "label: wr‸ite",
    "write: string\n```\n\nCalls in one run:\n- agent sessions: 0 to 3\n- agent turns: 0 to 12",
  ],
  ["label: ea‸ch", "with those of the nodes inside it:\n- agent sessions: 0 to 3"],
  ["max‸Turns", "20"],
  ["node: m‸ap", "item"],
])("hovering over %s", async (snippet, shown) => {
  const editor = await startEditor(FILES);
  expect((await editor.request("hover", editor.at("flow.yaml", snippet))).contents.value).toContain(
    shown,
  );
});

test.each([
  ["flow.yaml", "{pl‸an.", ["flow.yaml:7 plan"]],
  ["flow.yaml", "{si‸ze}", ["flow.yaml:12 size"]],
  ["flow.yaml", "out: Pl‸an", ["flow.yaml:4 Plan"]],
  ["flow.yaml", "[it‸em]", ["flow.yaml:8 map"]],
  ["tests/flow.scenarios.yaml", "/wr‸ite", ["flow.yaml:11 write"]],
])("the definition from %s at %s", async (file, snippet, places) => {
  const editor = await startEditor(FILES);
  expect(
    (await editor.request("definition", editor.at(file, snippet))).map(editor.describe),
  ).toEqual(places);
});

test("references reach code and scenario files that are not open", async () => {
  const editor = await startEditor(FILES);
  const params = {
    ...editor.at("flow.yaml", "label: pl‸an"),
    context: { includeDeclaration: false },
  };
  expect((await editor.request("references", params)).map(editor.describe)).toEqual([
    "flow.yaml:10 plan",
    "count.js:1 plan",
    "tests/flow.scenarios.yaml:5 plan",
  ]);
});

test("the outline is the tree of nodes, also past a syntax error", async () => {
  const editor = await startEditor(FILES);
  const brief = ({ name, detail, children }) => [`${detail} ${name}`, ...children.map(brief)];
  const symbols = await editor.request(
    "documentSymbol",
    await editor.type("flow.yaml", `${FILES["flow.yaml"]}output: [`),
  );
  expect(symbols.map(brief)).toEqual([
    ["agent plan"],
    ["map each", ["agent write"]],
    ["code count"],
  ]);
});

test("an editor that can run scenarios gets a link for each, and the graph of unsaved text", async () => {
  const editor = await startEditor(FILES, { runScenarioCommand: "run" });
  const lenses = await editor.request("codeLens", await editor.type("tests/flow.scenarios.yaml"));
  expect(lenses).toMatchObject([
    { command: { command: "run", arguments: [expect.any(String), "one part"] } },
  ]);
  const graphOf = async (text) =>
    editor.request("docket/graph", await editor.type("flow.yaml", text));
  expect((await graphOf(FILES["flow.yaml"].replace("count,", "tally,"))).svg).toContain(
    'data-box="tally"',
  );
  expect(await graphOf(FILES["flow.yaml"].replace("node: map", "node: mpa"))).toBeNull();
});
