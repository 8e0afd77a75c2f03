import { afterEach, expect, test, vi } from "vitest";
import { SANDBOX_VERSION } from "../../src/protocol/sandbox.js";
import { runCode } from "../../src/sandbox/code.js";
import { openScript } from "../../src/sandbox/script.js";
import { Thread } from "../../src/sandbox/thread.js";

vi.setConfig({ testTimeout: 30_000 });
afterEach(() => vi.restoreAllMocks());

/** Makes the limit on time pass in a quarter of a second. */
function hurry() {
  const now = performance.now.bind(performance);
  vi.spyOn(performance, "now").mockImplementation(() => now() * 20);
  vi.spyOn(process, "cpuUsage").mockImplementation(() => ({ user: now() * 20_000, system: 0 }));
}

async function expectStop(body, code) {
  expect(await runCode({ code: `s => { ${body} }`, state: {} })).toMatchObject({ error: { code } });
  vi.restoreAllMocks();
  expect(await runCode({ code: "s => 1", state: {} })).toEqual({ value: 1 });
}

test("code gets 5 seconds of processor time alone, and 10 beside other code", async () => {
  // A machine with processors to spare, whose time moves only when this test says so.
  let [clockMs, processorMs] = [performance.now(), 0];
  vi.spyOn(performance, "now").mockImplementation(() => clockMs);
  vi.spyOn(process, "cpuUsage").mockImplementation(() => ({ user: processorMs * 1000, system: 0 }));
  const job = { type: "code", code: "s => { for (;;); }", state: "{}", version: SANDBOX_VERSION };

  async function chargedFor(jobs, clock, processor) {
    const threads = Array.from({ length: jobs }, () => new Thread());
    const answers = threads.map((thread) => thread.run(job, Infinity));
    await vi.waitUntil(() => threads.every(({ busySince }) => busySince !== undefined), 20_000);
    [clockMs, processorMs] = [clockMs + clock, processorMs + processor];
    for (const thread of threads) thread.end();
    return (await Promise.all(answers)).map(({ spentMs }) => Math.round(spentMs));
  }

  expect(await chargedFor(1, 5000, 5000)).toEqual([5000]);
  expect(await chargedFor(2, 10_000, 20_000)).toEqual([5000, 5000]);
  // Neither a stalled machine nor other busy threads add to it.
  expect(await chargedFor(1, 60_000, 100)).toEqual([100]);
  expect(await chargedFor(1, 100, 400)).toEqual([100]);
});

test("an endless loop is stopped at its line", async () => {
  expect(await runCode({ code: "s => {\n  let n = 0;\n  for (;;) n++;\n}", state: {} })).toEqual({
    error: expect.objectContaining({ code: "code_timeout", line: expect.any(Number) }),
  });
});

test.each([
  "for (;;) try { for (;;); } catch {}",
  "const a = Array.from({ length: 2e5 }, (_, i) => i * 7919 % 10007); for (;;) a.slice().sort()",
  "return /^(a+)+$/.test('a'.repeat(60) + '!')",
  "return Array.prototype.includes.call({ length: 2 ** 53 - 1 }, 1)",
  "return 'a'.repeat(2e6).indexOf('a'.repeat(1e6) + 'b')",
  "const a = new Uint8Array(5e7); for (;;) a.fill(1)",
  "return { get a() { for (;;); } }",
  "throw { get message() { for (;;); }, toJSON() { for (;;); } }",
])("%s runs out of time", async (body) => {
  hurry();
  await expectStop(body, "code_timeout");
});

test.each([
  "return 'x'.repeat(5e8)",
  "let t = 'x'; for (;;) t += t",
  "const a = []; for (;;) a.push(new Array(1e5).fill(0))",
  "let a; for (;;) a = { a, b: new ArrayBuffer(2000) }",
])("%s runs out of memory", (body) => expectStop(body, "code_memory"));

test("a script that runs out of time waits for its tasks, and says that variables are lost", async () => {
  const session = openScript({ a: 1 });
  await session.start("const kept = 1; task(2); await task(1); task(3); for (;;) await 0");
  await session.settle({ value: 0 });
  hurry();
  const { tasks, result } = await session.settle({ value: 0 });
  vi.restoreAllMocks();
  expect(tasks).toEqual([]);
  expect(result.error).toMatch(/more than 5 seconds.*variables .* lost/s);
  expect((await session.start("[typeof kept, state.a]")).result.value).toEqual(["undefined", 1]);
});

test("a stopped script has no result until its open tasks are settled", async () => {
  const session = openScript({});
  await session.start("const first = task(1); task(2); await first; 'x'.repeat(5e8)");
  expect(await session.settle({ value: 0 })).toEqual({ tasks: [] });
  expect((await session.settle({ value: 0 })).result.error).toMatch(/out of memory.*lost/s);
});

test("time spent waiting for a task does not count", async () => {
  const session = openScript({});
  await session.start("await task(1)");
  const now = performance.now.bind(performance);
  vi.spyOn(performance, "now").mockImplementation(() => now() + 60_000);
  expect((await session.settle({ value: 2 })).result).toEqual({ value: 2 });
});
