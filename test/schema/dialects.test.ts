import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { z } from "zod";
import {
  asObject,
  strictForm,
  withoutStandInNulls,
} from "../../src/adapters/models/wire-schema.js";
import { parse } from "../../src/index.js";
import { modernised } from "../../src/schema/dialects.js";
import { diagnose } from "../check/diagnose.js";
import { agentNode, document, runSteps } from "../support/workflows.js";

const holding = (x, rest = {}) => ({ type: "object", required: ["x"], properties: { x }, ...rest });
const NOTHING = { node: "code", label: "nothing", code: "s => 1" };

/** Whether the schema takes the value as an input, as a node's `out`, and as a tool's parameters. */
async function verdicts(schema, value) {
  const tools = { take: { parameters: schema, run: () => null } };
  const code = `s => (${JSON.stringify(value)})`;
  const runs = [
    runSteps([NOTHING], { input: value, rest: { input: schema } }),
    runSteps([{ node: "code", label: "made", as: "made", code, out: schema }]),
    runSteps([{ node: "tool", label: "take", tool: "take", args: value }], { host: { tools } }),
  ];
  const ends = runs.map((run) =>
    run.then(
      ({ error }) => error?.code,
      (error) => error.code ?? error,
    ),
  );
  return (await Promise.all(ends)).map((code) => code ?? "fits");
}

const FITS = ["fits", "fits", "fits"];
const REFUSED = ["invalid_input", "invalid_output", "invalid_arguments"];
const [TEXT, NUMBER] = [{ type: "string" }, { type: "number" }];
const matching = (pattern) => ({ type: "string", pattern });

test.each([
  [{ multipleOf: 0.01 }, 19.99, 19.995],
  [{ multipleOf: 1e-8 }, 0.00000029, 1.5e-8],
  [{ multipleOf: 0.1 }, 123456789.3, 0.35],
  [matching(String.raw`^\d+\:\d+$`), "10:30", "1030"],
  [matching(String.raw`^\p{L}+\-\p{L}+$`), "東-京", "a-1"],
  [matching(String.raw`^[\w-.]+\@$`), "a-b.c@", "a b@"],
  [matching(String.raw`(?i)\A(?P<a>x)(?P=a)\Z`), "XX", "xxx"],
  [{ type: "array", items: [TEXT, NUMBER] }, ["a", 1, true], [1, "a"]],
  [
    { items: [TEXT, { $ref: "#/properties/x/items/0" }], additionalItems: false },
    ["a", "b"],
    ["a", "b", "c"],
  ],
  [{ type: "number", minimum: 0, exclusiveMinimum: true }, 0.1, 0],
  [{ type: "number", maximum: 5, exclusiveMaximum: false }, 5, 6],
  [{ type: "string", enum: ["a"], nullable: true }, null, "b"],
  [{ nullable: true, allOf: [TEXT] }, null, 1],
  [{ id: "http://example.com/x", type: "string" }, "a", 1],
  [{ $id: "#/properties/x", type: "string" }, "a", 1],
])("%j is read the same everywhere", async (schema, good, bad) => {
  expect(await verdicts(holding(schema), { x: good })).toEqual(FITS);
  expect(await verdicts(holding(schema), { x: bad })).toEqual(REFUSED);
});

test.each(["[[:alpha:]]+", String.raw`\p{Nonsense}`, "(a"])(
  "the pattern %s is refused, not misread",
  async (pattern) => {
    const diagnostics = await diagnose(document([NOTHING], { input: holding(matching(pattern)) }));
    expect(diagnostics.map(({ code }) => code)).toEqual(["invalid-schema"]);
  },
);

const CLOCK = String.raw`^\d+\:\d+$`;
const Tree = z.object({
  get branches() {
    return z.array(Tree);
  },
});
const Order = z.object({
  email: z.email(),
  at: z.iso.datetime(),
  price: z.number().positive().multipleOf(0.01),
  pair: z.tuple([z.string(), z.number()]),
  time: z.string().regex(new RegExp(CLOCK)),
  size: z.enum(["s", "m"]).nullable(),
  either: z.union([z.string(), z.number()]).nullable(),
  tree: Tree.nullable(),
});

test.each(["draft-2020-12", "draft-7", "draft-4", "openapi-3.0"])(
  "zod's %s agrees with zod",
  async (target) => {
    const schema = z.toJSONSchema(Order, { target });
    const order = {
      email: "a@example.com",
      at: "2025-03-01T10:00:00Z",
      price: 19.99,
      pair: ["a", 1],
      time: "10:30",
      size: null,
      either: null,
      tree: null,
    };
    for (const change of [
      {},
      { tree: { branches: [] } },
      { price: 0 },
      { size: "l" },
      { pair: ["a"] },
      { tree: 1 },
    ]) {
      const value = { ...order, ...change };
      expect(await verdicts(schema, value)).toEqual(
        Order.safeParse(value).success ? FITS : REFUSED,
      );
    }
    expect(await diagnose(document([NOTHING], { input: schema }))).toEqual([]);
  },
);

test("a schema from pydantic 2.14 is read from its text", async () => {
  const schema = readFileSync(new URL("pydantic.json", import.meta.url), "utf8");
  const { definition, diagnostics } = await parse(
    `version: 1\nname: a\nsteps: ${JSON.stringify(NOTHING)}\ninput: ${schema.replace(/\n\s*/g, " ")}`,
  );
  expect(diagnostics).toEqual([]);
  const value = {
    pet: { kind: "dog", pup: null },
    price: "1.50",
    when: "2025-03-01T10:00:00Z",
    naive: "2025-03-01T10:00:00Z",
    t: "10:00:00Z",
    span: "P1D",
    pair: ["a", 1],
    s: [1],
    u: "u",
    url: "https://example.com",
    code: "A-b_1",
    big: 1,
    b: "b",
  };
  expect(await verdicts(definition.input, value)).toEqual(FITS);
  expect(await verdicts(definition.input, { ...value, code: "a_1z" })).toEqual(REFUSED);
  expect(JSON.stringify(modernised(definition.input))).toBe(JSON.stringify(definition.input));
});

test("null is allowed on the wire, while the request keeps the schema as written", async () => {
  const out = { type: "object", properties: { x: { type: "string", nullable: true } } };
  const requests = [];
  const agent = (request) => ({ value: requests.push(request.out) && { x: null } });
  await runSteps([agentNode("a", { out })], { host: { agent } });
  expect(requests).toEqual([out]);
  expect(strictForm(asObject(out).schema).properties.x).toEqual({ type: ["string", "null"] });
  expect(withoutStandInNulls({ x: null }, out)).toEqual({ x: null });
});

test.each([
  [{ format: "date-time" }, "2025-03-01T10:00:00", "lacks a time zone"],
  [{ anyOf: [{ format: "date-time" }, { type: "null" }] }, "2025-03-01", "lacks a time of day"],
  [{ format: "time" }, "10:00", "lacks seconds and a time zone"],
  [
    { format: "uri" },
    "https://example.com/東京",
    '"東京" must be percent-encoded, as "%E6%9D%B1%E4%BA%AC"',
  ],
  [{ format: "uri" }, "example.com", "lacks a scheme"],
  [{ format: "date" }, "1/3/2025", 'A valid one is "2025-03-01"'],
])("under %j, a person is told what %s lacks", async (schema, x, advice) => {
  await expect(
    runSteps([NOTHING], { input: { x }, rest: { input: holding(schema) } }),
  ).rejects.toThrow(advice);
});

test("what a model is told of a misfit is as stored runs have it", async () => {
  const out = holding({ format: "date" }, { additionalProperties: { multipleOf: 2 } });
  const told = [];
  const agent = ({ history }) => {
    told.push(history.at(-1)?.feedback);
    return { value: history.length === 0 ? { y: 3, x: "May" } : { x: "2025-05-01" } };
  };
  await runSteps([agentNode("a", { out })], { host: { agent } });
  expect(told[1]).toBe(
    'Your answer does not fit its schema: "y" must be multiple of 2. "x" must match format "date". Submit it again, corrected.',
  );
});

test("a long chain of references loads, and only the members of a cycle are blamed for it", async () => {
  const chain = (count, last) =>
    Object.fromEntries(
      Array.from({ length: count }, (_, i) => [
        `s${i}`,
        i + 1 < count ? { $ref: `#/schemas/s${i + 1}` } : last,
      ]),
    );
  expect(await diagnose(document([NOTHING], { schemas: chain(3000, TEXT) }))).toEqual([]);
  const cyclic = await diagnose(
    document([NOTHING], { schemas: chain(5, { anyOf: [TEXT, { $ref: "#/schemas/s3" }] }) }),
  );
  expect(cyclic.map(({ message }) => message.split(" ")[0])).toEqual([
    '"#/schemas/s4"',
    '"#/schemas/s3"',
  ]);
});

test("older keywords are read in OpenAPI's components too", async () => {
  const Price = { type: "number", minimum: 0, exclusiveMinimum: true };
  const Cost = { nullable: true, allOf: [{ $ref: "#/components/schemas/Price" }] };
  const components = { schemas: { Price, Cost } };
  const schema = holding({ $ref: "#/components/schemas/Cost" }, { components });
  expect(await verdicts(schema, { x: null })).toEqual(FITS);
  expect(await verdicts(schema, { x: 1 })).toEqual(FITS);
  expect(await verdicts(schema, { x: 0 })).toEqual(REFUSED);
});
