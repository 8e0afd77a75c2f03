// The two fixtures hold the same runs of fixtures/format-2-project. Never regenerate one.
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { load, resume, run } from "../../src/index.js";
import { detailsOf } from "../../src/runs/details.js";
import scripted from "./fixtures/format-2-project/host.mjs";
import { copyOf, KEY, open } from "./stored.js";

const DAY = 86_400_000;
/** When the unfinished runs stopped. */
const STOPPED = Date.UTC(2026, 0, 2);
const PAY = "clerk/$turn[0]/$tool[3]";
const LATER_TURNS = ["clerk/$turn[1]", "clerk/$turn[2]", "clerk/$turn[3]"];
const OUTPUT = { urgent: true, reply: "Paid.", agreed: true, sent: "Receipt 7" };

beforeEach(() => vi.useFakeTimers({ toFake: ["Date"], now: STOPPED }));
afterEach(() => vi.useRealTimers());

describe.each([
  ["format-2", undefined],
  ["format-2-encrypted", KEY],
])("the journal %s", (name, key) => {
  /** `calls` gets the address of each call that reaches the host. */
  function openCopy() {
    const calls = [];
    function noted(call) {
      return (first, context) => {
        calls.push((context ?? first).address);
        return call(first, context);
      };
    }
    const { agent, judge, tools } = scripted;
    const host = {
      agent: noted(agent),
      judge: noted(judge),
      tools: {
        pay: { ...tools.pay, run: noted(tools.pay.run) },
        send: { run: noted(tools.send.run) },
      },
    };
    const store = open(copyOf(name), { key });
    return { store, calls, options: { store, host } };
  }

  test("lists its runs, questions, tags and labels", () => {
    const { store } = openCopy();
    expect(store.list()).toMatchObject([
      { runId: "interrupted", status: "interrupted" },
      { runId: "approval", status: "waiting", questions: [{ approval: true }] },
      { runId: "waiting", status: "waiting", wakeAt: STOPPED + DAY },
      { runId: "done", status: "complete", usage: { agentTurns: 5, costUsd: 1.5 } },
      { runId: "evaluation", status: "complete" },
      { workflow: "sort", status: "complete" },
      { workflow: "sort", status: "complete" },
    ]);
    expect(store.questions().questions).toMatchObject([
      { runId: "waiting", address: "agreed", dueAt: STOPPED + 2 * DAY },
      { runId: "approval", address: `${PAY}/$approve`, state: { args: { sum: 90 } } },
    ]);
    expect(store.page({ tags: ["eu"] }).runs).toMatchObject([{ runId: "done" }]);
    expect(store.corrections("done")).toMatchObject([
      { address: "triage", question: "urgent", label: false, by: "finance" },
    ]);
  });

  test("gives a complete run's input and result", async () => {
    const { store } = openCopy();
    expect(detailsOf(store, "done").input).toMatchObject({
      text: "Refund 返金 now!",
      policy: "Refunds take thirty days. ".repeat(40),
    });
    expect((await resume("done", { store })).output).toEqual(OUTPUT);
  });

  test.each([
    ["is answered in time", 1.5, { agreed: true }, true],
    ["has expired", 3, undefined, false],
  ])("goes on, with its file, when the question %s", async (_, days, answers, agreed) => {
    const { store, calls, options } = openCopy();
    expect(store.due()).toEqual([]);
    vi.setSystemTime(STOPPED + days * DAY);
    expect(store.due()).toEqual(["waiting"]);
    const result = await resume("waiting", { ...options, answers });
    expect(result.error ?? result.output).toEqual({ ...OUTPUT, agreed });
    expect(calls).toEqual(["sent"]);
  });

  test("runs a tool once it is approved", async () => {
    const { calls, options } = openCopy();
    const answers = { [`${PAY}/$approve`]: { approved: true } };
    const result = await resume("approval", { ...options, answers });
    expect(result.error ?? result.questions).toMatchObject([{ address: "agreed" }]);
    expect(calls).toEqual([PAY, ...LATER_TURNS]);
  });

  test("does not repeat the tool during which a run was killed", async () => {
    const { calls, options } = openCopy();
    const asked = await resume("interrupted", options);
    expect(asked.error ?? asked.questions).toMatchObject([{ address: PAY, tool: "pay" }]);
    const result = await resume("interrupted", { ...options, answers: { [PAY]: "90 paid" } });
    expect(result.error ?? result.questions).toMatchObject([{ address: "agreed" }]);
    expect(calls).toEqual(LATER_TURNS);
  });

  test("lends every model's reply to a new run", async () => {
    const { store, calls, options } = openCopy();
    const workflow = await load(join(import.meta.dirname, "fixtures/format-2-project/refund.yaml"));
    const { runId } = await run(workflow, store.read("done").input, { ...options, reuse: "done" });
    const answers = { [`${PAY}/$approve`]: { approved: true } };
    const result = await resume(runId, { ...options, answers });
    expect(result).toMatchObject({ state: { clerk: "Paid." }, usage: { costUsd: 0 } });
    expect(calls).toEqual([PAY]);
  });
});
