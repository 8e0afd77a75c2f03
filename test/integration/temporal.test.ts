// The library on a real server: whatever runs there must end as it does locally.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { CallError, load, parse, run as runLocally } from "../../src/index.js";
import { runScenario } from "../../src/scenarios/run-scenario.js";
import { readSuite } from "../../src/scenarios/scenario-file.js";
import { runWith } from "../../src/temporal/client.js";
import { connect } from "../../src/temporal/connection.js";
import { readRecord } from "../../src/temporal/history.js";
import { resume, run } from "../../src/temporal/index.js";
import { cases, loadCase } from "../spec/cases.js";
import { docket, ROOT } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";
import { startTemporal, startWorker } from "./temporal-server.js";

/** How often each tool call was made, by run and address. */
const made = new Map();
const timesMade = (runId, address) => made.get(`${runId}:${address}`) ?? 0;

async function work({ value, fail, failOnce, hangOnce, size }, { idempotencyKey, signal }) {
  const first = !made.has(idempotencyKey);
  made.set(idempotencyKey, (made.get(idempotencyKey) ?? 0) + 1);
  if (fail || (failOnce && first)) throw new CallError("broken", "It broke.");
  if (hangOnce && first) await sleep(60_000, undefined, { signal });
  return size ? "x".repeat(size) : value;
}

const host = {
  agent: async ({ state }) => ({ value: state.text, usage: { inputTokens: 10, costUsd: 0.01 } }),
  tools: { get: { repeatable: true, run: work }, send: { run: work } },
};

let server, worker, client;

beforeAll(async () => {
  server = await startTemporal();
  client = await connect();
  worker = await startWorker({ host });
});

afterAll(async () => {
  await worker?.stop();
  await client?.connection.close();
  await server?.stop();
});

const tool = (label, args, fields) => ({ node: "tool", label, tool: "get", args, ...fields });
const ask = (label, fields) => ({
  node: "ask",
  label,
  question: "Well?",
  out: { type: "boolean" },
  ...fields,
});
const range = (length, make = (index) => index) =>
  Array.from({ length }, (_, index) => make(index));
const withoutId = ({ runId, ...result }) => result;

const start = async (steps, input = {}, options = {}) =>
  run(await parse(document(steps)), input, { client, ...options });

async function expectAsLocally(steps, input = {}, options = {}) {
  const local = await runLocally(await parse(document(steps)), input, { host, ...options });
  const result = await start(steps, input, options);
  expect(withoutId(result)).toEqual(withoutId(local));
  return result;
}

/** Two runs start at different times, so of a wait's or a deadline's only the presence can agree. */
const timeless = (value) =>
  JSON.parse(JSON.stringify(value, (key, part) => (/^(asked|due|wake)At$/.test(key) ? 0 : part)));

async function expectScenarioAsLocally(workflow, scenario) {
  const local = await runScenario(workflow, scenario);
  const { input, models, budget } = scenario;
  const events = [];
  const options = {
    client,
    script: scenario,
    models,
    budget,
    onEvent: (event) => events.push(event),
  };
  const result = await runWith(workflow, input, options).catch((error) => error);
  if (!local.result) return expect([result.message]).toEqual(local.problems);
  const comparable = (list) => timeless(list.map(({ time, durationMs, runId, ...event }) => event));
  expect(timeless(withoutId(result))).toEqual(timeless(withoutId(local.result)));
  expect(comparable(events)).toEqual(comparable(local.events));
}

describe("scripted runs give the same results and events as locally", () => {
  const review = readSuite(join(ROOT, "examples/vendor-review/vendor-review.scenarios.yaml"));

  test.each(review.scenarios)("vendor review: $name", async (scenario) => {
    await expectScenarioAsLocally(await load(review.workflowFile), scenario);
  });

  test.each(cases)("$topic: $name", async (given) => {
    const { workflow, scenario } = await loadCase(given);
    await expectScenarioAsLocally(workflow, scenario);
  });
});

describe("a run", () => {
  test("waits for an answer, refuses one that does not fit, and makes no call twice", async () => {
    const { runId, questions } = await start([tool("first", { value: 1 }), ask("sure")]);
    expect(questions).toMatchObject([{ address: "sure" }]);
    for (const answers of [{ sure: "yes" }, { shure: true }]) {
      await expect(resume(runId, { client, answers })).rejects.toMatchObject({
        code: "invalid_answer",
      });
    }
    const result = await resume(runId, { client, answers: { sure: true } });
    expect(result).toMatchObject({ output: { first: 1, sure: true }, usage: { toolCalls: 1 } });
    expect(timesMade(runId, "first")).toBe(1);
    expect(await resume(runId)).toEqual(result);
    await expect(start(ask("again"), {}, { runId })).rejects.toMatchObject({ code: "run_exists" });
  });

  test("fails before any call if the worker lacks a tool", async () => {
    const { runId, error } = await start([tool("first", {}), tool("second", {}, { tool: "gett" })]);
    expect(error).toMatchObject({
      code: "missing_tool",
      message: expect.stringContaining('"gett"'),
    });
    expect(timesMade(runId, "first")).toBe(0);
    expect((await resume(runId, { client })).error).toEqual(error);
  });

  test("tries the call that ended it again on resume", async () => {
    const { runId, error } = await start(tool("flaky", { value: 1, failOnce: true }));
    expect(error).toEqual({ code: "broken", message: "It broke.", address: "flaky" });
    expect((await resume(runId, { client })).output).toEqual({ flaky: 1 });
  });

  test("waits when a tool that is not repeatable times out, until a retry is ordered", async () => {
    const pay = tool("pay", { value: 1, hangOnce: true }, { tool: "send", timeout: "100ms" });
    const { runId, questions } = await start(pay);
    expect(questions).toMatchObject([{ address: "pay", tool: "send" }]);
    expect((await resume(runId, { client })).questions).toEqual(questions);
    expect(timesMade(runId, "pay")).toBe(1);
    expect((await resume(runId, { client, retry: ["pay"] })).output).toEqual({ pay: 1 });
  });

  test("is cancelled by its signal, and can be resumed", async () => {
    const controller = new AbortController();
    const branches = [
      tool("read", { value: 1, hangOnce: true }),
      tool("pay", { hangOnce: true }, { tool: "send" }),
    ];
    const running = start(
      { node: "parallel", label: "both", branches },
      {},
      { runId: "stop", signal: controller.signal },
    );
    await vi.waitUntil(() => timesMade("stop", "read") && timesMade("stop", "pay"), 30_000);
    await expect(resume("stop", { client, retry: ["pay"] })).rejects.toMatchObject({
      code: "run_claimed",
    });
    controller.abort();
    expect((await running).status).toBe("cancelled");
    expect((await resume("stop", { client })).questions).toMatchObject([{ address: "pay" }]);
    expect((await resume("stop", { client, answers: { pay: 2 } })).output).toEqual({
      read: 1,
      pay: 2,
    });
  });

  test("makes no call if its signal has already aborted", async () => {
    await expectAsLocally(tool("first", {}), {}, { signal: AbortSignal.abort() });
  });

  test("ends for good when Temporal cancels or terminates its workflow", async () => {
    const { runId } = await start(ask("sure"));
    const handle = client.workflow.getHandle(runId);
    await handle.cancel();
    await expect(handle.result()).rejects.toThrow("cancelled");
    expect((await resume(runId, { client })).status).toBe("cancelled");

    const running = start(tool("slow", { hangOnce: true }), {}, { runId: "doomed" }).catch(
      (error) => error,
    );
    await vi.waitUntil(() => timesMade("doomed", "slow"), 30_000);
    await client.workflow.getHandle("doomed").terminate("Enough.");
    expect(await running).toMatchObject({
      code: "run_closed",
      message: expect.stringContaining("Enough."),
    });
    const shown = await docket(["show", "doomed", "--temporal", "--json"]);
    expect(shown.json().status).toBe("interrupted");
  });
});

describe("a large map", () => {
  // An agent that never runs makes the items count as heavy, so that a shard has only eight.
  const ballast = {
    node: "loop",
    label: "ballast",
    when: "false",
    maxIters: 10,
    until: "true",
    body: agentNode("idle"),
  };
  const mapOf = (body, fields) => ({
    node: "map",
    label: "each",
    items: "{list}",
    body: [ballast, body].flat(),
    ...fields,
  });
  const list = (special = {}) => range(20, (value) => ({ value, ...special[value] }));
  const fetch = tool("fetch", "{item}");

  test("is sharded, and its record holds every item's events", async () => {
    const add = { node: "code", label: "sum", code: "s => s.fetch + s.offset + s.item_index" };
    const steps = mapOf([fetch, add], { itemErrorsAs: "errors" });
    const input = { list: list({ 9: { fail: true } }), offset: 100 };
    const { runId } = await expectAsLocally(steps, input);

    const { events } = await client.workflow.getHandle(runId).fetchHistory();
    expect(
      events.filter((event) => event.childWorkflowExecutionStartedEventAttributes),
    ).toHaveLength(3);
    const local = [];
    await runLocally(await parse(document(steps)), input, {
      host,
      onEvent: (event) => local.push(event),
    });
    const outline = (all) => all.map(({ type, address, index }) => `${type} ${address} ${index}`);
    const recorded = outline((await readRecord(client, runId)).events);
    expect(recorded.toSorted()).toEqual(outline(local).sort());
    expect(recorded.slice(-2)).toEqual(outline(local).slice(-2));
  });

  test("escalates with the whole state of the earliest item", async () => {
    const handOver = {
      node: "escalate",
      label: "stuck",
      when: "item.value > 10",
      reason: "At {item.value}",
    };
    const result = await expectAsLocally(mapOf(handOver, { concurrency: 24, result: 0 }), {
      list: list(),
      unread: 1,
    });
    expect(result.escalation).toMatchObject({ reason: "At 11", state: { unread: 1 } });
  });

  test("sends a rejection to a verify outside it", async () => {
    const check = { assert: "item.value < 12", feedback: "Too far.", returnTo: "outer" };
    const inner = { node: "verify", label: "inner", body: fetch, checks: [check] };
    const body = mapOf(inner, { result: "{fetch}", concurrency: 1 });
    const checks = [{ assert: "true", feedback: "Never." }];
    const result = await expectAsLocally(
      { node: "verify", label: "outer", maxReviews: 1, body, checks },
      { list: list() },
    );
    expect(result.error.message).toContain("Too far.");
  });

  test("gathers the questions of all shards, and routes each answer", async () => {
    const steps = mapOf([fetch, ask("sure", { when: "item.value % 10 === 3" })], {
      result: "{sure?}",
    });
    const { runId, questions } = await expectAsLocally(steps, { list: list() });
    expect(questions).toHaveLength(2);
    const answer = (index, value) =>
      resume(runId, { client, answers: { [`each[${index}]/sure`]: value } });
    await expect(answer(13, 1)).rejects.toMatchObject({ code: "invalid_answer" });
    expect((await answer(13, true)).questions).toEqual([questions[0]]);
    const { output, usage } = await answer(3, false);
    expect([output.each[3], output.each[13], usage.toolCalls]).toEqual([false, true, 20]);
    expect(range(20, (index) => timesMade(runId, `each[${index}]/fetch`))).toEqual(
      range(20, () => 1),
    );
  });

  test("runs only the failed item again on resume", async () => {
    const { runId, error } = await start(mapOf(fetch, { concurrency: 1 }), {
      list: list({ 10: { failOnce: true } }),
    });
    expect(error.address).toBe("each[10]/fetch");
    expect((await resume(runId, { client })).output.each).toEqual(range(20));
    expect([9, 10, 11].map((index) => timesMade(runId, `each[${index}]/fetch`))).toEqual([1, 2, 1]);
  });

  test("shares one budget with its siblings, which a resume can raise", async () => {
    const write = (label) => agentNode(label, { state: { text: "hi" } });
    const rounds = {
      node: "loop",
      label: "rounds",
      maxIters: 6,
      until: "false",
      onExhausted: "continue",
      body: write("aside"),
    };
    const steps = {
      node: "parallel",
      label: "both",
      branches: [mapOf(write("main"), { concurrency: 24 }), rounds],
    };
    const { runId, error, usage } = await start(
      steps,
      { list: list() },
      { budget: { agentTurns: 13 } },
    );
    expect([error.code, usage.agentTurns]).toEqual(["budget_exhausted", 13]);
    const result = await resume(runId, { client, budget: { agentTurns: Infinity } });
    expect(result).toMatchObject({
      status: "complete",
      usage: { agentTurns: 26, inputTokens: 260, costUsd: 0.26 },
    });
  });

  test("is cancelled inside its shards", async () => {
    const controller = new AbortController();
    const input = { list: list({ 9: { hangOnce: true } }) };
    const running = start(mapOf(fetch), input, { runId: "deep", signal: controller.signal });
    await vi.waitUntil(() => timesMade("deep", "each[9]/fetch"), 30_000);
    controller.abort();
    expect((await running).status).toBe("cancelled");
    expect(timesMade("deep", "each[16]/fetch")).toBe(0);
    expect((await resume("deep", { client })).output.each).toEqual(range(20));
  });

  test("may give more than a payload holds", async () => {
    const result = await start(mapOf(fetch), { list: range(9, () => ({ size: 300_000 })) });
    expect(result.output.each.join("")).toHaveLength(2_700_000);
    expect((await resume(result.runId, { client })).output.each).toHaveLength(9);
  });
});

describe("what cannot fit fails at once with the cause", () => {
  const code = (label, text) => ({ node: "code", label, code: text });
  const large = code("large", "s => 'x'.repeat(1400000)");

  test.each([
    ["The request takes 2.9 MB", [large, tool("use", { a: "{large}", b: "{large}" })]],
    ["The tool's reply takes 3.1 MB", tool("big", { size: 3_000_000 })],
    ["What the code returned takes 3.1 MB", code("big", "s => 'x'.repeat(3000000)")],
  ])("%s", async (cause, steps) => {
    expect((await start(steps)).error.message).toContain(cause);
  });

  test("an input", async () => {
    await expect(start(ask("sure"), { text: "返".repeat(700_000) })).rejects.toMatchObject({
      code: "temporal_limit",
    });
  });

  test("a history", async () => {
    const body = tool("use", { text: "{large}" });
    const { error } = await start([
      large,
      { node: "loop", label: "rounds", maxIters: 50, until: "false", body },
    ]);
    expect(error).toMatchObject({
      code: "temporal_limit",
      message: expect.stringContaining("history is full"),
    });
  });

  test("but large requests and results side by side are spread over several tasks", async () => {
    const body = [
      code("text", "s => 'x'.repeat(1000000) + s.item"),
      tool("use", { value: 1, text: "{text}" }),
    ];
    const { output } = await start({ node: "map", label: "each", items: range(6), body });
    expect(output.each).toEqual(range(6, () => 1));
  });
});
