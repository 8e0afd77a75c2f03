import { join } from "node:path";
import { expect, test } from "vitest";
import { SANDBOX_GLOBALS } from "../../src/check/code/names.js";
import { load, parse, run } from "../../src/index.js";
import { folder } from "../support/cli.js";
import { document, runSteps } from "../support/workflows.js";

test("a typeof test guards what follows it", async () => {
  const input = { type: "object", required: ["x"], properties: { x: { type: "string" } } };
  const gated = (when) => parse(document({ node: "group", label: "g", when, body: [] }, { input }));
  expect((await gated('typeof x === "number" && x >= 1')).diagnostics).toEqual([]);
  await expect(gated('typeof x === "string" && x >= 1')).rejects.toThrow("type-mismatch");
});

test("the checker knows exactly the sandbox's globals", async () => {
  const code = "() => Object.getOwnPropertyNames(globalThis)";
  const { output } = await runSteps({ node: "code", label: "names", code });
  expect(output.names.sort()).toEqual([...SANDBOX_GLOBALS].sort());
});

test("a v2 document may read a property that its schema leaves open", async () => {
  const workflow = await parse({
    v: 2,
    name: "open",
    schemas: { Any: {}, Note: { type: "object", properties: { text: { type: "string" } } } },
    output: { schemaId: "Any", path: "note.extra" },
    root: { node: "agent", label: "note", instructions: "Write.", out: "Note", as: "note" },
  });
  const host = { agent: async () => ({ value: { extra: 1 } }) };
  expect((await run(workflow, {}, { host })).output).toBe(1);
});

test("a child file's budget is warned of unless its parent has one too", async () => {
  const budget = { toolCalls: 1 };
  const child = { node: "workflow", label: "child", input: {}, workflow: "child.json" };
  const directory = folder({
    "child.json": document([], { budget }),
    "open.json": document(child),
    "bounded.json": document(child, { budget }),
  });
  const warnings = async (file) => (await load(join(directory, file))).diagnostics;
  expect(await warnings("open.json")).toMatchObject([{ code: "ignored-budget" }]);
  expect(await warnings("bounded.json")).toEqual([]);
});
