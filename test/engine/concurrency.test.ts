import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { agentNode, runSteps } from "../support/workflows.js";

const untilAborted = (signal) =>
  new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
const work = (label, args = {}, fields = {}) => ({
  node: "tool",
  label,
  tool: "work",
  args,
  ...fields,
});
const mapOver = (items, body, fields = {}) => ({
  node: "map",
  label: "each",
  items,
  body,
  ...fields,
});
const hostOf = (run, repeatable = true) => ({ tools: { work: { repeatable, run } } });

test("a map keeps to its concurrency, and to the order of its items", async () => {
  let active = 0;
  let most = 0;
  const host = hostOf(async ({ n }) => {
    most = Math.max(most, ++active);
    await delay(10 - n);
    active--;
    return n;
  });
  const items = [0, 1, 2, 3, 4, 5, 6];
  const { output } = await runSteps(
    mapOver(items, work("w", { n: "{item}" }), { concurrency: 3 }),
    { host },
  );
  expect(output.each).toEqual(items);
  expect(most).toBe(3);
});

test("a failure cancels later items, lets earlier ones finish, and starts no more", async () => {
  const seen = [];
  const host = hostOf(async ({ n }, { signal }) => {
    if (n === 1) throw new Error("second");
    if (n === 2) await untilAborted(signal).finally(() => seen.push("2 aborted"));
    await delay(30);
    seen.push(`${n} ${signal.aborted ? "aborted" : "finished"}`);
    throw new Error("first");
  });
  const { error } = await runSteps(
    mapOver([0, 1, 2, 3], work("w", { n: "{item}" }), { concurrency: 3 }),
    { host },
  );
  expect(error).toEqual({ code: "tool_error", message: "first", address: "each[0]/w" });
  expect(seen.sort()).toEqual(["0 finished", "2 aborted"]);
});

test("a sibling's failure never aborts a tool that is not repeatable", async () => {
  let aborted;
  const host = hostOf(async ({ fail }, { signal }) => {
    await delay(fail ? 5 : 30);
    if (fail) throw new Error("no");
    aborted = signal.aborted;
  }, false);
  const branches = [work("first", { fail: true }), work("second")];
  const { status } = await runSteps({ node: "parallel", label: "both", branches }, { host });
  expect([status, aborted]).toEqual(["failed", false]);
});

test("a later failure holds off while an earlier branch waits for a person", async () => {
  const branches = [
    { node: "ask", label: "approve", question: "Go?", out: { type: "boolean" } },
    work("w"),
  ];
  const host = hostOf(() => Promise.reject(new Error("no")));
  const { status, questions } = await runSteps(
    { node: "parallel", label: "both", branches },
    { host },
  );
  expect(status).toBe("waiting");
  expect(questions).toEqual([
    { address: "approve", label: "approve", question: "Go?", out: { type: "boolean" } },
  ]);
});

test("cancelling reaches a child's tool, and queued items never start", async () => {
  const controller = new AbortController();
  const signals = [];
  const host = hostOf((_, { signal }) => {
    signals.push(signal);
    setTimeout(() => controller.abort());
    return untilAborted(signal);
  });
  const child = {
    node: "workflow",
    label: "child",
    input: {},
    workflow: { version: 1, name: "child", steps: work("w") },
  };
  const steps = mapOver([1, 2, 3], child, {
    concurrency: 1,
    itemErrorsAs: "errors",
    failedAs: "problem",
  });
  const { status } = await runSteps(steps, { host, signal: controller.signal });
  expect(status).toBe("cancelled");
  expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
});

test("cancelling ends a run whose adapter ignores its signal", async () => {
  const host = { agent: () => new Promise(() => {}) };
  const { status } = await runSteps(agentNode("stuck"), { host, signal: AbortSignal.timeout(50) });
  expect(status).toBe("cancelled");
});

test("cancelling ends a loop that never leaves the process", async () => {
  const steps = { node: "loop", label: "spin", maxIters: 1e12, until: "n == 1", body: [] };
  const { status } = await runSteps(steps, {
    input: { n: 0 },
    signal: AbortSignal.timeout(50),
    onEvent: undefined,
  });
  expect(status).toBe("cancelled");
});

test("a run that is cancelled beforehand makes no call", async () => {
  const { status, usage } = await runSteps(work("w"), {
    host: hostOf(() => 1),
    signal: AbortSignal.abort(),
  });
  expect([status, usage.toolCalls]).toEqual(["cancelled", 0]);
});

test("the timing of calls never changes the outcome", async () => {
  const inner = {
    node: "parallel",
    label: "both",
    branches: [
      [
        work("left", { act: "{item.0}" }),
        { node: "escalate", label: "stop", when: 'left == "escalate"', reason: "{item_index}" },
      ],
      [
        work("right", { act: "{item.1}" }),
        { node: "ask", label: "ask", when: 'right == "ask"', question: "?", out: {} },
      ],
    ],
  };
  const act = fc.constantFrom("ok", "ok", "ok", "fail", "escalate", "ask");
  const delays = fc.array(fc.nat(30), { minLength: 12, maxLength: 12 });
  const property = fc.asyncProperty(
    fc.array(fc.tuple(act, act), { maxLength: 6 }),
    fc.boolean(),
    delays,
    async (items, collect, ticks) => {
      async function outcome(concurrency, waits) {
        const host = hostOf(async ({ act }) => {
          for (let tick = waits.pop() ?? 0; tick > 0; tick--) await new Promise(setImmediate);
          if (act === "fail") throw new Error("failed");
          return act;
        });
        const fields = {
          concurrency,
          result: ["{left}", "{right}"],
          ...(collect && { itemErrorsAs: "errors" }),
        };
        const { runId, usage, events, ...rest } = await runSteps(
          mapOver("{items}", inner, fields),
          { host, input: { items } },
        );
        return rest;
      }
      expect(await outcome(4, [...ticks])).toEqual(await outcome(1, []));
    },
  );
  await fc.assert(property, { seed: 11, numRuns: 150 });
});
