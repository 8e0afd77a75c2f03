import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { load } from "../../src/index.js";
import { run } from "../../src/temporal/index.js";
import { folder } from "../support/cli.js";
import { startTemporal, startWorker } from "./temporal-server.js";

function look(_, { showModel }) {
  showModel("A picture.");
  return { data: "AAAA" };
}

const host = {
  tools: { mcp__files__look: { repeatable: true, run: look }, mcp__other__look: { run: look } },
  // It calls every tool that it has, and then answers with their results, which are no number.
  async agent({ tools, history: [first] }) {
    if (first) return { value: first.results.map(({ name, value }) => `${name}: ${value}`) };
    return { toolCalls: tools.map(({ name }) => ({ id: name, name, args: {} })) };
  },
};

test("an agent gets a whole server and a tool's own text, and its rejected reply is kept", async () => {
  const server = await startTemporal();
  let worker;
  onTestFinished(async () => {
    await worker?.stop();
    await server.stop();
  });
  worker = await startWorker({ host });
  const steps = {
    node: "agent",
    label: "count",
    agent: "helper",
    state: [],
    out: { type: "integer" },
  };
  const cwd = folder({
    "helper.md": "---\ntools: mcp__files\nmaxTurns: 2\n---\nCount.",
    "flow.json": { version: 1, name: "flow", agents: "helper.md", steps },
  });
  const events = [];
  const workflow = await load(join(cwd, "flow.json"));
  const { error } = await run(workflow, {}, { onEvent: (event) => events.push(event) });
  expect(error.code).toBe("invalid_output");
  expect(events.flatMap((event) => event.rejected ?? [])).toEqual(["mcp__files__look: A picture."]);
});
