import { expect, test } from "vitest";
import { DocketError } from "../../src/base/errors.js";
import { analyse } from "../../src/check/analyse.js";
import { describeShape } from "../../src/check/shape.js";
import { parse, run } from "../../src/index.js";
import { agentNode, document } from "../support/workflows.js";

const HEAD =
  "version: 1\nname: test\ninput: { properties: { text: { enum: [a, b] } }, required: [text] }\n";

function underlined(text) {
  const lines = text.split(/\r?\n/);
  return analyse(text).diagnostics.map(({ line, column, endLine, endColumn }) => {
    expect(endLine).toBe(line);
    return lines[line - 1].slice(column - 1, endColumn - 1);
  });
}

test.each([
  ["a key", "steps: { node: tool, label: a, tool: t, arsg: {} }", "arsg"],
  ["a value", "steps: { node: tool, label: a, tool: t, out: Nope }", "Nope"],
  ["a path after emoji", 'steps: { node: escalate, label: a, reason: "🎉🎉 {txet} x" }', "txet"],
  [
    "a path after escapes",
    String.raw`steps: { node: escalate, label: a, reason: "\U0001F389\"\n{my-key}" }`,
    "my-key",
  ],
  ["a literal", `steps: { node: tool, label: a, tool: t, when: 'text == ''c''' }`, "''c''"],
  [
    "code in a block",
    "steps:\n  node: code\n  label: a\n  code: |\n    s => {\n      return s.txet;\n    }",
    "txet",
  ],
  [
    "folded text",
    "steps:\n  node: escalate\n  label: a\n  reason: >\n    one\n    two {txet}",
    "txet",
  ],
])("the range of a diagnostic is exactly %s", (_, steps, part) => {
  expect(underlined(HEAD + steps)).toEqual([part]);
  expect(underlined((HEAD + steps).replaceAll("\n", "\r\n"))).toEqual([part]);
});

test("a node that cannot be read is an invalid node, and the others are still checked", () => {
  const child = { node: "workflow", label: "child", workflow: "child.yaml", input: {} };
  const steps = [{ node: "agnet", label: "first" }, child, agentNode("last", { out: "Nope" })];
  const readFile = () => {
    throw new DocketError("unreadable_file", "It is gone.");
  };
  const { diagnostics, workflow } = analyse(document(steps), { readFile });
  expect(diagnostics.map(({ code }) => code)).toEqual([
    "unknown-kind",
    "unreadable-file",
    "unknown-schema",
  ]);
  expect(workflow.definition.steps).toMatchObject([
    { node: "invalid", label: "first" },
    { node: "invalid", as: "child" },
    { node: "agent" },
  ]);
});

test("a document cannot name the invalid kind", () => {
  const { diagnostics } = analyse(document({ node: "invalid", label: "a" }));
  expect(diagnostics).toMatchObject([{ code: "unknown-kind" }]);
});

test("what a reader of files throws becomes a diagnostic", () => {
  const steps = agentNode("a", { instructions: { file: "a.md" } });
  const readFile = () => JSON.parse("{");
  expect(analyse(document(steps), { readFile }).diagnostics).toMatchObject([
    { code: "check-failed" },
  ]);
});

test("the state is known at each node and field", () => {
  const map = {
    node: "map",
    label: "each",
    items: [1],
    body: agentNode("inner"),
    result: "{inner}",
  };
  const { workflow } = analyse(document([map, agentNode("after")]));
  const [each, after] = workflow.definition.steps;
  const types = (...place) =>
    Object.fromEntries(
      [...workflow.stateAt(...place)].map(([key, shape]) => [key, describeShape(shape)]),
    );
  expect(types(each)).toEqual({});
  expect(types(each, "result")).toEqual({
    item: "a number",
    item_index: "a number",
    inner: "text",
  });
  expect(types(after)).toEqual({ each: "a list" });
});

test("a copy of a workflow refuses a bad input before any call", async () => {
  const workflow = await parse(document([agentNode("a"), agentNode("b", { state: ["topic"] })]));
  const asked = [];
  const host = { agent: async ({ label }) => ({ value: String(asked.push(label)) }) };
  for (const copy of [{ ...workflow }, structuredClone(workflow)]) {
    await expect(run(copy, {}, { host })).rejects.toMatchObject({ code: "invalid_input" });
  }
  expect(asked).toEqual([]);
});
