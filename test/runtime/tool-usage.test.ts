import { expect, test } from "vitest";
import { agentNode } from "../support/workflows.js";
import { askNode, journaled, mapNode, toolNode } from "./journaled.js";

const costing = (after = () => "ok") => ({
  run(_, context) {
    context.addUsage({ costUsd: 0.25, inputTokens: 10 });
    context.addUsage({ costUsd: 0.25, outputTokens: 1 });
    return after(context);
  },
});

test("a tool knows its run, and what it spends is counted once, across resumes", async () => {
  const { run, resume } = journaled({ tools: { pay: costing(({ runId }) => runId) } });
  const usage = { costUsd: 0.5, inputTokens: 10, outputTokens: 1 };
  expect(await run([toolNode("t"), askNode("sure")])).toMatchObject({ usage, state: { t: "r" } });
  expect(await resume({ answers: { sure: true } })).toMatchObject({ usage });
});

test("attempts that fail or are cut off count too", async () => {
  const fail = () => Promise.reject(new Error("No."));
  const hang = () => new Promise(() => {});
  const { run, resume } = journaled({ tools: { fail: costing(fail), hang: costing(hang) } });
  const result = await run([
    toolNode("a", { tool: "fail", retry: { attempts: 2 }, failedAs: "problem" }),
    toolNode("b", { tool: "hang", timeout: "10ms" }),
  ]);
  expect(result).toMatchObject({ status: "waiting", usage: { costUsd: 1.5 } });
  expect((await resume({ answers: { b: "ok" } })).usage.costUsd).toBe(1.5);
});

test("a budget stops models and the tools that spend, but no others", async () => {
  const { run, resume, calls } = journaled({ tools: { pay: costing(), free: { run: () => 1 } } });
  const body = [toolNode("paid"), toolNode("free", { tool: "free" })];
  const budget = { costUsd: 1 };
  const stopped = { code: "budget_exhausted", address: "each[2]/paid" };
  const steps = mapNode("each", [1, 2, 3], body, { concurrency: 1 });
  expect((await run(steps, { budget })).error).toMatchObject(stopped);
  expect((await resume()).error).toMatchObject(stopped);
  expect(calls).toEqual(["each[0]/paid", "each[0]/free", "each[1]/paid", "each[1]/free"]);
  const next = await run([toolNode("a"), toolNode("b"), agentNode("c")], { budget, runId: "s" });
  expect(next.error).toMatchObject({ code: "budget_exhausted", address: "c" });
});

test.for([{ costUsd: -1 }, { costUsd: Number.NaN }, { costUsd: "1" }, undefined])(
  "the usage %o is an error, and no free call",
  async (usage) => {
    const { run } = journaled({ tools: { pay: { run: (_, { addUsage }) => addUsage(usage) } } });
    expect((await run(toolNode("t"))).error.message).toContain("addUsage");
  },
);
