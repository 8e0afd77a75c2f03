import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { DocketError, openStore, resume, run } from "../../src/index.js";
import { Reader } from "../../src/journal/reader.js";
import { Writer } from "../../src/journal/writer.js";
import { startOf } from "../../src/runtime/walk.js";
import { folder } from "../support/cli.js";
import { agentNode } from "../support/workflows.js";
import { open, storeIn } from "./local.js";
import {
  ask,
  asked,
  beside,
  collect,
  describeService,
  gate,
  loseReply,
  tool,
  until,
  walksOf,
  workflowOf,
} from "./service.js";

describe("the run service on a journal", () => describeService(open));

describe("a live run", () => {
  it("goes on from another store's answer without a replay, while a branch is working", async () => {
    const [directory, slow, ship] = [folder(), gate(), { run: vi.fn(() => 1) }];
    const workflow = await beside([ask("approve"), tool("ship")], [tool("slow")]);
    const running = run(
      workflow,
      {},
      { runId: "a", store: storeIn(directory), host: { tools: { slow, ship } } },
    );
    const other = await open({}, { directory });
    await asked(other, "a", 1);
    await other.answer("a", { answers: { approve: true } });
    await until(() => expect(ship.run).toHaveBeenCalled());
    slow.open();
    expect((await running).status).toBe("complete");
    expect(await walksOf(other, "a")).toBe(1);
  });

  it("retries an unknown outcome once for each order, and asks again if it is unknown again", async () => {
    const slow = gate();
    const charge = { run: vi.fn(loseReply) };
    const runs = await open({ tools: { slow, charge } });
    const { runId } = await runs.start(await beside([tool("charge")], [tool("slow")]));
    await asked(runs, runId, 1);
    await Promise.all([1, 2].map(() => runs.answer(runId, { retry: ["charge"] })));
    await until(() => expect(charge.run).toHaveBeenCalledTimes(2));
    await asked(runs, runId, 1);
    slow.open();
    expect(await runs.result(runId)).toMatchObject({
      status: "waiting",
      questions: [{ tool: "charge" }],
    });
    expect(charge.run).toHaveBeenCalledTimes(2);
    await runs.answer(runId, { answers: { charge: "paid" } });
    expect((await runs.result(runId)).state.charge).toBe("paid");
  });

  it("streams an agent's text between the call's start and end, and waits for no reader", async () => {
    const reply = gate();
    async function agent({ onDelta }) {
      await reply.run();
      for (const text of ["He", "llo"]) onDelta({ text });
      return { value: "Hello" };
    }
    const runs = await open({ agent });
    const { runId } = await runs.start(await workflowOf([agentNode("greet")]));
    const events = runs.follow(runId)[Symbol.asyncIterator]();
    await events.next();
    reply.open();
    await runs.result(runId);
    const calls = (await collect(events)).filter(({ type }) => type.startsWith("call."));
    expect(calls).toMatchObject([{ type: "call.start" }, { text: "Hello" }, { type: "call.end" }]);
    expect(calls[1].sequence).toBeUndefined();
  });
});

describe("following from a sequence", () => {
  it("gives the same events from every sequence, without reading those far before it", async () => {
    const runs = await open({ tools: { work: { run: () => 1 } } });
    const steps = [tool("a", "work"), ask("approve"), tool("b", "work"), tool("c", "work")];
    const { runId } = await runs.start(await workflowOf(steps));
    await runs.result(runId);
    await runs.answer(runId, { answers: { approve: true } });
    await runs.result(runId);
    const all = await collect(runs.follow(runId));
    for (let after = 0; after <= all.length + 1; after++)
      expect(await collect(runs.follow(runId, { after }))).toEqual(all.slice(after));
    const skipTo = vi.spyOn(Reader.prototype, "skipTo");
    onTestFinished(() => skipTo.mockRestore());
    await collect(runs.follow(runId, { after: all.length }));
    expect(skipTo).toHaveLastReturnedWith(all.length);
  });

  it("streams the text of a call that started before it", async () => {
    const [text, reply] = [gate(), gate()];
    async function agent({ onDelta }) {
      onDelta({ text: await text.run() });
      return { value: await reply.run() };
    }
    const runs = await open({ agent });
    const { runId } = await runs.start(await workflowOf([agentNode("greet")]));
    await until(async () => expect((await runs.read(runId)).events).toHaveLength(3));
    const next = runs.follow(runId, { after: 3 })[Symbol.asyncIterator]().next();
    text.open();
    expect((await next).value).toMatchObject({ type: "call.delta", text: "done" });
    reply.open();
  });
});

describe("closing and recovering", () => {
  it("lets a call in flight finish, starts no more, and leaves the rest to one later service", async () => {
    const [directory, first, second] = [folder(), gate(), { run: vi.fn(() => 2) }];
    const host = { tools: { first, second } };
    const runs = await open(host, { directory });
    const { runId } = await runs.start(await workflowOf([tool("first"), tool("second")]));
    await until(() => expect(first.run).toHaveBeenCalled());
    const closing = runs.close();
    first.open();
    await closing;
    expect(await runs.get(runId)).toMatchObject({ status: "waiting", questions: [] });
    expect(second.run).not.toHaveBeenCalled();

    const later = await Promise.all([1, 2].map(() => open(host, { directory })));
    for (const service of later) expect((await service.result(runId)).status).toBe("complete");
    expect([first.run.mock.calls.length, second.run.mock.calls.length]).toEqual([1, 1]);
  });

  it("parks a run that sleeps, and keeps the time at which it wakes", async () => {
    const runs = await open({});
    const { runId } = await runs.start(
      await workflowOf([{ node: "wait", label: "pause", for: "50s" }]),
    );
    await runs.close();
    const { status, wakeAt, startedAt } = await runs.get(runId);
    expect([status, wakeAt - startedAt >= 50_000]).toEqual(["waiting", true]);
  });

  it("keeps an answer that was given in time, although the run goes on only after the deadline", async () => {
    const [directory, slow] = [folder(), gate()];
    const runs = await open({ tools: { slow } }, { directory, maxLiveRuns: 1 });
    const { runId } = await runs.start(await workflowOf([ask("approve", { deadline: "400ms" })]));
    const { wakeAt } = await runs.result(runId);
    await runs.start(await workflowOf([tool("slow")]));
    await expect(runs.start(await workflowOf([tool("slow")]))).rejects.toMatchObject({
      code: "too_many_runs",
    });
    await runs.answer(runId, { answers: { approve: true } });
    await until(() => expect(Date.now()).toBeGreaterThan(wakeAt));
    slow.open();
    expect((await runs.result(runId)).state).toMatchObject({
      approve: true,
      approve$expired: false,
    });
  });

  it("reports a run that its host cannot serve, and keeps the answer for a host that can", async () => {
    const [directory, onError] = [folder(), vi.fn()];
    const [store, host] = [storeIn(directory), { tools: { ship: { run: () => 1 } } }];
    await run(await workflowOf([ask("approve"), tool("ship")]), {}, { runId: "a", store, host });
    const runs = await open({}, { directory, onError });
    await runs.answer("a", { answers: { approve: true } });
    await expect(runs.result("a")).rejects.toMatchObject({ code: "missing_tool" });
    expect(onError.mock.calls[0][1]).toBe("a");
    await runs.close();
    await expect(resume("a", { store, host, answers: { approve: false } })).rejects.toThrow(
      "already",
    );
    expect((await resume("a", { store, host })).state.approve).toBe(true);
  });
});

it("sees the truth after the journal's folder is deleted, and can start anew", async () => {
  const directory = folder();
  const [runs, workflow] = [await open({}, { directory }), await workflowOf([ask("approve")])];
  await runs.result((await runs.start(workflow, { a: 1 }, { runId: "a" })).runId);
  rmSync(directory, { recursive: true });
  expect((await runs.list()).runs).toEqual([]);
  expect(await runs.start(workflow, { a: 2 }, { runId: "a" })).toEqual({
    runId: "a",
    created: true,
  });
});

it("refuses a bad start in the same words, whether or not its id is taken", async () => {
  const runs = await open({});
  await runs.start(await workflowOf([ask("approve")], { name: "hidden" }), {}, { runId: "taken" });
  const input = { type: "object", required: ["order"] };
  const workflow = await workflowOf([ask("approve")], { input });
  const refusal = (...start) => runs.start(workflow, ...start).catch(({ message }) => message);
  expect(await refusal({}, { runId: "taken" })).toBe(await refusal({}, { runId: "free" }));
  expect(await refusal({ order: 1 }, { runId: "taken", tags: [""] })).toBe(
    await refusal({ order: 1 }, { runId: "free", tags: [""] }),
  );
});

it("refuses the id of a live run whose journal was deleted", async () => {
  const [directory, slow] = [folder(), gate()];
  const runs = await open({ tools: { slow } }, { directory });
  const workflow = await workflowOf([tool("slow")]);
  await runs.start(workflow, {}, { runId: "a" });
  await until(() => expect(slow.run).toHaveBeenCalled());
  rmSync(directory, { recursive: true });
  const again = await runs.start(workflow, {}, { runId: "a" }).catch((error) => error);
  slow.open();
  expect(again).toMatchObject({ code: "run_claimed" });
});

it("does not revive a cancelled run for an answer, which only a resume takes", async () => {
  const [directory, stop, ship] = [folder(), new AbortController(), { run: vi.fn(() => 1) }];
  const [store, host] = [storeIn(directory), { tools: { slow: gate(), ship } }];
  const workflow = await beside([ask("approve"), tool("ship")], [tool("slow")]);
  const running = run(workflow, {}, { runId: "a", store, host, signal: stop.signal });
  const runs = await open(host, { directory });
  await asked(runs, "a", 1);
  stop.abort();
  expect((await running).status).toBe("cancelled");
  const answers = { approve: true };
  await expect(runs.answer("a", { answers })).rejects.toMatchObject({ code: "question_closed" });
  expect((await runs.get("a")).status).toBe("cancelled");
  expect(ship.run).not.toHaveBeenCalled();
  await resume("a", { store, host, answers });
  expect(ship.run).toHaveBeenCalledTimes(1);
});

it("does not make a failed side effect again because another one is settled", async () => {
  const mail = { run: vi.fn(() => Promise.reject(new Error("Bounced."))) };
  const runs = await open({ tools: { charge: { run: () => 1 }, mail } });
  const unfit = { ...tool("charge"), out: { type: "string" } };
  const { runId } = await runs.start(await beside([tool("mail")], [unfit]));
  const failed = { status: "failed", error: { address: "mail" } };
  expect(await runs.result(runId)).toMatchObject(failed);
  await runs.answer(runId, { answers: { charge: "paid" } });
  expect(await runs.result(runId)).toMatchObject(failed);
  expect([mail.run.mock.calls.length, await walksOf(runs, runId)]).toEqual([1, 2]);
  await runs.resume(runId);
  await runs.result(runId);
  expect(mail.run).toHaveBeenCalledTimes(2);
});

it("leaves a run to no service from the moment that it is cancelled until its ending is stored", async () => {
  const [directory, slow, stop] = [folder(), gate(), new AbortController()];
  const [store, host] = [storeIn(directory), { tools: { slow } }];
  const runs = await open(host, { directory });
  const { runId } = await runs.start(await workflowOf([ask("approve"), tool("slow")]));
  await runs.result(runId);
  const answers = { approve: true };
  const running = resume(runId, { store, host, answers, signal: stop.signal });
  await until(() => expect(slow.run).toHaveBeenCalled());
  stop.abort();
  expect(storeIn(directory).standing(runId)).toMatchObject({ status: "running", isManaged: false });
  slow.open();
  await running;
  expect(store.standing(runId).isManaged).toBe(true);
});

it("does not revive a run that a person cancels while it waits for room", async () => {
  const [store, slow, ship] = [storeIn(), gate(), { run: vi.fn(() => 1) }];
  const runs = await open({ tools: { slow, ship } }, { store, maxLiveRuns: 1 });
  await runs.start(await workflowOf([ask("approve"), tool("ship")]), {}, { runId: "a" });
  await runs.result("a");
  await runs.start(await workflowOf([tool("slow")]), {}, { runId: "b" });
  await runs.answer("a", { answers: { approve: true } });
  // As a resume leaves it that was cancelled, and then killed before it could store its ending.
  const writer = store.claim("a");
  writer.append(startOf(store.reader("a").header(), {}, true));
  await writer.flush();
  writer.suspendRecovery();
  writer.close();
  slow.open();
  await runs.result("b");
  await expect(runs.result("a")).rejects.toMatchObject({ code: "run_interrupted" });
  expect(ship.run).not.toHaveBeenCalled();
});

it("encrypts an answer that waits in the mailbox", async () => {
  const [directory, slow] = [folder(), gate()];
  const store = openStore(directory, { key: new Uint8Array(32).fill(7) });
  onTestFinished(() => store.close());
  const runs = await open({ tools: { slow } }, { store, maxLiveRuns: 1 });
  const question = ask("diagnosis", { out: { type: "string" } });
  const { runId } = await runs.start(await workflowOf([question]));
  await runs.result(runId);
  // With no room for its run, the answer stays where it was posted.
  await runs.start(await workflowOf([tool("slow")]));
  await runs.answer(runId, { answers: { diagnosis: "measles" }, by: "matron" });
  expect(await store.post(runId, ({ mailbox }) => mailbox.read())).toHaveLength(1);
  const stored = readdirSync(directory, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => readFileSync(join(directory, name), "latin1"))
    .join();
  slow.open();
  expect(stored).toContain(runId);
  expect(stored).not.toMatch(/diagnosis|measles|matron/);
  expect((await runs.result(runId)).state.diagnosis).toBe("measles");
});

it("reports a run whose reply cannot be stored, and waits before it pays for that call again", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const { flush } = Writer.prototype;
  let isReplying = false;
  const spy = vi.spyOn(Writer.prototype, "flush").mockImplementation(function () {
    return isReplying ? Promise.reject(new DocketError("store_full", "Full.")) : flush.call(this);
  });
  onTestFinished(() => spy.mockRestore());
  const agent = vi.fn(async () => {
    await new Promise(setImmediate);
    isReplying = true;
    return { value: "Hello" };
  });
  function host() {
    isReplying = false;
    return { agent };
  }
  const onError = vi.fn();
  const runs = await open(host, { onError });
  await runs.start(await workflowOf([agentNode("greet")]), {}, { runId: "a" });
  for (let sweep = 0; sweep < 50; sweep++) {
    await vi.advanceTimersByTimeAsync(200);
    await new Promise(setImmediate);
  }
  expect(onError.mock.calls).toMatchObject([[{ code: "store_full" }, "a"]]);
  expect(agent).toHaveBeenCalledTimes(2);
});

it("lists a terminated run as cancelled in its store, whose statuses are a closed list", async () => {
  const directory = folder();
  const runs = await open({}, { directory });
  const { runId } = await runs.start(await workflowOf([ask("approve")]));
  await runs.terminate(runId);
  expect(storeIn(directory).list()).toMatchObject([{ status: "cancelled", terminated: true }]);
});

it("holds on to nothing of a parked run", async () => {
  setFlagsFromString("--expose-gc");
  let host;
  const runs = await open(() => {
    host = new WeakRef({});
    return host.deref();
  });
  await runs.result((await runs.start(await workflowOf([ask("approve")]))).runId);
  await until(() => {
    runInNewContext("gc")();
    expect(host.deref()).toBeUndefined();
  });
});

describe("redo", () => {
  it("makes anew the calls of that node and those inside it, and reuses the rest", async () => {
    const [store, agent] = [storeIn(), vi.fn(() => ({ value: "text" }))];
    const map = { node: "map", label: "each", items: [1], body: agentNode("inner") };
    const workflow = await workflowOf([agentNode("first"), map]);
    const options = { store, host: { agent }, reuse: "a" };
    await run(workflow, {}, { ...options, runId: "a", reuse: undefined });
    await run(workflow, {}, { ...options, redo: ["each"] });
    expect(agent.mock.calls.map(([{ label }]) => label)).toEqual(["first", "inner", "inner"]);
    await expect(run(workflow, {}, { ...options, redo: ["frist"] })).rejects.toThrow(
      'mean "first"',
    );
  });
});
