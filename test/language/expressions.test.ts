// Templates and conditions against JavaScript's own answers.
import fc from "fast-check";
import { expect, test } from "vitest";
import { Failure } from "../../src/base/errors.js";
import { compileCondition } from "../../src/language/condition.js";
import { compileTemplate } from "../../src/language/template.js";

const viewOf = (state) => ({
  get: (key) => (Object.hasOwn(state, key) ? state[key] : undefined),
  toObject: () => state,
});

const { condition } = fc.letrec((tie) => {
  const binary = (left, operators, right) =>
    fc.tuple(left, fc.constantFrom(...operators), right).map((parts) => `(${parts.join(" ")})`);
  const size = { maxDepth: 3 };
  return {
    number: fc.oneof(
      size,
      fc.constantFrom("0", "2", "(-1.5)", "n", "list.length", "text.length", "list[0]", "object.n"),
      binary(tie("number"), ["+", "-", "*", "/", "%", "**"], tie("number")),
    ),
    plain: fc.oneof(
      size,
      fc.constantFrom(
        "text",
        '"a"',
        '"2"',
        '""',
        "null",
        "undefined",
        "unset",
        "flag",
        "unset?.a.b",
        "object?.gone",
        "typeof list",
        "typeof unset",
      ),
      tie("number"),
      binary(tie("plain"), ["&&", "||", "??"], tie("plain")),
    ),
    condition: fc.oneof(
      size,
      binary(tie("number"), ["<", "<=", ">", ">="], tie("number")),
      binary(tie("plain"), ["==", "!=", "===", "!=="], tie("plain")),
      tie("plain").map((value) => `!(${value})`),
      tie("plain").map((value) => `list.includes(${value})`),
      fc.constant('text.includes("a")'),
      binary(tie("condition"), ["&&", "||", "=="], tie("condition")),
    ),
  };
});

test("a condition gives JavaScript's answer, or fails on a result that is not a number", () => {
  const small = fc.integer({ min: -2, max: 2 });
  const state = fc.record({
    n: small,
    text: fc.constantFrom("", "a", "2"),
    flag: fc.boolean(),
    list: fc.array(small, { minLength: 1 }),
    object: fc.record({ n: small }),
  });
  let answered = 0;
  fc.assert(
    fc.property(condition, state, (text, values) => {
      const expected = new Function("unset", ...Object.keys(values), `return ${text}`)(
        undefined,
        ...Object.values(values),
      );
      try {
        expect(compileCondition(text)(viewOf(values))).toBe(expected);
        answered++;
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        expect(error.message).toContain("is not a number");
      }
    }),
    { seed: 3, numRuns: 2000 },
  );
  expect(answered).toBeGreaterThan(1700);
});

test.each([
  "a = 1",
  "a.map(f)",
  "a ? b : c",
  "/x/.test(a)",
  "a in b",
  "`${a}`",
  "a; b",
  "{a} > 1",
  "new Date()",
  "",
])("`%s` is not a condition", (text) => {
  expect(() => compileCondition(text)).toThrow();
});

test("a condition sees no inherited property", () => {
  expect(compileCondition("a.constructor == null && toString == null")(viewOf({ a: {} }))).toBe(
    true,
  );
});

test("a template inserts any value once, as JavaScript would write it", () => {
  const filler = fc.constantFrom("", " ", "{", "}", '{"a": 1}', "$&", "{ a }", "返金");
  const value = fc.oneof(fc.jsonValue(), fc.constantFrom("{b}", "\\{a}", "$1"));
  fc.assert(
    fc.property(filler, filler, value, (before, after, a) => {
      const view = viewOf({ a, b: "never" });
      const text = typeof a === "string" ? a : JSON.stringify(a);
      expect(compileTemplate([`.${before}{a}${after}`, "{a}"])(view)).toEqual([
        `.${before}${text}${after}`,
        a,
      ]);
    }),
    { seed: 5, numRuns: 500 },
  );
});
