// Runs of every sort, recorded, and replayed from the file with no host.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay, setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { CallError, load, openStore, resume, run } from "../../src/index.js";
import { recordRun } from "../../src/scenarios/recording/record.js";
import { loadScenarios } from "../../src/testing.js";
import { askNode, mapNode, toolNode } from "../runtime/journaled.js";
import { folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

const usage = { inputTokens: 3, outputTokens: 2, costUsd: 0.01 };
const echo = async ({ address }) => ({ value: address, usage });

async function project(steps, host, { rest = {}, files = {} } = {}) {
  const directory = folder({ ...files, "flow.json": document(steps, rest) });
  const workflow = await load(join(directory, "flow.json"));
  const store = openStore(join(directory, "runs"));
  onTestFinished(() => store.close());
  return {
    run: ({ input = {}, ...options } = {}) => run(workflow, input, { host, store, ...options }),
    resume: ({ runId }, options) => resume(runId, { host, store, ...options }),
    /** Holds the replay to the run's ending, and gives it with the recording's text. */
    async replay({ runId, usage: _, state, ...ending }) {
      const file = join(directory, "run.scenarios.yaml");
      const { text } = await recordRun(store.read(runId), { file, redact: (value) => value });
      writeFileSync(file, text);
      const [scenario] = await loadScenarios(file);
      const { problems, result, events } = await scenario.run();
      expect(problems).toEqual([]);
      if (ending.error?.code === "budget_exhausted") {
        ending.error = { ...ending.error, message: expect.any(String) };
      }
      expect(result).toEqual({ ...ending, state, runId: result.runId, usage: result.usage });
      return { ...scenario, text, result, events };
    },
  };
}

test("tool calls, bad tool calls and tools' errors replay, with the host's definitions", async () => {
  const parameters = { type: "object", required: ["q"], properties: { q: { type: "string" } } };
  const search = {
    description: "Finds.",
    parameters,
    run: ({ q }) => q || Promise.reject("Empty."),
  };
  const toolCalls = [
    { id: "a", name: "search", args: { q: "x" } },
    { id: "b", name: "search", args: { q: 1 } },
    { id: "c", name: "search", args: "{not json" },
    { id: "d", name: "delete", args: {} },
    { id: "e", name: "search", args: { q: "" } },
  ];
  const agent = async ({ history }) =>
    history.length === 0 ? { toolCalls, usage, memo: "opaque" } : { value: "done", usage };
  const flow = await project(agentNode("a", { tools: ["search"] }), { agent, tools: { search } });
  const original = await flow.run();
  const { replies, result, text } = await flow.replay(original);
  expect(Object.keys(replies)).toEqual([
    "a/$turn[0]",
    "a/$turn[0]/$tool[0]",
    "a/$turn[0]/$tool[4]",
    "a/$turn[1]",
  ]);
  expect(result.usage).toEqual(original.usage);
  expect(text).not.toContain("opaque");
});

test("delegates and scripts replay", async () => {
  const code =
    'await Promise.all(["x", "y"].map((description) => task({ agent: "worker", description })))';
  const toolCalls = [
    { name: "task", args: { agent: "worker", description: "fail" } },
    { name: "eval", args: { code } },
  ];
  async function agent({ agent, state, history }) {
    if (state.task === "fail") throw new Error("Lost.");
    if (agent) return { value: state.task };
    return history.length === 0 ? { toolCalls } : { value: JSON.stringify(history[0].results) };
  }
  const lead = agentNode("lead", { tools: ["eval"], delegates: ["worker"], maxTasks: 3 });
  const files = { "worker.md": "---\nname: worker\ndescription: Works.\ntools: []\n---\nWork." };
  const flow = await project(lead, { agent }, { files, rest: { agents: ["worker.md"] } });
  const { replies } = await flow.replay(await flow.run());
  expect(replies["lead/$turn[0]/$tool[1]/$task[1]/worker/$turn[0]"]).toEqual({ value: "y" });
});

test("retries, passing faults and errors that allow no retry replay with what they cost", async () => {
  const errors = {
    retried: [new CallError("busy", "Busy.", { usage })],
    passing: [new CallError("rate_limited", "Slow down.", { retryable: true, retryAfterMs: 0 })],
    refused: [new CallError("refusal", "No.", { retryable: false, usage })],
  };
  const agent = (request) => {
    const error = errors[request.label].shift();
    return error ? Promise.reject(error) : echo(request);
  };
  const retry = { attempts: 3 };
  const flow = await project(
    [
      agentNode("retried", { retry }),
      agentNode("passing"),
      agentNode("refused", { retry, failedAs: "why" }),
    ],
    { agent },
  );
  const original = await flow.run();
  const { result, events } = await flow.replay(original);
  expect(result.usage).toEqual(original.usage);
  expect(events.filter(({ type }) => type === "call.retry")).toHaveLength(2);
});

test("open questions and unknown outcomes replay, and so do people's answers to them", async () => {
  const pay = { run: () => new Promise(() => {}) };
  const branches = [askNode("approve"), toolNode("charge", { timeout: "10ms" })];
  const flow = await project({ node: "parallel", label: "both", branches }, { tools: { pay } });
  const waiting = await flow.run();
  expect(waiting.questions).toHaveLength(2);
  await flow.replay(waiting);
  await flow.replay(await flow.resume(waiting, { answers: { approve: true } }));
  const { result } = await flow.replay(await flow.resume(waiting, { answers: { charge: "paid" } }));
  expect(result.output).toEqual({ approve: true, charge: "paid" });
});

test("a failed run replays its error, and once resumed the reply that it then got", async () => {
  let down = true;
  const agent = (request) => (down ? Promise.reject(new Error("Down.")) : echo(request));
  const flow = await project(agentNode("a"), { agent });
  const failed = await flow.run();
  expect((await flow.replay(failed)).expect.error).toEqual({ code: "adapter_error", address: "a" });
  down = false;
  expect((await flow.replay(await flow.resume(failed))).result.status).toBe("complete");
});

test("a tool node's arguments that the host refused are refused again", async () => {
  const pay = { parameters: { type: "object", required: ["amount"] }, run: () => "paid" };
  const flow = await project(toolNode("charge"), { tools: { pay } });
  expect((await flow.replay(await flow.run())).result.error.code).toBe("invalid_arguments");
});

test("a model override is part of the recording", async () => {
  const flow = await project(agentNode("a", { model: "small" }), { agent: echo });
  const { events } = await flow.replay(await flow.run({ models: { agent: "large" } }));
  expect(events.find(({ type }) => type === "call.start").call.request.model).toBe("large");
});

test("a budget that was exhausted, raised, or kept only by reuse replays", async () => {
  const rest = { budget: { agentTurns: 1 } };
  const flow = await project([agentNode("a"), agentNode("b")], { agent: echo }, { rest });
  const stopped = await flow.run();
  expect((await flow.replay(stopped)).result.error).toEqual(stopped.error);
  await flow.replay(await flow.run({ budget: { agentTurns: 0 } }));
  await flow.replay(await flow.resume(stopped, { budget: { agentTurns: 2 } }));
  const { result } = await flow.replay(await flow.run({ reuse: stopped.runId }));
  expect(result.usage.agentTurns).toBe(2);
});

test("items that finished or were cancelled after an earlier one failed are left out", async () => {
  async function agent(request) {
    if (request.state.item === 2) await delay(60_000, null, { signal: request.signal });
    if (request.state.item !== 1) return echo(request);
    await delay(20);
    throw new Error("Bad item.");
  }
  const each = mapNode("each", [0, 1, 2, 3], agentNode("a", { state: ["item"] }));
  const flow = await project(each, { agent });
  const { replies } = await flow.replay(await flow.run());
  expect(Object.keys(replies)).toEqual(["each[0]/a/$turn[0]", "each[1]/a/$turn[0]"]);
});

test("a cancelled run is refused", async () => {
  const flow = await project(agentNode("a"), { agent: echo });
  const cancelled = await flow.run({ signal: AbortSignal.abort() });
  await expect(flow.replay(cancelled)).rejects.toThrow("it was cancelled");
});

test("a prompt of 100 KB is stored once, over 100 turns or 1,000 items", async () => {
  const instructions = "Mind the gap.\n".repeat(7500);
  const agent = async ({ tools, history }) =>
    tools.length > 0 && history.length < 100 ? { toolCalls: [{ name: "pay" }] } : { value: "ok" };
  const steps = [
    agentNode("long", { instructions, tools: ["pay"], maxTurns: 101 }),
    mapNode("each", "{items}", agentNode("a", { state: ["item", "manual"] })),
  ];
  const flow = await project(steps, { agent, tools: { pay: { run: () => "ok" } } });
  const input = { items: [...Array(1000).keys()], manual: instructions };
  const { text } = await flow.replay(await flow.run({ input }));
  expect(text.split("Mind the gap.")).toHaveLength(7501);
});

test("any JSON comes back from a recording as it went in", async () => {
  const awkward = [
    "<<",
    "__proto__",
    "1",
    "yes",
    "null",
    "返金",
    "a: b",
    " #x",
    "{a}",
    "---",
    "~",
    "*v1",
  ];
  const text = fc.string({
    unit: fc.constantFrom(
      ...awkward,
      " ",
      "\n",
      "\r",
      "\t",
      '"',
      "\\",
      "\u0085",
      "\ufeff",
      "\ud800",
      "x".repeat(80),
    ),
  });
  const values = fc.oneof(
    text,
    fc.jsonValue({ maxDepth: 2 }),
    fc.dictionary(text, text, { maxKeys: 3 }),
  );
  const data = JSON.parse(JSON.stringify(fc.sample(values, { seed: 5, numRuns: 1500 })));
  const flow = await project(agentNode("a", { state: ["data"] }), { agent: echo });
  const { input } = await flow.replay(await flow.run({ input: { data } }));
  expect(JSON.stringify(input.data)).toBe(JSON.stringify(data));
});

test("concurrent runs replay to their ending, whatever their timing, failures and budget", async () => {
  const checks = [{ assert: 'draft.includes("turn[1]")', feedback: "Again." }];
  const child = { version: 1, name: "child", steps: agentNode("draft", { verify: { checks } }) };
  const body = [
    agentNode("first", { failedAs: "why" }),
    askNode("approve", { when: "item == asks" }),
    { node: "workflow", label: "child", workflow: child, input: {} },
    { node: "escalate", label: "stop", when: "item == escalates", reason: "Item {item}." },
    agentNode("last"),
  ];
  let plan;
  async function agent(request) {
    const turn = plan.calls++;
    for (let wait = plan.waits[turn % plan.waits.length]; wait > 0; wait--) await setImmediate();
    if (plan.fails.includes(turn)) throw new Error("Failed.");
    return echo(request);
  }
  const flow = await project(mapNode("each", [0, 1, 2, 3], body), { agent });
  const plans = fc.record({
    waits: fc.array(fc.nat(6), { minLength: 1, maxLength: 5 }),
    fails: fc.array(fc.nat(30), { maxLength: 2 }),
    input: fc.record({ asks: fc.nat(8), escalates: fc.nat(8) }),
    budget: fc.record(
      { agentTurns: fc.nat(20), reviews: fc.nat(9), inputTokens: fc.nat(60) },
      { requiredKeys: [] },
    ),
  });
  const endings = new Set();
  for (const next of fc.sample(plans, { seed: 7, numRuns: 150 })) {
    plan = { ...next, calls: 0 };
    const { result } = await flow.replay(await flow.run(next));
    endings.add(result.error?.code ?? result.status);
  }
  expect([...endings].sort()).toEqual([
    "adapter_error",
    "budget_exhausted",
    "complete",
    "escalated",
    "waiting",
  ]);
});

test("a reply that was read from a prompt cache replays with its cached tokens and saving", async () => {
  const cached = { ...usage, cachedInputTokens: 2, cacheSavingUsd: -0.001 };
  const agent = async () => ({ value: "Hi.", usage: cached });
  const recorded = await project([agentNode("write")], { agent });
  const { result } = await recorded.replay(await recorded.run());
  expect(result.usage).toMatchObject(cached);
});
