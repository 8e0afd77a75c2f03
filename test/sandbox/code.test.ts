import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { runCode } from "../../src/sandbox/code.js";

const run = (code, state = {}) => runCode({ code, state });
const failure = (message, rest = {}) => ({
  error: expect.objectContaining({
    code: "code_error",
    message: expect.stringContaining(message),
    ...rest,
  }),
});

describe("ordinary code", () => {
  test.each([
    ["s => s.a + 1;", 2],
    ["s => s.a // the count", 1],
    ["// first\nfunction (s) { return s.a }; // last", 1],
    ["(() => { const k = 5; return s => s.a * k })()", 5],
    ["s => null", null],
    ["s => { const depth = n => (n ? 1 + depth(n - 1) : 0); return depth(900) }", 900],
    ["s => ({ ...s, list: s.list.sort() })", { a: 1, list: [1, 2] }],
    ["s => { const e = new Error('m'); e.name = 'X'; return String(e) }", "X: m"],
    ["s => { class X extends Error {} return new X() instanceof Error }", true],
    ["s => { const o = {}; o.toString = () => 'x'; return `${o}` }", "x"],
    ["s => { const c = {}; c['constructor'] = 1; return c }", { constructor: 1 }],
    ["s => Object.groupBy(s.list, n => n > 1)", { true: [2], false: [1] }],
    ["s => new (class { a = 1 })()", { a: 1 }],
    ["s => ({ gone: undefined, list: [undefined] })", { list: [null] }],
    ["s => new Date('2024-01-01T10:00')", "2024-01-01T10:00:00.000Z"],
    ["s => Date.parse('1970-01-02') + Date.UTC(1970, 0, 1)", 86_400_000],
    ["s => new (class extends Date {})(0).getHours()", 0],
    ["s => { structuredClone(s).list.push(3); return s.list }", [2, 1]],
    ["s => [...structuredClone(new Map([[1, new Set([2])]])).get(1)]", [2]],
    ["s => { s.me = s; const c = structuredClone(s); return c.me === c && c !== s }", true],
  ])("%s gives its value, also from saved bytecode", async (code, value) => {
    for (let i = 0; i < 3; i++) expect(await run(code, { a: 1, list: [2, 1] })).toEqual({ value });
  });

  test("any JSON comes back as it went in", async () => {
    const odd = JSON.parse('{"__proto__":{"a":1},"toJSON":1,"text":"\\ud800 \\u0000 😀 返金"}');
    await fc.assert(
      fc.asyncProperty(fc.jsonValue({ stringUnit: "binary" }), async (data) => {
        const result = await run("s => structuredClone(s.data)", { data });
        expect(JSON.stringify(result)).toBe(JSON.stringify({ value: data }));
      }),
      { seed: 1, examples: [[odd]] },
    );
  });

  test("a 30 MB state fits", async () => {
    const rows = Array.from({ length: 100_000 }, (_, id) => ({ id, text: "返x".repeat(75) }));
    expect(await run("s => s.rows.length", { rows })).toEqual({ value: 100_000 });
  }, 30_000);

  test("calls made at once all finish, though each uses up a machine", async () => {
    const sizes = [8e6, 9e6, 1, 7e6];
    const results = await Promise.all(sizes.map((n) => run("s => 'x'.repeat(s.n).length", { n })));
    expect(results).toEqual(sizes.map((value) => ({ value })));
  });
});

describe("isolation", () => {
  test.each(["Date.now()", "new Date()", "Date()", "new (new Date(0).constructor)()"])(
    "%s is refused",
    async (use) => expect(await run(`s => ${use}`)).toEqual(failure("no clock", { line: 1 })),
  );

  test("Math.random() is refused", async () => {
    expect(await run("s => Math.random()")).toEqual(failure("Math.random() is not available"));
  });

  test("nothing of the host is in reach", async () => {
    const names = "process require fetch console performance crypto setTimeout Intl".split(" ");
    expect(await run("s => s.names.filter(n => n in globalThis)", { names })).toEqual({
      value: [],
    });
  });

  test("nothing is carried from one call to the next", async () => {
    const code = `(() => { let calls = 0; return s => {
      const found = [++calls, typeof leak, typeof job, [].extra, JSON.stringify(1)];
      leak = Array.prototype.extra = 1;
      JSON.stringify = () => "broken";
      Promise.resolve().then(() => { globalThis.job = 1 });
      return found;
    } })()`;
    for (let i = 0; i < 4; i++) {
      expect(await run(code)).toEqual({ value: [1, "undefined", "undefined", null, "1"] });
    }
  });
});

describe("errors", () => {
  test.each([
    ["s => { total: 1 }", "s => ({"],
    ["s => ({ a: [1, 0 / 0] })", '"a.1" is NaN'],
    ["s => -1 / 0", "the value is -Infinity"],
    ["s => ({ f() {} })", '"f" is a function'],
    ["s => ({ n: 1n })", '"n" is a bigint'],
    ["s => ({ a: 1, m: new Map() })", '"m" is a Map'],
    ["s => [new Set()]", '"0" is a Set'],
    ["s => Promise.resolve(1)", "is a Promise"],
    ["s => { s.me = s; return s }", "contains itself"],
    ["s => Array(201).fill().reduce(a => [a], 1)", "deeper than 200"],
    ["s => { throw { reason: 'no' } }", '{"reason":"no"}'],
    ["s => { throw null }", "null"],
    ["s => { s.me = s; throw s }", "cannot be shown"],
    ["s => { Object.prototype.toJSON = () => 1; throw new Error('mine') }", "mine"],
    ["s => { let n = 0; return { toJSON: () => (n++ ? undefined : 1) } }", "broke the sandbox"],
    ["(() => 1)()", "must be a function"],
    ["s => (", "SyntaxError"],
    ["function f(s) { return f(s) + 1 }", "stack"],
    ["s => JSON.parse('['.repeat(1e6))", "stack"],
    ["s => eval('('.repeat(1e5))", "stack"],
    ["s => String(Array(1e5).fill().reduce(a => [a], 1))", "stack"],
  ])("%s fails, and the next call works", async (code, message) => {
    expect(await run(code)).toEqual(failure(message));
    expect(await run("s => 1")).toEqual({ value: 1 });
  });

  test("a result may nest 200 levels", async () => {
    expect(await run("s => Array(200).fill().reduce(a => [a], 1)")).toHaveProperty("value");
  });

  test.each([
    ["s => nope", "nope is not defined", 1, 6],
    ["s => {\r\n  '返金'; nope;\r\n}", "nope is not defined", 2, 9],
    ["s => [1].map(n => {\n  throw new Error('bad');\n})", "bad", 2, 13],
    ["s => {\n  if (!s.a) throw 'text';\n}", "text", 2, 19],
  ])("%j fails at its place", async (code, message, line, column) => {
    for (let i = 0; i < 3; i++) expect(await run(code)).toEqual(failure(message, { line, column }));
  });
});
