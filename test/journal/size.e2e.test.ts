import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { journaled } from "../runtime/journaled.js";
import { agentNode } from "../support/workflows.js";

/** The whole file, which is more than its rows. */
function bytesOf(store) {
  store.close();
  return statSync(join(store.directory, "journal.db")).size;
}

const records = Array.from({ length: 10_000 }, (_, id) => ({ id, text: `${id}`.padEnd(79, "x") }));

test.each([
  ["one text", "x".repeat(1_000_000)],
  ["small records", records],
])("200 steps that each see a 1 MB state of %s store under 1.5 MB", async (_, large) => {
  const { run, store } = journaled();
  const steps = Array.from({ length: 200 }, (_, at) => agentNode(`a${at}`, { state: ["large"] }));
  expect((await run(steps, { input: { large } })).status).toBe("complete");
  expect(bytesOf(store)).toBeLessThan(1_500_000);
});

test("an agent with a 100 KB prompt and 100 tool calls stores the prompt once", async () => {
  const { run, store } = journaled({
    agent: ({ history: { length } }) =>
      length < 100 ? { toolCalls: [{ id: `${length}`, name: "look", args: {} }] } : { value: "" },
    tools: { look: { run: (_, { address }) => address } },
  });
  const fields = { instructions: "x".repeat(100_000), tools: ["look"], maxTurns: 101 };
  expect((await run(agentNode("a", fields))).usage.toolCalls).toBe(100);
  expect(bytesOf(store)).toBeLessThan(500_000);
});
