import { describe, expect, it } from "vitest";
import { agent, code, gate, runV2, v2, yes } from "./documents.js";

const VALUES = {
  absent: undefined,
  null: null,
  true: true,
  false: false,
  zero: 0,
  half: 0.5,
  three: 3,
  blank: "",
  digit: "3",
  word: "true",
  none: [],
  trio: [1, 2, 3],
  bare: {},
  short: { length: 0 },
  long: { length: 5 },
  pair: { a: [1], b: null },
};

async function holds(predicate, input) {
  const { status, error, output, warnings } = await runV2(v2(gate(predicate)), input);
  expect({ error, warnings }).toEqual({ warnings: [] });
  if (status === "complete") expect(output).toEqual(input);
  return status === "escalated";
}

describe("a predicate", () => {
  it.each([
    [{ predicate: "field_true" }, "true"],
    [{ predicate: "field_equals", value: 3 }, "three"],
    [{ predicate: "field_equals", value: false }, "false"],
    [{ predicate: "in", values: [0, "", null] }, "null zero blank"],
    [{ predicate: "field_equals", value: null }, "null"],
    [{ predicate: "field_equals", value: [] }, "none"],
    [{ predicate: "field_equals", value: { b: null, a: [1] } }, "pair"],
    [{ predicate: "in", values: ["3", false] }, "false digit"],
    [{ predicate: "in", values: [0, [1, 2, 3]] }, "zero trio"],
    [{ predicate: "in", values: Array.from({ length: 900 }, (_, n) => n) }, "zero three"],
    [{ predicate: "in", values: [] }, ""],
    [{ predicate: "gte", n: 0.5 }, "half three"],
    [{ predicate: "gte", n: -1 }, "zero half three"],
    [{ predicate: "lt", n: 3 }, "zero half"],
    [{ predicate: "count_gte", n: 3 }, "three trio"],
    [{ predicate: "count_gte", n: 0 }, "zero half three none trio"],
    [{ predicate: "empty" }, "absent null blank none"],
    [{ predicate: "no_new_items" }, "absent null false zero blank none"],
    [{ predicate: "field_type", type: "null" }, "null"],
    [{ predicate: "field_type", type: "boolean" }, "true false"],
    [{ predicate: "field_type", type: "number" }, "zero half three"],
    [{ predicate: "field_type", type: "integer" }, "zero three"],
    [{ predicate: "field_type", type: "string" }, "blank digit word"],
    [{ predicate: "field_type", type: "array" }, "none trio"],
    [{ predicate: "field_type", type: "object" }, "bare short long pair"],
  ])("%# holds of just the values that v2 says, and `not` of the rest", async (fields, names) => {
    const of = { ...fields, [fields.predicate === "no_new_items" ? "key" : "path"]: "x" };
    for (const [name, x] of Object.entries(VALUES)) {
      const expected = names.split(" ").includes(name);
      const found = [await holds(of, { x }), await holds({ predicate: "not", of }, { x })];
      expect([name, ...found]).toEqual([name, expected, !expected]);
    }
  });

  it.each([
    "run-tests",
    "two words",
    "class",
    "true",
    "undefined",
    "0",
    "返金",
    "__proto__",
    'a"b',
  ])("reads the key %s, at the top and further in", async (key) => {
    for (const [path, input] of [
      [key, { [key]: 2 }],
      [`a.1.${key}`, { a: [null, { [key]: 2 }] }],
    ]) {
      for (const predicate of ["gte", "count_gte"]) {
        expect(await holds({ predicate, path, n: 2 }, input)).toBe(true);
        expect(await holds({ predicate, path, n: 2 }, { a: [null, null] })).toBe(false);
      }
    }
  });

  it("finds nothing that a value only inherits", async () => {
    for (const path of ["constructor", "a.values", "a.__proto__"]) {
      expect(await holds({ predicate: "empty", path }, { a: [1] })).toBe(true);
    }
  });

  it.each([
    { predicate: "field_true", path: "done" },
    { predicate: "field_true", path: "unset" },
    { predicate: "field_true", path: "note.unset.deeper" },
    { predicate: "field_equals", path: "note.text", value: 3 },
    { predicate: "field_equals", path: "note.unset", value: "a" },
    { predicate: "field_equals", path: "count", value: "1" },
    { predicate: "in", path: "size", values: ["large", "huge"] },
    { predicate: "gte", path: "done", n: 1 },
    { predicate: "lt", path: "note", n: 1 },
    { predicate: "count_gte", path: "unset", n: 1 },
    { predicate: "gte", path: "unset", n: 1 },
    { predicate: "field_type", path: "unset", type: "array" },
    { predicate: "in", path: "unset", values: [{}] },
    { predicate: "field_type", path: "unset", type: "null" },
    { predicate: "field_type", path: "note.unset", type: "array" },
    { predicate: "field_equals", path: "size", value: false },
    { predicate: "field_equals", path: "note", value: [] },
    { predicate: "quote_missing", path: "note.unset", pages: ["unset"] },
    { predicate: "not", of: { predicate: "empty", path: "unset" } },
    { predicate: "not", of: { predicate: "no_new_items", key: "unset" } },
    { predicate: "count_gte", path: "note.unset", n: 1 },
  ])("is false, and no error, where %j plainly cannot hold", async (predicate) => {
    const schemas = {
      Input: { type: "object", properties: { size: { enum: ["small", "large"] } } },
    };
    const steps = [
      code("seed", 's => ({ done: "yes", count: 1 })'),
      agent("note"),
      gate(predicate),
    ];
    const result = await runV2(v2(steps, { schemas, input: { schemaId: "Input" } }));
    expect(result.status).toBe("complete");
  });
});

describe("quote_missing", () => {
  const pages = {
    a: ["The ferry leaves at NINE,", { b: "from the old pier." }],
    c: "Ça coûte 5 €. 渡船は九時に出発します",
  };
  const missing = (quotes, fields) =>
    holds(
      { predicate: "quote_missing", path: "quotes", pages: ["a", "c", "unset"], ...fields },
      { ...pages, quotes },
    );

  it("ignores case, spacing and punctuation in any script", async () => {
    expect(
      await missing(["ferry  leaves, at nine", "ÇA COÛTE 5", "渡船は、九時に出発します"]),
    ).toBe(false);
    expect(await missing(["渡船は十時に出発します"])).toBe(true);
  });

  it("wants a quote within one string", async () => {
    expect(await missing(["at nine, from the old"])).toBe(true);
  });

  it("skips what is short, absent or no quote", async () => {
    for (const quotes of [["7 chars"], undefined, [null, 4, {}]])
      expect(await missing(quotes)).toBe(false);
    expect(await missing(["8 chars!"])).toBe(true);
  });

  it("takes the field of a record", async () => {
    expect(await missing([{ said: "the old pier" }], { field: "said" })).toBe(false);
    expect(await missing([{ said: "the new pier" }], { field: "said" })).toBe(true);
  });
});

describe("ask", () => {
  const ask = { predicate: "ask", instructions: "Is it risky?" };

  it("escalates from a probability of 0.6, having shown the whole state", async () => {
    const at = (holds) => runV2(v2(gate(ask)), { a: 1 }, { judge: [yes({ holds })] });
    expect(await at(0.6)).toMatchObject({ escalation: { label: "gate", kind: "review" } });
    const { output, requests, warnings } = await at(0.59);
    expect([output, requests[0].state, warnings]).toEqual([{ a: 1 }, { a: 1 }, []]);
    expect(requests[0].questions).toEqual({
      holds: { type: "noul", instructions: "Is it risky?" },
    });
  });

  it("ends a loop by its own state, criteria and threshold", async () => {
    const criteria = { true: "Ready.", false: "Not ready." };
    const until = { ...ask, state: { text: "{note.text?}" }, criteria, gte: 0.9 };
    const loop = { node: "loop", label: "refine", body: agent("note"), until, maxIters: 5 };
    const judge = [yes({ holds: 0.8 }), yes({ holds: 0.9 })];
    const { output, requests, warnings } = await runV2(v2(loop), {}, { judge });
    const note = { text: "noted" };
    expect(requests.map(({ state }) => state)).toEqual([{}, note, { note }, note]);
    expect([output, requests[1].questions.holds.criteria, warnings]).toEqual([
      { note },
      criteria,
      [],
    ]);
  });
});
