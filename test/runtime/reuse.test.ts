import { expect, test } from "vitest";
import { agentNode } from "../support/workflows.js";
import { askNode, journaled, mapNode, toolNode } from "./journaled.js";

/** Every reply is different, and costs something. */
function counting(more = {}) {
  let count = 0;
  const agent = () => ({ value: `reply ${count++}`, usage: { inputTokens: 5, costUsd: 1 } });
  return journaled({ agent, ...more });
}

const perItem = (items, fields) => mapNode("m", items, agentNode("a", { state: ["item"] }), fields);

test("only changed requests are paid for, along a chain of runs", async () => {
  const { run, calls } = counting();
  const steps = (instructions) => [agentNode("a"), agentNode("b", { instructions })];
  await run(steps("One."));
  const second = await run(steps("Two."), { runId: "2", reuse: "r" });
  expect(calls.slice(2)).toEqual(["b/$turn[0]"]);
  expect(second.usage).toMatchObject({ agentTurns: 1, inputTokens: 5, costUsd: 1 });
  const third = await run(steps("Two."), { runId: "3", reuse: "2", budget: { agentTurns: 0 } });
  expect(third).toMatchObject({ output: second.output, usage: { agentTurns: 0, costUsd: 0 } });
});

test("a reply follows its item, serves once, and goes to its own address first", async () => {
  const { run } = counting();
  await run(perItem(["x", "y", "z"]));
  const { output } = await run(perItem(["y", "y", "x"]), { runId: "2", reuse: "r" });
  expect(output.m).toEqual(["reply 3", "reply 1", "reply 0"]);
});

test("a reply that served before a resume does not serve again after it", async () => {
  const { run, resume } = counting();
  await run(perItem(["x"]));
  const body = [askNode("q", { when: "item_index == 1" }), agentNode("a", { state: ["item"] })];
  await run(mapNode("m", ["x", "x"], body), { runId: "2", reuse: "r" });
  const result = await resume({ answers: { "m[1]/q": true } }, "2");
  expect(result).toMatchObject({ output: { m: ["reply 0", "reply 1"] }, usage: { agentTurns: 1 } });
});

test("reuse goes on after a resume, but tools run and people are asked again", async () => {
  const { run, resume, calls } = counting({ tools: { pay: { run: () => 1 } } });
  const steps = [toolNode("t"), askNode("q"), agentNode("a")];
  await run(steps);
  await resume({ answers: { q: true } });
  expect((await run(steps, { runId: "2", reuse: "r" })).status).toBe("waiting");
  await resume({ answers: { q: true } }, "2");
  expect(calls).toEqual(["t", "a/$turn[0]", "t"]);
});

test("another default model, tool definition or node is another request", async () => {
  const { run, host, calls } = counting({
    resolveModel: () => "small",
    tools: { pay: { run() {} } },
  });
  const again = (runId, label = "a") =>
    run(agentNode(label, { tools: ["pay"] }), { runId, reuse: "r" });
  await run(agentNode("a", { tools: ["pay"] }));
  await again("same");
  expect(calls).toHaveLength(1);
  await again("node", "b");
  host.resolveModel = () => "large";
  await again("model");
  host.resolveModel = () => "small";
  host.tools.pay.description = "Pays.";
  await again("tool");
  expect(calls).toHaveLength(4);
});

test("the order of keys does not make a request different", async () => {
  const { run, calls } = counting();
  await run(perItem([{ a: 1, b: 2 }]));
  await run(perItem([{ b: 2, a: 1 }]), { runId: "2", reuse: "r" });
  expect(calls).toHaveLength(1);
});

test("an unknown run, or no store, is refused before anything starts", async () => {
  const { run, store } = counting();
  await expect(run(agentNode("a"), { reuse: "x" })).rejects.toMatchObject({ code: "unknown_run" });
  const storeless = run(agentNode("a"), { reuse: "x", store: undefined });
  await expect(storeless).rejects.toMatchObject({ code: "missing_store" });
  expect(store.list()).toEqual([]);
});
