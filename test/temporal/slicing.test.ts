import { expect, test } from "vitest";
import { parse } from "../../src/index.js";
import { Feed } from "../../src/temporal/workflow/feed.js";
import { slicesOf, stateRead } from "../../src/temporal/workflow/slicing.js";
import { agentNode, document } from "../support/workflows.js";

const tool = (args = {}) => ({ node: "tool", label: "use", tool: "use", args });

async function mapOf(body, fields = {}) {
  const map = { node: "map", label: "each", items: "{tickets}", body, result: 0, ...fields };
  return (await parse(document(map))).definition.steps[0];
}

test.each([
  ["a template", tool({ a: "{rate}" }), ["rate"]],
  ["a condition", { ...tool(), when: "rate > 1" }, ["rate"]],
  ["code", { node: "code", label: "sum", code: "s => s.rate + s['返金']" }, ["rate", "返金"]],
  [
    "an assertion",
    {
      node: "verify",
      label: "v",
      body: tool(),
      checks: [{ assert: "rate > 1", feedback: "{返金}" }],
    },
    ["rate", "返金"],
  ],
  ["instructions", agentNode("write", { instructions: "Sort the tickets." }), []],
  ["the whole state", tool({ a: "{$}" }), ["tickets", "rate", "返金"]],
  [
    "code that spreads",
    { node: "code", label: "all", code: "s => [{ ...s }]" },
    ["tickets", "rate", "返金"],
  ],
])("a shard gets the keys that are read by %s", async (_, body, keys) => {
  expect(Object.keys(stateRead(await mapOf(body), { tickets: [], rate: 2, 返金: 1 }))).toEqual(
    keys,
  );
});

test("slices cover every item once, and are smaller for agents and for large items", async () => {
  async function sizes(body, items) {
    const slices = slicesOf({ node: await mapOf(body), items, from: 0 });
    expect(slices.flatMap(({ from, items }) => items.map((_, offset) => from + offset))).toEqual([
      ...items.keys(),
    ]);
    return slices.map((slice) => slice.items.length);
  }

  expect(await sizes(tool(), Array(600).fill(0))).toEqual([250, 250, 100]);
  expect(await sizes(agentNode("write"), Array(120).fill(0))).toEqual([50, 50, 20]);
  expect(await sizes(tool(), Array(260).fill("x".repeat(6_000)))).toEqual([125, 125, 10]);
  expect(
    slicesOf({ node: await mapOf(tool()), items: Array(250).fill(0), from: 0 }),
  ).toBeUndefined();
});

test("the feed hands over a line that is longer than a page", () => {
  const lines = [{ text: "😀".repeat(400_000) }, { text: "end" }];
  const feed = new Feed();
  for (const line of lines) feed.add(line);
  const first = feed.page([0, 0]);
  const second = feed.page(first.next);
  expect(
    (first.text + second.text)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toEqual(lines);
  expect(feed.page(second.next).text).toBe("");
});
