import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { openStore, parse } from "../../../src/index.js";
import { Batch } from "../../../src/runs/batch/batch.js";
import { openRuns } from "../../../src/runs/index.js";
import { folder } from "../../support/cli.js";
import { agentNode, document } from "../../support/workflows.js";

/** A row makes one call of a cent for each of its `parts`. */
const PARTS = document({
  node: "map",
  label: "each",
  items: "{parts}",
  concurrency: 1,
  body: agentNode("say", { state: ["item"] }),
});
const rowsOf = (...sizes) =>
  sizes.map((size, row) => ({ parts: Array.from({ length: size }, (_, at) => `${row}.${at}`) }));

async function setUp({ flow = PARTS, usage = { costUsd: 0.01 } } = {}) {
  const [calls, seen] = [[], { live: 0, most: 0 }];
  async function agent({ state }) {
    calls.push(state.item);
    seen.most = Math.max(seen.most, ++seen.live);
    await sleep(5);
    seen.live--;
    if (state.item === "bad") throw new Error("No good.");
    return { value: "ok", usage };
  }
  const store = openStore(folder());
  const runs = await openRuns({ store, host: { agent } });
  onTestFinished(() => runs.close().then(() => store.close()));
  const workflow = await parse(flow);
  async function run(inputs, options = {}) {
    const batch = await Batch.open(runs, { name: "b", workflow, inputs, ...options });
    const rows = [];
    for await (const row of batch.run()) rows[row.index] = row;
    return { batch, rows, statuses: rows.map(({ status }) => status) };
  }
  return { runs, run, workflow, calls, seen };
}

describe("a batch", () => {
  it("runs so many rows at once, and equal rows each once", async () => {
    const { run, calls, seen } = await setUp();
    const { rows } = await run(Array(6).fill({ parts: ["same"] }), { concurrency: 2 });
    expect(new Set(rows.map(({ runId }) => runId)).size).toBe(6);
    expect([calls.length, seen.most]).toEqual([6, 2]);
  });

  it("knows a row by what it holds, wherever it stands and in whatever order its keys are", async () => {
    const { run, calls } = await setUp();
    const first = await run([{ parts: ["a"], id: 1 }, { parts: ["b"] }]);
    const { rows } = await run([{ parts: ["c"] }, { id: 1, parts: ["a"] }]);
    expect(calls).toEqual(["a", "b", "c"]);
    expect(rows[1]).toMatchObject({ runId: first.rows[0].runId, isFresh: false });
  });

  it("calls a row that it stopped interrupted, and not waiting", async () => {
    const { runs, run, calls } = await setUp();
    const stopping = new AbortController();
    const options = { concurrency: 1, signal: stopping.signal, park: () => runs.close() };
    const stopped = run(rowsOf(200, 1), options);
    await vi.waitFor(() => expect(calls).not.toEqual([]), { interval: 5, timeout: 30_000 });
    stopping.abort();
    expect((await stopped).statuses).toEqual(["interrupted", "pending"]);
  });

  it("does not try a row again that another command has failed at meanwhile", async () => {
    const { runs, run, workflow, calls } = await setUp();
    const inputs = [{ parts: ["bad"] }];
    const slower = await Batch.open(runs, { name: "b", workflow, inputs });
    await run(inputs);
    expect((await slower.run().next()).value.status).toBe("failed");
    expect(calls).toEqual(["bad"]);
  });

  it("keeps a stored batch's ids", async () => {
    const { run } = await setUp();
    const { batch } = await run([{ parts: [] }, { parts: [] }]);
    expect(batch.runIds).toMatchInlineSnapshot(`
      [
        "b-7f12988fbb7e7548",
        "b-614d32ebacf1a414",
      ]
    `);
  });

  it("counts a sample towards a larger one and towards the whole", async () => {
    const { run, calls } = await setUp();
    const inputs = rowsOf(...Array(12).fill(1));
    const { statuses } = await run(inputs, { sample: 3 });
    expect(statuses.filter((status) => status === "pending")).toHaveLength(9);
    expect(calls.toSorted()).not.toEqual(["0.0", "1.0", "2.0"]);
    await run(inputs, { sample: 5 });
    expect(calls).toHaveLength(5);
    await run(inputs);
    expect(calls).toHaveLength(12);
  });
});

describe("a batch's budget", () => {
  it("holds a count exactly over all runs and all tries, and then goes on with no call repeated", async () => {
    const { run, calls } = await setUp();
    const inputs = rowsOf(1, 9, 2, 1, 1, 7, 3, 1, 1, 4);
    for (const agentSessions of [0, 13, 13, 21]) {
      const { batch, rows } = await run(inputs, { budget: { agentSessions }, concurrency: 4 });
      expect([calls.length, batch.budget.exhausted]).toEqual([agentSessions, "agentSessions"]);
      for (const { error } of rows.filter(({ status }) => status === "failed"))
        expect(error.message).toContain(`batch's agentSessions limit of ${agentSessions} `);
    }
    expect(new Set((await run(inputs)).statuses)).toEqual(new Set(["complete"]));
    expect([calls.length, new Set(calls).size]).toEqual([30, 30]);
  });

  it.each([{ agentSessions: 16 }, { costUsd: 0.16, toolCalls: 0 }])(
    "is enough when it is just enough, though one row needs most of it: %j",
    async (budget) => {
      const { run, calls } = await setUp();
      const { statuses, batch } = await run(rowsOf(1, 12, 1, 1, 1), { budget });
      expect(statuses).toEqual(Array(5).fill("complete"));
      expect([calls.length, batch.budget.exhausted]).toEqual([16, undefined]);
    },
  );

  it("passes a cost by no more than the calls in flight", async () => {
    const { run } = await setUp();
    const { batch, statuses } = await run(rowsOf(...Array(30).fill(3)), {
      budget: { costUsd: 0.4 },
      concurrency: 4,
    });
    expect(batch.budget.usage.costUsd).toBeGreaterThanOrEqual(0.4);
    expect(batch.budget.usage.costUsd).toBeLessThanOrEqual(0.44);
    expect(statuses.filter((status) => status === "failed").length).toBeLessThanOrEqual(1);
  });

  it("stops at a reply with no price", async () => {
    const { run, calls } = await setUp({ usage: { inputTokens: 5 } });
    const { batch } = await run(rowsOf(1, 1, 1, 1), { budget: { costUsd: 1 }, concurrency: 1 });
    expect([calls.length, batch.budget.refusal]).toEqual([1, expect.stringContaining("no price")]);
  });

  it("leaves the workflow's own limit to fail just its row", async () => {
    const { run } = await setUp({ flow: { ...PARTS, budget: { agentSessions: 2 } } });
    const { statuses, batch } = await run(rowsOf(1, 5, 1), { budget: { agentSessions: 50 } });
    expect([statuses, batch.budget.exhausted]).toEqual([
      ["complete", "failed", "complete"],
      undefined,
    ]);
  });
});
