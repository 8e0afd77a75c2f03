// What comes before a judge decides how its cases are collected and read.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { run } from "../../src/index.js";
import { openStore } from "../../src/journal/store.js";
import { evaluate } from "../../src/testing.js";
import { folder } from "../support/cli.js";
import { agentNode } from "../support/workflows.js";
import { firstOptions, recordedCases, recording, TOPIC, workflowOf } from "./judges.js";

const code = (source, fields) => ({ node: "code", label: "prepare", code: source, ...fields });
const NUMBERED = code("s => s.item", { as: "zip", out: { type: "number" } });

test.each([
  [
    "a map's own key of that name",
    "string",
    { node: "map", label: "m", items: [1], body: NUMBERED },
    "02134",
    "02134",
  ],
  ["code that may merge anything", "number", code("s => JSON.parse('{}')"), "2134", 2134],
])("a cell keeps the input's type after %s", async (_, type, earlier, cell, zip) => {
  const input = { properties: { zip: { type } }, required: ["zip"] };
  const workflow = await workflowOf([earlier, { ...TOPIC, state: ["zip"] }], { input });
  const file = join(folder({ "cases.csv": `zip,expected\n${cell},refund` }), "cases.csv");
  const host = recording(firstOptions);
  await evaluate(workflow, "triage", file, { host });
  expect(host.requests.map(({ state }) => state)).toEqual([{ zip }]);
});

test.each([
  ["an agent", agentNode("look", { tools: ["find"] })],
  ["a tool node", { node: "tool", label: "look", tool: "find", args: {}, failedAs: "error" }],
])("a case is collected after %s made an invalid tool call", async (_, earlier) => {
  const store = openStore(folder());
  onTestFinished(() => store.close());
  const host = {
    judge: async (request) => firstOptions(request),
    agent: async ({ history }) =>
      history.length > 0 ? { value: "Done" } : { toolCalls: [{ id: "1", name: "find", args: {} }] },
    tools: { find: { parameters: { type: "object", required: ["id"] }, run: () => "found" } },
  };
  const workflow = await workflowOf([earlier, TOPIC]);
  const { runId, status, usage } = await run(workflow, { text: "Hi" }, { store, host });
  expect([status, usage.toolCalls]).toEqual(["complete", 0]);
  expect(await recordedCases(store.read(runId), "triage")).toMatchObject([
    { text: "Hi", expected: "refund" },
  ]);
});
