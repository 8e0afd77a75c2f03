// What holds for every run service. `open(host, options)` gives one that lasts for the test.
import { randomUUID } from "node:crypto";
import { expect, it, vi } from "vitest";
import { CallError, parse } from "../../src/index.js";
import { agentNode, document } from "../support/workflows.js";

export const ask = (label, fields = {}) => ({
  node: "ask",
  label,
  question: "Go on?",
  out: { type: "boolean" },
  ...fields,
});
export const tool = (label, name = label) => ({ node: "tool", label, tool: name, args: {} });
export const workflowOf = (steps, rest = {}) => parse(document(steps, rest));
export const until = (test) => vi.waitFor(test, { timeout: 20_000, interval: 10 });

export const beside = (...branches) => workflowOf([{ node: "parallel", label: "both", branches }]);
export const loseReply = () => Promise.reject(new CallError("outcome_unknown", "Lost."));
export const walksOf = async (runs, runId) =>
  (await runs.read(runId)).events.filter(({ type }) => type === "run.start").length;
export const asked = (runs, runId, count) =>
  until(async () => expect((await runs.questions({ runId })).questions).toHaveLength(count));

/** A tool that is not repeatable, and answers only once it is let go. */
export function gate() {
  let open: (value: string) => void;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { run: vi.fn(() => opened), open: () => open("done") };
}

export async function collect(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}

export function describeService(open) {
  const approval = () => workflowOf([ask("approve")], { result: "{approve}" });

  async function waiting(workflow = approval(), host = {}, options = {}) {
    const runs = await open(host);
    const { runId } = await runs.start(await workflow, { order: 7 }, options);
    expect(await runs.result(runId)).toMatchObject({ status: "waiting" });
    return { runs, runId };
  }

  it("takes a run from its start, through an answer, to its output", async () => {
    const { runs, runId } = await waiting(approval(), {}, { tags: ["shop"] });
    expect(await runs.get(runId)).toMatchObject({
      status: "waiting",
      workflow: "test",
      tags: ["shop"],
      input: { order: 7 },
      questions: [{ address: "approve", question: "Go on?" }],
    });
    await runs.answer(runId, { answers: { approve: true }, by: "finance" });
    expect(await runs.result(runId)).toMatchObject({ status: "complete", output: true });
    await until(async () =>
      expect(await runs.get(runId)).toMatchObject({
        status: "complete",
        output: true,
        questions: [],
      }),
    );
  });

  it("gives the same run for the same id and input, and refuses another input", async () => {
    const runs = await open({});
    const [workflow, runId] = [await approval(), randomUUID()];
    const twice = await Promise.all([1, 2].map(() => runs.start(workflow, { a: 1 }, { runId })));
    expect(twice.map(({ created }) => created).sort()).toEqual([false, true]);
    await expect(runs.start(workflow, { a: 2 }, { runId })).rejects.toMatchObject({
      code: "run_conflict",
    });
  });

  it("tells an answer that does not fit from one that is too late, and accepts a repeat", async () => {
    const { runs, runId } = await waiting();
    const answer = (answers, by?) => runs.answer(runId, { answers, by });
    await expect(answer({ approve: "yes" })).rejects.toMatchObject({ code: "invalid_answer" });
    await expect(answer({ other: true })).rejects.toMatchObject({ code: "invalid_answer" });
    await answer({ approve: false }, "finance");
    const tooLate = { code: "already_answered", answer: { value: false, by: "finance" } };
    await expect(answer({ approve: true })).rejects.toMatchObject(tooLate);
    expect(await runs.result(runId)).toMatchObject({ output: false });
    await expect(answer({ approve: true })).rejects.toMatchObject(tooLate);
    await answer({ approve: false }, "legal");
  });

  it("accepts exactly one of two answers that race", async () => {
    const { runs, runId } = await waiting();
    const tries = await Promise.allSettled(
      [true, false].map((approve) => runs.answer(runId, { answers: { approve } })),
    );
    expect(tries.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    expect((await runs.result(runId)).output).toBe(tries[0].status === "fulfilled");
  });

  it("goes on from an answer without a replay, while another branch is still working", async () => {
    const [slow, ship] = [gate(), { run: vi.fn(() => 1) }];
    const runs = await open({ tools: { slow, ship } });
    const { runId } = await runs.start(
      await beside([ask("approve"), tool("ship")], [tool("slow")]),
    );
    await asked(runs, runId, 1);
    await runs.answer(runId, { answers: { approve: true } });
    expect(await runs.get(runId)).toMatchObject({ status: "running", questions: [] });
    await until(() => expect(ship.run).toHaveBeenCalled());
    slow.open();
    expect(await runs.result(runId)).toMatchObject({
      status: "complete",
      state: { approve: true },
    });
    expect([slow.run.mock.calls.length, await walksOf(runs, runId)]).toEqual([1, 1]);
  });

  it("asks every item's question, and keeps to the map's concurrency as they are answered", async () => {
    let [working, most] = [0, 0];
    async function work() {
      most = Math.max(most, ++working);
      await new Promise((resolve) => setTimeout(resolve, 50));
      working--;
    }
    const slow = gate();
    const runs = await open({ tools: { slow, work: { run: work } } });
    const items = [0, 1, 2, 3, 4, 5];
    const map = {
      node: "map",
      label: "each",
      items,
      concurrency: 2,
      body: [ask("ok"), tool("work")],
    };
    const { runId } = await runs.start(await beside([map], [tool("slow")]));
    await asked(runs, runId, 6);
    await Promise.all(
      items.map((i) => runs.answer(runId, { answers: { [`each[${i}]/ok`]: true } })),
    );
    slow.open();
    expect((await runs.result(runId)).status).toBe("complete");
    expect(most).toBeLessThanOrEqual(2);
    expect(await walksOf(runs, runId)).toBe(1);
  });

  it("lets a question expire while a branch is working", async () => {
    const [slow, ship] = [gate(), { run: vi.fn(() => 1) }];
    const runs = await open({ tools: { slow, ship } });
    const question = ask("approve", { deadline: "20ms", default: false });
    const { runId } = await runs.start(await beside([question, tool("ship")], [tool("slow")]));
    await until(() => expect(ship.run).toHaveBeenCalled());
    slow.open();
    expect((await runs.result(runId)).state.approve$expired).toBe(true);
  });

  it.each([
    [{ answers: { charge: "paid" } }, 1],
    [{ retry: ["charge"] }, 2],
  ])("takes up %j for an unknown outcome while a branch is working", async (decision, calls) => {
    const [slow, ship, charge] = [gate(), { run: vi.fn(() => 1) }, { run: vi.fn(() => "paid") }];
    charge.run.mockImplementationOnce(loseReply);
    const runs = await open({ tools: { slow, charge, ship } });
    const workflow = await beside([tool("charge"), tool("ship")], [tool("slow")]);
    const { runId } = await runs.start(workflow);
    await asked(runs, runId, 1);
    await runs.answer(runId, decision);
    await until(() => expect(ship.run).toHaveBeenCalled());
    slow.open();
    const result = await runs.result(runId);
    expect(result).toMatchObject({ status: "complete", state: { charge: "paid" } });
    expect(result.questions).toBeUndefined();
    expect([charge.run.mock.calls.length, await walksOf(runs, runId)]).toEqual([calls, 1]);
  });

  it("retries an unknown outcome of an earlier walk while a branch is working", async () => {
    const [slow, ship, charge] = [gate(), { run: vi.fn(() => 1) }, { run: vi.fn(() => "paid") }];
    charge.run.mockImplementationOnce(loseReply);
    const runs = await open({ tools: { slow, charge, ship } });
    const workflow = await beside([tool("charge"), tool("ship")], [ask("go"), tool("slow")]);
    const { runId } = await runs.start(workflow);
    await runs.result(runId);
    await runs.answer(runId, { answers: { go: true } });
    await until(() => expect(slow.run).toHaveBeenCalled());
    await runs.answer(runId, { retry: ["charge"] });
    await until(() => expect(ship.run).toHaveBeenCalled());
    slow.open();
    expect((await runs.result(runId)).status).toBe("complete");
    expect(charge.run).toHaveBeenCalledTimes(2);
  });

  it("gives a follower an agent's text while it is being written", async () => {
    const [more, reply, end] = [gate(), gate(), gate()];
    async function agent({ onDelta }) {
      await more.run();
      onDelta({ text: "He" });
      await reply.run();
      onDelta({ text: "llo" });
      await end.run();
      return { value: "Hello" };
    }
    const runs = await open({ agent });
    const { runId } = await runs.start(await workflowOf([agentNode("greet")]));
    const [texts, next] = [[], [more, reply, end]];
    for await (const { type, text } of runs.follow(runId)) {
      if (type === "call.delta") texts.push(text);
      if (type === "call.start" || type === "call.delta") next.shift().open();
    }
    expect(texts).toEqual(["He", "llo"]);
  });

  it("refuses a start past the limit on live runs, which a waiting run does not count towards", async () => {
    const slow = gate();
    const runs = await open({ tools: { slow } }, { maxLiveRuns: 1 });
    const workflow = await workflowOf([tool("slow"), ask("approve")]);
    const { runId } = await runs.start(workflow);
    await expect(runs.start(workflow)).rejects.toMatchObject({ code: "too_many_runs" });
    expect(await runs.start(workflow, {}, { runId })).toEqual({ runId, created: false });
    slow.open();
    await until(() => runs.start(workflow));
  });

  it("refuses an answer once the run has failed, and does not make the failed call again", async () => {
    const slow = gate();
    const charge = { run: vi.fn(() => slow.run().then(() => Promise.reject(new Error("No.")))) };
    const runs = await open({ tools: { charge } });
    const branches = [[tool("charge")], [ask("approve")]];
    const workflow = await workflowOf([{ node: "parallel", label: "both", branches }]);
    const { runId } = await runs.start(workflow);
    await until(async () => expect((await runs.questions({ runId })).questions).toHaveLength(1));
    slow.open();
    expect((await runs.result(runId)).status).toBe("failed");
    await expect(runs.answer(runId, { answers: { approve: true } })).rejects.toMatchObject({
      code: "question_closed",
    });
    expect(charge.run).toHaveBeenCalledTimes(1);
  });

  it("lets a parked run's question expire, and refuses a later answer", async () => {
    const workflow = workflowOf([ask("approve", { deadline: "1s", default: false })]);
    const { runs, runId } = await waiting(workflow);
    await until(async () => expect((await runs.get(runId)).status).toBe("complete"));
    await expect(runs.answer(runId, { answers: { approve: true } })).rejects.toMatchObject({
      code: "deadline_passed",
    });
  });

  it("refuses a run id that is not text", async () => {
    const runs = await open({});
    const refusal = { code: "unknown_run", message: expect.stringContaining("must be text") };
    for (const id of [undefined, null, 7, { runId: "a" }]) {
      for (const method of ["get", "result", "resume", "read", "terminate"])
        await expect(runs[method](id), method).rejects.toMatchObject(refusal);
      await expect(runs.answer(id, { answers: { a: true } })).rejects.toMatchObject(refusal);
      await expect(collect(runs.follow(id))).rejects.toMatchObject(refusal);
    }
    await expect(runs.questions({ runId: 7 })).rejects.toMatchObject(refusal);
  });

  it("terminates a waiting run for good", async () => {
    const { runs, runId } = await waiting();
    await runs.terminate(runId);
    await runs.terminate(runId);
    expect(await runs.get(runId)).toMatchObject({ status: "terminated", questions: [] });
    expect((await runs.result(runId)).status).toBe("terminated");
    const refusal = { code: "run_terminated" };
    await expect(runs.answer(runId, { answers: { approve: true } })).rejects.toMatchObject(refusal);
    await expect(runs.resume(runId)).rejects.toMatchObject(refusal);
  });

  it("terminates a running run, which starts no further call", async () => {
    const [first, second] = [gate(), gate()];
    const runs = await open({ tools: { first, second } });
    const { runId } = await runs.start(await workflowOf([tool("first"), tool("second")]));
    await until(() => expect(first.run).toHaveBeenCalled());
    await runs.terminate(runId);
    const stop = await runs.result(runId);
    expect(stop).toMatchObject({ status: "terminated", questions: [{ tool: "first" }] });
    expect(second.run).not.toHaveBeenCalled();
  });

  it("refuses to terminate a run that is complete", async () => {
    const runs = await open({});
    const { runId } = await runs.start(
      await workflowOf([{ node: "code", label: "a", code: "() => 1" }]),
    );
    await runs.result(runId);
    await expect(runs.terminate(runId)).rejects.toMatchObject({ code: "run_finished" });
  });

  it("follows a run through its wait, and again from a sequence", async () => {
    const { runs, runId } = await waiting();
    const following = collect(runs.follow(runId));
    await runs.answer(runId, { answers: { approve: true } });
    const events = await following;
    expect(events.map(({ sequence }) => sequence)).toEqual(events.map((_, index) => index + 1));
    expect(events.at(-1)).toMatchObject({ type: "run.end", status: "complete" });
    expect(await collect(runs.follow(runId, { after: 3 }))).toEqual(events.slice(3));
    const { header, status, events: stored } = await runs.read(runId);
    expect([header.input, status]).toEqual([{ order: 7 }, "complete"]);
    expect(events.map(({ sequence, ...event }) => event)).toEqual(stored);
  });

  it("lists runs by tag and status, a page at a time", async () => {
    const runs = await open({});
    const tags = [randomUUID()];
    const ids = [];
    for (const _ of [1, 2, 3]) ids.push((await runs.start(await approval(), {}, { tags })).runId);
    await runs.terminate(ids[1]);
    const idsOf = (page) => page.runs.map(({ runId }) => runId);
    await until(async () => {
      const first = await runs.list({ tags, status: "waiting", limit: 1 });
      const second = await runs.list({ tags, status: "waiting", limit: 1, after: first.next });
      expect([idsOf(first), idsOf(second), second.next]).toEqual([[ids[2]], [ids[0]], undefined]);
      expect(idsOf(await runs.list({ tags, status: "terminated" }))).toEqual([ids[1]]);
      const both = await runs.list({ tags, limit: 2 });
      expect(idsOf(both)).toEqual([ids[2], ids[1]]);
      expect(idsOf(await runs.list({ tags, after: both.next }))).toEqual([ids[0]]);
    });
  });

  it("resumes a run with a higher budget", async () => {
    const runs = await open({ tools: { work: { run: () => 1 } } });
    const workflow = await workflowOf([tool("a", "work"), tool("b", "work")]);
    const { runId } = await runs.start(workflow, {}, { budget: { toolCalls: 1 } });
    expect((await runs.result(runId)).error.code).toBe("budget_exhausted");
    await runs.resume(runId, { budget: { toolCalls: 2 } });
    expect((await runs.result(runId)).status).toBe("complete");
  });

  it("refuses an unknown run, and any start once it is closed", async () => {
    const runs = await open({});
    await runs.result((await runs.start(await approval())).runId);
    for (const name of ["nobody", "last"])
      await expect(runs.get(name)).rejects.toMatchObject({ code: "unknown_run" });
    await runs.close();
    await expect(runs.start(await approval())).rejects.toMatchObject({ code: "service_closed" });
  });
}
