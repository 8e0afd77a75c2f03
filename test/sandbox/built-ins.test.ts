import { expect, test } from "vitest";
import { runCode } from "../../src/sandbox/code.js";
import { openScript } from "../../src/sandbox/script.js";
import { diagnose } from "../check/diagnose.js";
import { document } from "../support/workflows.js";

const run = (body) => runCode({ code: `s => ${body}`, state: {} });
const EVENING = "new Date('2024-01-01T20:00Z')";

test.each([
  [`${EVENING}.toLocaleDateString('ja', { timeZone: 'Asia/Tokyo' })`, "2024/1/2"],
  [`${EVENING}.toLocaleDateString(undefined, { month: 'long' })`, "January"],
  [`${EVENING}.toLocaleDateString('zz', { month: 'long' })`, "January"],
  [`${EVENING}.toLocaleTimeString('de')`, "20:00:00"],
  [`${EVENING}.toLocaleString('de', { timeZone: 'Europe/Berlin' })`, "1.1.2024, 21:00:00"],
  ["new Date(NaN).toLocaleDateString('de')", "Invalid Date"],
  ["(1234.5).toLocaleString('en-US', { style: 'currency', currency: 'USD' })", "$1,234.50"],
  ["(12345678901234567890n).toLocaleString('de')", "12.345.678.901.234.567.890"],
  ["[1000, null, 2000].toLocaleString('de')", "1.000,,2.000"],
  ["new Int32Array([1000]).toLocaleString('de')", "1.000"],
  ["['a10', 'a9'].sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))", ["a9", "a10"]],
  ["['I'.toLocaleLowerCase('tr'), 'i'.toLocaleUpperCase('tr')]", ["ı", "İ"]],
])("%s follows its locale and options", async (body, value) => {
  expect(await run(body)).toEqual({ value });
});

test("with no locale and no options, values are what stored runs saw", async () => {
  expect(await run("[(1234.5).toLocaleString(), 'a'.localeCompare('B') > 0]")).toEqual({
    value: ["1234.5", true],
  });
});

test.each([
  [`${EVENING}.toLocaleDateString('ja', { timeZone: 'Tokyo' })`, /^RangeError.*Tokyo/],
  ["new URL('no link')", /^TypeError: Invalid URL: "no link"/],
])("%s fails at its line", async (body, message) => {
  expect(await run(body)).toMatchObject({
    error: { code: "code_error", message: expect.stringMatching(message), line: 1 },
  });
});

test.each([
  "new URL('https://Bücher.example:443/a/../b?x=1#top').hostname",
  "new URL('../b c', 'https://a.example/q/r')",
  "[new URL('https://a.example:8/').origin, URL.canParse('x'), URL.canParse('/x', 'ftp://a')]",
  "{ const u = new URL('https://a.example/?x=a%20b'); u.searchParams.get('x'); return `${u}` }",
  "{ const u = new URL('https://a.example/?x=1'); u.searchParams.set('z', 'é &'); u.hash = 'h'; return u }",
  "{ const u = new URL('https://a.example/'), p = u.searchParams; u.search = 'a=1&a=2'; return p.getAll('a') }",
  "Object.fromEntries(new URLSearchParams('?a=b+c&d'))",
  "{ const p = new URLSearchParams({ b: 1, a: 2 }); p.sort(); p.append('c', undefined); return [`${p}`, p.size, [...p.keys()], p.get('z'), p.has('a', undefined)] }",
  "{ const p = new URLSearchParams([['a', 1], ['b', 2]]); p.delete('a'); return [...new URLSearchParams(p)] }",
])("%s gives what Node gives", async (body) => {
  const value = JSON.parse(JSON.stringify(new Function(`return (() => ${body})()`)()));
  expect(await run(body)).toEqual({ value });
});

test.each([
  ["(1000).toLocaleString()", 1],
  ["new Date(0).toLocaleDateString()", 1],
  ["'a'.localeCompare('B')", 1],
  ["'a'.localeCompare('B', 'en')", 0],
  ["new URL('https://a.example').host", 0],
])("%s gives %i warnings", async (body, count) => {
  const found = await diagnose(document({ node: "code", label: "a", code: `s => ${body}` }));
  expect(found).toMatchObject(Array(count).fill({ severity: "warning", code: "not-in-sandbox" }));
});

test("a script can use URL, and can have a variable of that name", async () => {
  const session = openScript({});
  expect((await session.start("new URL('https://a.example').host")).result.value).toBe("a.example");
  expect((await session.start("const URL = 'mine'; URL")).result.value).toBe("mine");
  session.close();
});
