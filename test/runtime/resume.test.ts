import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { CallError, load, openStore, resume, run } from "../../src/index.js";
import { folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";
import { askNode, journaled, mapNode, toolNode } from "./journaled.js";

const never = () => new Promise(() => {});

/** An agent that fails the first time at each of these addresses. */
function failingOnce(...addresses) {
  const left = new Set(addresses);
  return ({ address }) => {
    if (left.delete(address)) throw new CallError("busy", "Busy.", { usage: { inputTokens: 7 } });
    return { value: address, usage: { inputTokens: 1 } };
  };
}

test("only the item that failed runs again, and usage spans the resume", async () => {
  const { run, resume, calls } = journaled({ agent: failingOnce("m[2]/a/$turn[0]") });
  expect((await run(mapNode("m", [1, 2, 3], agentNode("a")))).status).toBe("failed");
  const result = await resume();
  expect(calls.slice(3)).toEqual(["m[2]/a/$turn[0]"]);
  expect(result).toMatchObject({ status: "complete", usage: { agentTurns: 3, inputTokens: 10 } });
});

test("an error that was caught is replayed, and nothing is stored twice", async () => {
  const { run, resume, calls, store } = journaled({ agent: failingOnce("a/$turn[0]") });
  await run([agentNode("a", { failedAs: "problem" }), askNode("q")]);
  const events = [];
  const result = await resume({ answers: { q: true }, onEvent: (event) => events.push(event) });
  expect(result.output).toMatchObject({ a: null, problem: { code: "busy" }, q: true });
  expect(calls).toHaveLength(1);
  const sources = events.filter(({ type }) => type === "call.end").map(({ source }) => source);
  expect(sources).toEqual(["replayed", "person"]);
  const starts = (list) =>
    list.filter(({ type }) => type.endsWith(".start") && type !== "run.start");
  expect(starts(events)).toHaveLength(4);
  expect(starts(store.read("r").events)).toHaveLength(4);
});

test("a reply is on disk before an observer or a node sees it", async () => {
  const { run, store } = journaled();
  const other = openStore(store.directory);
  const stored = [];
  await run(agentNode("a"), {
    onEvent: ({ type }) => type === "call.end" && stored.push(other.read("r").events.at(-1).reply),
  });
  other.close();
  expect(stored).toEqual([{ value: "ok" }]);
});

test("a finished run gives its result again, with no host and no new events", async () => {
  const { run, store } = journaled();
  const first = await run([agentNode("a"), { node: "escalate", label: "e", reason: "No." }]);
  const { events } = store.read("r");
  expect(await resume("r", { store })).toEqual(first);
  expect(store.read("r").events).toEqual(events);
});

test("of two live resumes one is refused", async () => {
  const { run, resume, calls } = journaled();
  await run([askNode("q"), agentNode("a")]);
  const both = await Promise.allSettled([resume({ answers: { q: true } }), resume()]);
  expect(both).toMatchObject([
    { value: { status: "complete" } },
    { reason: { code: "run_claimed" } },
  ]);
  expect(calls).toHaveLength(1);
});

test("a request that differs from its record fails the run", async () => {
  const { run, resume, store } = journaled();
  await run([agentNode("a", { failedAs: "problem" }), askNode("q")]);
  const { events, ...header } = store.read("r");
  const [agent, ask] = header.definition.steps;
  const definition = { ...header.definition, steps: [{ ...agent, instructions: "Other." }, ask] };
  store.create({ ...header, runId: "edited", definition }, ...events).close();
  const { error } = await resume({}, "edited");
  expect(error).toMatchObject({ code: "replay_mismatch", address: "a" });
  expect(error.message).toContain('"instructions"');
});

test("a branch that was cancelled the first time is not paid for on resume", async () => {
  const { run, resume, calls } = journaled({
    agent: ({ label, signal }) =>
      label === "slow" ? setTimeout(9e4, {}, { signal }) : { value: "" },
  });
  const throws = { node: "code", label: "c", as: "c", code: "() => { throw new Error('no') }" };
  const branches = [[agentNode("quick"), agentNode("next"), throws], [agentNode("slow")]];
  await run([{ node: "parallel", label: "p", branches, failedAs: "problem" }, askNode("q")]);
  expect((await resume({ answers: { q: true } })).status).toBe("complete");
  expect(calls).toHaveLength(3);
});

test("a loop does not wait again for a pause that is over", async () => {
  const { run, store, resume } = journaled();
  const body = askNode("q");
  await run({ node: "loop", label: "l", body, until: "q", maxIters: 3, every: "1ms" });
  await resume({ answers: { "l[0]/q": false } });
  const { events, ...header } = store.read("r");
  const steps = [{ ...header.definition.steps[0], every: "1h" }];
  const definition = { ...header.definition, steps };
  store.create({ ...header, runId: "hourly", definition }, ...events).close();
  expect((await resume({ answers: { "l[1]/q": true } }, "hourly")).status).toBe("complete");
});

test("questions are answered in any order, and a refused answer changes nothing", async () => {
  const { run, resume, store } = journaled();
  const open = ({ questions }) => questions.map(({ address }) => address);
  const first = await run(mapNode("m", [1, 2, 3], askNode("q"), { concurrency: 1 }));
  expect(open(first)).toEqual(["m[0]/q", "m[1]/q", "m[2]/q"]);
  expect(open(await resume({ answers: { "m[2]/q": false } }))).toEqual(["m[0]/q", "m[1]/q"]);
  const before = store.read("r");
  for (const [decisions, message] of [
    [{ answers: { "m[0]/q": true, "m[1]/q": "yes" } }, /"m\[1\]\/q" does not fit/],
    [{ answers: { "m[0]/q": Number.NaN } }, /not JSON/],
    [{ answers: { "m[9]/q": true } }, /no open question.*waits at "m\[0\]\/q" and/],
    [{ answers: { "m[2]/q": true } }, /already answered/],
    [{ retry: ["m[0]/q"] }, /takes an answer/],
  ]) {
    await expect(resume(decisions)).rejects.toThrow(message);
  }
  expect(store.read("r")).toEqual(before);
  expect(store.list()).toMatchObject([{ status: "waiting", questions: [{}, {}] }]);
  const last = await resume({ answers: { "m[1]/q": true, "m[0]/q": true } });
  expect(last.output).toEqual({ m: [true, true, false] });
});

test("a tool that timed out waits until a person gives its result", async () => {
  const { run, resume, calls } = journaled({ tools: { pay: { run: never } } });
  const fields = { timeout: "5ms", retry: { attempts: 3 }, out: { type: "number" }, failedAs: "f" };
  const first = await run(toolNode("t", fields));
  expect(first).toMatchObject({ status: "waiting", questions: [{ address: "t", tool: "pay" }] });
  expect(await resume()).toEqual(first);
  await expect(resume({ answers: { t: "paid" } })).rejects.toThrow(/does not fit/);
  expect((await resume({ answers: { t: 5 } })).output).toEqual({ t: 5, f: null });
  expect(calls).toHaveLength(1);
});

test("a tool that was cancelled runs again only on order, with the same key", async () => {
  const controller = new AbortController();
  const keys = [];
  function pay(_, { idempotencyKey, signal }) {
    if (keys.push(idempotencyKey) > 1) return "paid";
    controller.abort();
    signal.throwIfAborted();
  }
  const { run, resume } = journaled({ tools: { pay: { run: pay } } });
  expect((await run(toolNode("t"), { signal: controller.signal })).status).toBe("cancelled");
  expect((await resume()).status).toBe("waiting");
  expect(await resume({ retry: ["t"] })).toMatchObject({
    output: { t: "paid" },
    usage: { toolCalls: 1 },
  });
  expect(keys).toEqual([keys[0], keys[0]]);
});

test.each([
  ["breaks its schema", "text"],
  ["is not JSON", new Map()],
])("a tool whose result %s does not run twice, and a person can replace it", async (_, value) => {
  const { run, resume, calls } = journaled({ tools: { pay: { run: () => value } } });
  const first = await run(toolNode("t", { out: { type: "number" } }));
  expect(first.status).toBe("failed");
  expect(await resume()).toEqual(first);
  expect((await resume({ answers: { t: 1 } })).output).toEqual({ t: 1 });
  expect(calls).toHaveLength(1);
});

test("a budget spans resumes, and stays raised", async () => {
  const { run, resume, calls } = journaled();
  const steps = [agentNode("a"), agentNode("b"), askNode("q"), agentNode("c"), agentNode("d")];
  const first = await run(steps, {
    rest: { budget: { agentTurns: 9 } },
    budget: { agentTurns: 1 },
  });
  expect(first.error).toMatchObject({ code: "budget_exhausted", address: "b" });
  expect(await resume()).toEqual(first);
  expect((await resume({ budget: { agentTurns: 3 } })).status).toBe("waiting");
  expect((await resume({ answers: { q: true } })).error.address).toBe("d");
  expect((await resume({ budget: { agentTurns: Infinity } })).usage.agentTurns).toBe(4);
  expect(calls).toHaveLength(4);
});

test("an unpriced reply fails a run until its cost budget is lifted", async () => {
  const { run, resume, calls } = journaled();
  await run(agentNode("a"), { budget: { costUsd: 1 } });
  expect((await resume()).error.code).toBe("unpriced_reply");
  expect((await resume({ budget: { costUsd: Infinity } })).status).toBe("complete");
  expect(calls).toHaveLength(1);
});

test("resume refuses an id that is not text", async () => {
  const store = openStore(folder());
  onTestFinished(() => store.close());
  await expect(resume(undefined, { store })).rejects.toMatchObject({ code: "unknown_run" });
});

test.each(["", "last", "a\nb", "x".repeat(201)])("%j is refused as a run's id", async (runId) => {
  const { run } = journaled();
  await expect(run(agentNode("a"), { runId })).rejects.toMatchObject({ code: "invalid_run_id" });
});

test("a run whose journal was deleted under it does not claim to be waiting", async () => {
  const { run, store } = journaled({
    tools: { pay: { run: () => rmSync(store.directory, { recursive: true }) } },
  });
  const result = await run([toolNode("t"), askNode("q")]);
  expect(result).toMatchObject({ status: "failed", error: { code: "store_failed" } });
  expect(result.questions).toBeUndefined();
});

test("an agent's script and its delegates go on in the middle of their sessions", async () => {
  const controller = new AbortController();
  const script = `const all = ["x", "y"].map((description) => task({ agent: "aide", description }));
    (await Promise.all(all)).join()`;
  const { store, host, resume, calls } = journaled({
    async agent({ agent, state, history, signal }) {
      if (agent === undefined) {
        const toolCalls = [{ id: "1", name: "eval", args: { code: script } }];
        return history.length > 0 ? { value: history[0].results[0].value } : { toolCalls };
      }
      if (state.task === "y" && !controller.signal.aborted) {
        controller.abort();
        signal.throwIfAborted();
      }
      return { value: state.task };
    },
  });
  const lead = agentNode("a", { tools: ["eval"], delegates: ["aide"], maxTasks: 2 });
  const directory = folder({
    "flow.json": document(lead, { agents: ["aide.md"] }),
    "aide.md": "---\nname: aide\ndescription: Helps.\ntools: []\n---\nHelp.",
  });
  const workflow = await load(join(directory, "flow.json"));
  const first = await run(workflow, {}, { store, host, runId: "r", signal: controller.signal });
  expect(first.status).toBe("cancelled");
  expect(await resume()).toMatchObject({ output: { a: "x,y" }, usage: { agentSessions: 3 } });
  expect(calls.slice(3)).toEqual(["a/$turn[0]/$tool[0]/$task[1]/aide/$turn[0]", "a/$turn[1]"]);
});

test("a crash after a tool's failed attempt leaves its outcome unknown", async () => {
  const { run, resume, store, calls } = journaled({
    tools: { pay: { run: () => (calls.length === 1 ? Promise.reject(new Error("Busy.")) : 1) } },
  });
  await run(toolNode("t", { retry: { attempts: 2 } }));
  const { events, ...header } = store.read("r");
  const kept = events.slice(0, events.findIndex(({ type }) => type === "call.retry") + 1);
  store.create({ ...header, runId: "crashed" }, ...kept).close();
  expect((await resume({}, "crashed")).questions).toMatchObject([{ address: "t", tool: "pay" }]);
  expect(calls).toHaveLength(2);
});

test.each([0, 30])(
  "a kept session does not outlive a sibling that fails after %i ms, so the run replays",
  async (delay) => {
    const { run, resume } = journaled({
      agent: ({ history }) => setTimeout(5, { value: `after ${history.length}` }),
      tools: { pay: { run: () => setTimeout(delay).then(() => Promise.reject(new Error("No."))) } },
    });
    const kept = (label) => agentNode(label, { lifetime: "workflow" });
    const branches = [
      kept("earlier"),
      toolNode("pay", { when: "round == 0" }),
      [agentNode("first"), kept("later")],
    ];
    const body = { node: "parallel", label: "all", failedAs: "error", branches };
    const loop = { node: "loop", label: "l", indexAs: "round", maxIters: 2, until: "round == 1" };
    await run([{ ...loop, body }, askNode("ok")]);
    expect(await resume({ answers: { ok: true } })).toMatchObject({
      status: "complete",
      state: { earlier: "after 1", later: "after 0" },
    });
  },
);

test.each([
  ["nothing", undefined, 2],
  ["a value", { value: "ok" }, 1],
])("a run whose last call answers its abort with %s is cancelled", async (_, reply, turns) => {
  const controller = new AbortController();
  const { run, resume, calls } = journaled({
    agent() {
      if (controller.signal.aborted) return { value: "ok" };
      controller.abort();
      return reply;
    },
  });
  const cancelled = await run(agentNode("a", { failedAs: "error" }), { signal: controller.signal });
  expect(cancelled.status).toBe("cancelled");
  expect((await resume()).output).toEqual({ a: "ok", error: null });
  expect(calls).toHaveLength(turns);
});

test("an AbortController in its signal's place is refused, and leaves no claim", async () => {
  const { run, resume } = journaled();
  const wrong = { signal: new AbortController() };
  await expect(run(askNode("ok"), wrong)).rejects.toMatchObject({ code: "invalid_argument" });
  await run(askNode("ok"));
  await expect(resume(wrong)).rejects.toMatchObject({ code: "invalid_argument" });
  expect((await resume({ answers: { ok: true } })).status).toBe("complete");
});
