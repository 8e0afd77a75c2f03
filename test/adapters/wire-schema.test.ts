import { describe, expect, it } from "vitest";
import {
  asObject,
  inlined,
  strictForm,
  withoutStandInNulls,
} from "../../src/adapters/models/wire-schema.js";
import { compileValidator } from "../../src/schema/validation.js";

const text = { type: "string" };
const object = (properties, required = []) => ({ type: "object", properties, required });
const fits = (schema, value) => compileValidator(schema)(value).length === 0;

describe("a schema on its way to a provider", () => {
  it("keeps the meaning of a reference to its root when it is wrapped", () => {
    const { schema, wrapped } = asObject({ type: "array", items: { $ref: "#" } });
    expect(wrapped).toBe(true);
    expect(fits(strictForm(schema), { value: [[], [[]]] })).toBe(true);
    expect(fits(strictForm(schema), { value: [{ value: [] }] })).toBe(false);
  });

  it("stays small when its parts use each other twice over", () => {
    const $defs = { d40: text };
    for (let at = 0; at < 40; at++) {
      const next = { $ref: `#/$defs/d${at + 1}` };
      $defs[`d${at}`] = object({ left: next, right: next });
    }
    expect(JSON.stringify(inlined({ $ref: "#/$defs/d0", $defs })).length).toBeLessThan(50_000);
  });

  it("loses the keywords that servers reject, but not properties of those names", () => {
    const tags = {
      type: "array",
      items: { ...text, pattern: "\\bx", maxLength: 9000 },
      uniqueItems: true,
      minItems: 1,
    };
    expect(
      strictForm(object({ pattern: tags, if: { enum: ["a"] } }, ["pattern", "if"])).properties,
    ).toEqual({
      pattern: { type: "array", items: text, minItems: 1 },
      if: { type: "string", enum: ["a"] },
    });
  });

  it.each([
    object({ anything: {} }),
    object({ anything: true }),
    object({ free: { type: "object" } }),
    object({ list: { type: "array" } }),
    object({ a: text }, ["a", "unlisted"]),
    object({ both: { allOf: [object({ a: text }), object({ b: text })] } }),
  ])("has no strict form if closing it would shut values out: %j", (schema) => {
    expect(strictForm(schema)).toBeUndefined();
  });
});

describe("a null in a reply", () => {
  it("is dropped only where it stands for an optional property that cannot be null", () => {
    const row = object(
      { need: text, may: text, nullable: { type: ["string", "null"] }, kind: { enum: ["a"] } },
      ["need"],
    );
    const schema = {
      ...object({ rows: { type: "array", items: { $ref: "#/$defs/Row" } } }),
      $defs: { Row: row },
    };
    const reply = { rows: [{ need: null, may: null, nullable: null, kind: null, other: null }] };
    expect(withoutStandInNulls(reply, schema)).toEqual({
      rows: [{ need: null, nullable: null, other: null }],
    });
  });

  it("is judged by the member of a union that the value is", () => {
    const schema = {
      oneOf: [
        object({ kind: { const: "a" }, note: text }, ["kind"]),
        object({ kind: { const: "b" }, note: { type: ["string", "null"] } }, ["kind", "note"]),
      ],
    };
    expect(withoutStandInNulls({ kind: "a", note: null }, schema)).toEqual({ kind: "a" });
    expect(withoutStandInNulls({ kind: "b", note: null }, schema)).toEqual({
      kind: "b",
      note: null,
    });
  });
});
