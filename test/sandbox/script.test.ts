import { expect, test } from "vitest";
import { openScript } from "../../src/sandbox/script.js";

/** Runs scripts in one session, answering each task with its argument, and gives the last result. */
async function last(...scripts) {
  const session = openScript({ items: [1, 2, 3] });
  let progress;
  for (const script of scripts) {
    progress = await session.start(script);
    const open = progress.tasks;
    while (!progress.result) {
      progress = await session.settle({ value: open.shift() });
      open.push(...progress.tasks);
    }
  }
  session.close();
  return progress.result;
}

test.each([
  ["", null],
  ["const a = 1", null],
  ["state.items.length // three", 3],
  ["await task(1) + await task(2)", 3],
  ["Promise.all(state.items.map(n => task(n)))", [1, 2, 3]],
  ["if (state.items) { 'yes' } else { 'no' }", "yes"],
  ["const a = 1, b = 2\n{ a, b: b }", { a: 1, b: 2 }],
  ["{ list: [\n{ a: 1 }\n], b: 2 }", { list: [{ a: 1 }], b: 2 }],
  ["const a = 1; { a };", { a: 1 }],
  ["if (false)\n{ nope }", null],
  ["for (const n of state.items) if (n > 1) return n\n0", 2],
  ["const f = () => { return 1 }; return { a: f() };", { a: 1 }],
  ["1; return", null],
  ["console.log('a', { b: 1 }); console.error(2)", 'a {"b":1}\n2'],
  ["console.log('ignored'); 5", 5],
  ["const all = []; state.items.forEach(async n => all.push(await task(n))); all", [1, 2, 3]],
])("%j gives its result", async (script, value) => {
  expect(await last(script)).toEqual({ value });
});

test.each([
  [["const a = await task(1); function f() { return a }", "const a = 2; f()"], 2],
  [
    ["let a = 1; class B {}", "let a; class B { n = 1 }\n[a, new B()]"],
    [null, { n: 1 }],
  ],
  [["const a = 1; const b = nope", "const b = 2; a + b"], 3],
  [["const a = 1", "a b", "a"], 1],
  [["async function f() { return 1 } const a = 2; return 0", "await f() + a"], 3],
  [["const task = 'mine'", "await task(1)"], 1],
  [["let wake; await new Promise(r => { wake = r }); 'old'", "wake(); 'new'"], "new"],
])("variables persist and may be declared again in %j", async (scripts, value) => {
  expect(await last(...scripts)).toEqual({ value });
});

test.each([
  ["1;\nconst = 2", /SyntaxError.*at line 2: const = 2/s],
  ["await task(1);\nstate.nope.x", /TypeError.*at line 2: state.nope.x/s],
  ["const a = 1;\nreturn a.b.c", /at line 2/],
  ["console.log('so far');\nthrow 'bad'", /bad.*line 2.*so far/s],
  ["await new Promise(() => {})", /can never settle/],
  ["({ answers: [task(1)] })", /"answers.0" is a Promise.*await/s],
  ["task({ f() {} })", /argument of task\(\).*"f" is a function/],
  ["Date.now()", /no clock/],
  ["await import('node:fs')", /node:fs/],
  ["function f() { f() } f()", /stack/],
])("%j is an error that says what to fix", async (script, message) => {
  expect(await last(script)).toEqual({ error: expect.stringMatching(message) });
});

test("sessions share nothing", async () => {
  await last("var mine = 1");
  expect(await last("typeof mine")).toEqual({ value: "undefined" });
});

test("500 tasks come out at once and are settled in order", async () => {
  const session = openScript({});
  const numbers = Array.from({ length: 500 }, (_, n) => n);
  const script = "await Promise.all(Array.from({ length: 500 }, (_, n) => task({ n })))";
  expect(await session.start(script)).toEqual({ tasks: numbers.map((n) => ({ n })) });
  let progress;
  for (const value of numbers) progress = await session.settle({ value });
  expect(progress).toEqual({ tasks: [], result: { value: numbers } });
});

test("a failed task rejects with an Error that can be caught", async () => {
  const session = openScript({});
  await session.start("await task(1).catch(e => e instanceof Error && e.message)");
  expect((await session.settle({ error: "no" })).result).toEqual({ value: "no" });
});

test("a script that threw has its result only when its other tasks are settled", async () => {
  const session = openScript({});
  await session.start("await Promise.all([\n  task(1),\n  task(2),\n])");
  expect(await session.settle({ error: "no" })).toEqual({ tasks: [] });
  expect((await session.settle({ value: 1 })).result).toEqual({
    error: "no\n  at line 2: task(1),",
  });
});

test("a runaway loop starts none of its tasks", async () => {
  expect(await openScript({}).start("for (;;) task(1)")).toEqual({
    tasks: [],
    result: { error: expect.stringContaining("at most 10000 tasks") },
  });
});
