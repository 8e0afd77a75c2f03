import { expect, test } from "vitest";
import { parseCode } from "../../src/language/code.js";
import { evaluatorOf } from "../../src/sandbox/evaluator/evaluate.js";
import { narrow, pathsRead } from "../../src/sandbox/paths.js";
import { compareWithQuickJs } from "./programs.js";

const evaluate = (code, state) => evaluatorOf(parseCode(code))?.(state);

test("random programs give what they give in QuickJS", async () => {
  expect(await compareWithQuickJs(1, 300)).toBeGreaterThan(0.5);
});

test("everyday code is evaluated", () => {
  const code = `({ topics, found }) => {
    const open = topics.filter((topic) => !found.some((item) => item.topic === topic));
    if (open.length > 5) throw new Error("Too many");
    return { done: open.length === 0, ask: open.join(", ") };
  }`;
  const state = { topics: ["a", "b", "c"], found: [{ topic: "b" }] };
  expect(evaluate(code, state)).toEqual({ done: false, ask: "a, c" });
});

const list = Array.from({ length: 1000 }, (_, index) => index);
const large = { list, same: list, object: {}, text: "a".repeat(100_000) };

test.each([
  "s.object.constructor",
  "[s.object['__pro' + 'to__']]",
  "[s.list.map]",
  "({ __proto__: s.object })",
  "({ get a() { return 1 } })",
  "s.list === s.same",
  "s.list.sort()",
  "s.list.map(a => s.list.map(b => s.list.some(c => false))).length",
  "s.list.reduce(text => text + text, 'a').length",
  "s.list.reduce(text => `${text}${text}`, 'a').length",
  "s.list.reduce(all => [...all, ...all], [1]).length",
  "s.list.reduce(all => all.concat(all), [1]).length",
  "s.list.slice(0, 40).reduce(all => [all, all], 1)",
  "s.list.reduce(inner => [inner], 1)",
  "s.list.flatMap(n => s.list).length",
  "s.list.map(n => s.text)",
  "s.list.join(s.text).length",
  "s.text.split('').length",
  "s.text.includes(s.text.slice(50000) + 'b')",
  `${"[".repeat(100)}${"]".repeat(100)}`,
])("s => %s is handed over", (body) => {
  expect(evaluate(`s => ${body}`, large)).toBeUndefined();
});

test.each([
  ["s => s.a.list.length", { a: { list: { length: 2 } } }],
  ["({ a, b }) => a.text.trim() + b?.length", { a: { text: "x" }, b: { length: 4 } }],
  ["s => s.a.list.sort()", { a: { list: [1, 2] } }],
  ["s => s.a[s.b]", { a: { list: [1, 2], text: "x" }, b: "text" }],
])("%s is sent only what it reads", (code, sent) => {
  const state = { a: { list: [1, 2], text: "x" }, b: "text" };
  expect(narrow(state, pathsRead(parseCode(code)))).toEqual(sent);
});
