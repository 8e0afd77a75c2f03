import { expect, test } from "vitest";
import { agentNode, document } from "../support/workflows.js";
import { diagnose } from "./diagnose.js";

const input = { type: "object", required: ["topic"], properties: { topic: { type: "string" } } };
const messages = async (node) =>
  (await diagnose(document([node], { input }))).map(({ message }) => message);

test.each([
  "{{ topic | upper }}",
  "{{topic|join(x)}}",
  "{% if x %}",
  "{%- for a in b -%}",
  "{{#each topic}}",
])("%s is a warning in instructions and in a template", async (written) => {
  expect(await messages(agentNode("a", { instructions: `Write ${written}.` }))).toEqual([
    expect.stringContaining('make "state" a text'),
  ]);
  expect(await messages(agentNode("a", { state: `Write ${written}.` }))).toEqual([
    expect.stringContaining("no filters or logic"),
  ]);
});

test("braces that are no placeholder are left alone", async () => {
  expect(
    await messages(agentNode("a", { instructions: 'Reply {{"a": 1}}, 5{%}, or {{ x | y }}.' })),
  ).toEqual([]);
});

test("the advice for a shell's variable includes the escape, which works", async () => {
  const tool = (word) => ({
    node: "tool",
    label: "t",
    tool: "t",
    args: { args: [`$${word}/bin`] },
  });
  expect((await messages(tool("{HOME}"))).join()).toContain("write $\\{HOME}");
  expect(await messages(tool("\\{HOME}"))).toEqual([]);
});
