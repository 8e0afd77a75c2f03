// Waits and deadlines. Only the date is faked, so short waits still use real timers.
import { afterEach, describe, expect, test, vi } from "vitest";
import { parse } from "../../src/index.js";
import { agentNode, document, runSteps } from "../support/workflows.js";
import { askNode, journaled, mapNode, toolNode } from "./journaled.js";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const START = Date.UTC(2030, 0, 1);

const setClock = (elapsed) => vi.setSystemTime(START + elapsed);
afterEach(() => vi.useRealTimers());

const waitNode = (label, fields) => ({ node: "wait", label, ...fields });
const parallel = (...branches) => ({ node: "parallel", label: "both", branches });
const pay = { run: () => "paid" };

describe("a wait", () => {
  test("of days stops the run, and no resume moves its end or repeats a call", async () => {
    const { run, resume, calls } = journaled({ tools: { pay } });
    setClock(0);
    const stopped = { status: "waiting", questions: [], wakeAt: START + 90 * DAY };
    const steps = [agentNode("draft"), waitNode("cool", { for: "90d" }), toolNode("send")];
    expect(await run(steps)).toMatchObject(stopped);
    setClock(89 * DAY);
    expect(await resume()).toMatchObject(stopped);
    setClock(90 * DAY);
    const result = await resume();
    expect(result).toMatchObject({ status: "complete", output: { send: "paid" } });
    expect(result).not.toHaveProperty("wakeAt");
    expect(calls).toEqual(["draft/$turn[0]", "send"]);
  });

  test.for([
    ["2030-01-02T01:00:00+01:00", DAY],
    ["2030-01-02 00:00:00.500z", DAY + 500],
    ["2030-01-02T00:00-0130", DAY + 1.5 * HOUR],
    ["2030-01-03", 2 * DAY],
  ])("reads the time %s", async ([time, elapsed]) => {
    setClock(0);
    const result = await journaled().run(waitNode("w", { at: "{time}" }), { input: { time } });
    expect(result.wakeAt).toBe(START + elapsed);
  });

  test.for([
    ["tomorrow", "not an ISO time"],
    ["01/02/2030", "not an ISO time"],
    [1893456000, "not an ISO time"],
    ["2030-01-31T09:00:00", "no time zone"],
    ["2030-02-30T09:00:00Z", "does not exist"],
    ["2030-13-01", "does not exist"],
  ])("names what is wrong with the time %s", async ([time, cause]) => {
    const message = expect.stringContaining(cause);
    const { run, calls } = journaled();
    const refused = run([agentNode("paid"), waitNode("w", { at: "{time}" })], { input: { time } });
    await expect(refused).rejects.toMatchObject({ code: "invalid_input", message });
    expect(calls).toEqual([]);
    const caught = waitNode("w", { at: "{time}", failedAs: "problem" });
    const { output } = await runSteps(caught, { input: { time } });
    expect(output.problem).toMatchObject({ code: "invalid_time", message });
    const written = parse(document(waitNode("w", { at: String(time) })));
    await expect(written).rejects.toThrow(cause);
  });

  test("takes a time that a node has mended", async () => {
    const mend = {
      node: "code",
      label: "mend",
      code: "s => ({ time: s.time.split('/').reverse().join('-') })",
    };
    const steps = [mend, waitNode("w", { at: "{time}" })];
    const result = await runSteps(steps, { input: { time: "31/01/2001" } });
    expect(result.status).toBe("complete");
  });

  test("that is short is slept through, with a journal too", async () => {
    const events = [];
    const onEvent = (event) => events.push(event);
    const result = await journaled().run(waitNode("nap", { for: "30ms" }), { onEvent });
    expect(result.status).toBe("complete");
    const { wakeAt } = events.find(({ type }) => type === "wait.start");
    expect(events.at(-1).time).toBeGreaterThanOrEqual(wakeAt);
  });

  test("with no journal sleeps however long it is, until the run is cancelled", async () => {
    const stop = new AbortController();
    const onEvent = ({ type }) => type === "wait.start" && setTimeout(() => stop.abort(), 20);
    const result = await runSteps(waitNode("w", { for: "400d" }), { signal: stop.signal, onEvent });
    expect(result.status).toBe("cancelled");
  });

  test("gives up its slot, also in nested maps, and takes one again before it goes on", async () => {
    let [working, most] = [0, 0];
    async function run() {
      most = Math.max(most, ++working);
      await new Promise((done) => setTimeout(done, 2));
      working--;
      return "paid";
    }
    const body = [waitNode("nap", { for: "200ms" }), toolNode("send")];
    const inner = mapNode("inner", [1, 2, 3], body, { concurrency: 1 });
    const steps = mapNode("outer", [1, 2, 3], inner, { concurrency: 1 });
    const { output, events } = await runSteps(steps, { host: { tools: { pay: { run } } } });
    expect(output.outer.flat()).toEqual(Array(9).fill("paid"));
    const types = events.map(({ type }) => type);
    expect(types.lastIndexOf("wait.start")).toBeLessThan(types.indexOf("call.start"));
    expect(most).toBe(1);
  });

  test("in each of thousands of items does not exhaust the stack", async () => {
    const items = Array.from({ length: 5_000 }, (_, index) => index);
    const steps = mapNode("each", items, waitNode("nap", { for: "5ms" }), { result: "{item}" });
    expect((await runSteps(steps, { onEvent: undefined })).output.each).toEqual(items);
  });

  test("is cancelled by an earlier branch's failure", async () => {
    const broken = { node: "code", label: "broken", code: "() => { throw new Error('no'); }" };
    const { error } = await runSteps(parallel(broken, waitNode("w", { for: "1d" })));
    expect(error).toMatchObject({ code: "code_error" });
  });

  test("that came due while another branch worked does not stop the run", async () => {
    setClock(0);
    const { run, calls } = journaled({ tools: { pay: { run: () => void setClock(2 * HOUR) } } });
    const result = await run(parallel(waitNode("w", { for: "1h" }), toolNode("slow")));
    expect(result.status).toBe("complete");
    expect(calls).toEqual(["slow"]);
  });

  test("and a deadline give the earlier of their times as wakeAt", async () => {
    setClock(0);
    const { run, resume } = journaled();
    const steps = parallel(waitNode("w", { for: "3d" }), askNode("sure", { deadline: "2d" }));
    expect((await run(steps)).wakeAt).toBe(START + 2 * DAY);
    expect((await resume({ answers: { sure: true } })).wakeAt).toBe(START + 3 * DAY);
  });
});

describe("a deadline", () => {
  const sure = askNode("sure", { deadline: "48h", default: false });
  const endOf = (events) => events.find(({ type }) => type === "call.end");

  test("stays where it is, and an answer in time says who gave it", async () => {
    const { run, resume } = journaled();
    const dueAt = START + 2 * DAY;
    const stopped = { wakeAt: dueAt, questions: [{ askedAt: START, dueAt }] };
    setClock(0);
    expect(await run(sure)).toMatchObject(stopped);
    setClock(2 * DAY - 1);
    expect(await resume()).toMatchObject(stopped);
    const events = [];
    const onEvent = (event) => events.push(event);
    const { state } = await resume({ answers: { sure: true }, by: "finance", onEvent });
    expect(state).toEqual({ sure: true, sure$expired: false });
    expect(endOf(events)).toMatchObject({ source: "person", by: "finance" });
    await expect(resume({ answers: { sure: false } })).rejects.toThrow('answered, by "finance"');
  });

  test("refuses a late answer, both before and after the run has noticed", async () => {
    const { run, resume } = journaled();
    setClock(0);
    await run(sure);
    setClock(2 * DAY);
    const late = { code: "deadline_passed", message: expect.stringContaining("2030-01-03T00:00") };
    await expect(resume({ answers: { sure: true } })).rejects.toMatchObject(late);
    const events = [];
    const { state } = await resume({ onEvent: (event) => events.push(event) });
    expect(state).toEqual({ sure: false, sure$expired: true });
    expect(endOf(events)).toMatchObject({ source: "deadline" });
    await expect(resume({ answers: { sure: true } })).rejects.toMatchObject(late);
  });

  test("does not undo an answer that came in time", async () => {
    const { run, resume } = journaled();
    setClock(0);
    await run([sure, askNode("next")]);
    await resume({ answers: { sure: true } });
    setClock(9 * DAY);
    expect((await resume({ answers: { next: true } })).output.sure).toBe(true);
  });

  test("that failed the run is not asked anew by a resume", async () => {
    const { run, resume } = journaled();
    setClock(0);
    await run(askNode("sure", { deadline: "1h" }));
    setClock(HOUR);
    for (const _ of [1, 2]) expect((await resume()).error.code).toBe("deadline_passed");
  });

  test("of seconds still leaves time to answer", async () => {
    const result = await journaled().run(askNode("sure", { deadline: "30s" }));
    expect(result.questions).toHaveLength(1);
  });
});

test("an answer's author must have a name", async () => {
  const { run, resume } = journaled();
  await run(askNode("sure"));
  const refused = resume({ answers: { sure: true }, by: " " });
  await expect(refused).rejects.toMatchObject({ code: "invalid_answer" });
});

describe("the tool now", () => {
  const now = toolNode("time", { tool: "now" });

  test("needs no host, and is replayed like any call", async () => {
    const { run, resume } = journaled();
    setClock(0);
    await run([now, askNode("sure")]);
    setClock(DAY);
    const { output } = await resume({ answers: { sure: true } });
    expect(output.time).toBe("2030-01-01T00:00:00.000Z");
  });

  test("yields to a host's own", async () => {
    const { output } = await runSteps(now, { host: { tools: { now: { run: () => 7 } } } });
    expect(output.time).toBe(7);
  });
});
