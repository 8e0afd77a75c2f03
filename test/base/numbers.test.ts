import fc from "fast-check";
import { expect, test } from "vitest";
import { findJson } from "../../src/adapters/models/reply-text.js";
import { parseExactJson } from "../../src/base/numbers.js";
import { readInput } from "../../src/cli/input.js";
import { parse, run } from "../../src/index.js";
import { fieldOf } from "../../src/viewer/page/fields.js";
import { readField } from "../../src/viewer/page/form-values.js";
import { folder } from "../support/cli.js";
import { document } from "../support/workflows.js";

const ID = "1234567890123456789";
const workflowFor = (id) =>
  parse(
    document(
      { node: "code", label: "same", code: "s => 1" },
      { input: { type: "object", properties: { id } }, result: "{id}" },
    ),
  );

test("a whole number comes out with the digits that it went in with", () => {
  fc.assert(
    fc.property(fc.bigInt({ min: -(10n ** 21n), max: 10n ** 20n }), fc.string(), (number, text) => {
      const [label, read] = parseExactJson(`[${JSON.stringify(text + number)}, ${number}]`) as [];
      expect([label, String(read)]).toEqual([text + number, String(number)]);
    }),
    { seed: 1 },
  );
});

test("an amount whose cents would change is text, and one whose cents are kept is a number", () => {
  expect(parseExactJson("[99999999999999.99, 99999999999999.50]")).toEqual([
    "99999999999999.99",
    99999999999999.5,
  ]);
});

test("numbers that lose nothing, and measurements, stay numbers", () => {
  const json =
    "[9007199254740992, 1000000000000000000000, 0.12345678901234567890, 6.0221407600000002e23]";
  expect(parseExactJson(json)).toEqual(JSON.parse(json));
});

test.each([
  ["--set", () => ({ set: [`id=${ID}`] })],
  ["JSON", () => ({ input: `${folder({ "in.json": `{"id": ${ID}}` })}/in.json` })],
  ["YAML", () => ({ input: `${folder({ "in.yaml": `id: ${ID}` })}/in.yaml` })],
])(
  "a long id from %s is kept where text is allowed, and refused by place elsewhere",
  async (_, flags) => {
    const outputFor = async (schema) => {
      const workflow = await workflowFor(schema);
      return (await run(workflow, await readInput(flags(), workflow.definition))).output;
    };
    expect(await outputFor({})).toBe(ID);
    expect(await outputFor({ anyOf: [{ type: "integer" }, { type: "string" }] })).toBe(ID);
    await expect(outputFor({ type: "integer" })).rejects.toThrow(
      /"id" must be a whole number.*too many digits/,
    );
  },
);

test("--set gives text to an optional text, and null if asked", async () => {
  const { definition } = await workflowFor({ anyOf: [{ type: "string" }, { type: "null" }] });
  expect(await readInput({ set: ["id=12345"] }, definition)).toEqual({ id: "12345" });
  expect(await readInput({ set: ["id=null"] }, definition)).toEqual({ id: null });
});

test("a form, a model's reply and a workflow keep it too", async () => {
  const form = { answer: [ID] };
  expect(readField(fieldOf({ type: "integer" }), "answer", form)).toBe(ID);
  expect(findJson(`Here: {"id": ${ID}}`)).toEqual({ id: ID });
  const workflow = await parse(
    `version: 1\nname: a\nsteps: { node: tool, label: t, tool: t, args: { id: ${ID} } }`,
  );
  expect(workflow.definition.steps[0].args).toEqual({ id: ID });
  expect(workflow.diagnostics.map(({ code, line }) => [code, line])).toEqual([["quote-this", 3]]);
});
