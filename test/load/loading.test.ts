import { join } from "node:path";
import { expect, test } from "vitest";
import { load, parse, run, WorkflowError } from "../../src/index.js";
import { folder } from "../support/cli.js";

const HEAD = "version: 1\nname: test\n";

async function problems(loading) {
  const error = await loading.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(WorkflowError);
  return error.diagnostics.map(({ line, column, code }) => `${line}:${column} ${code}`);
}

test("every structural error is reported in one pass, each once", async () => {
  const text = `${HEAD}steps:
  - node: agnet
    label: a
  - node: tool
    label: b c
    toool: search
    timeout: soon
  - node: loop
    label: d
    maxIters: 0
    body: []
`;
  expect(await problems(parse(text))).toEqual([
    "4:11 unknown-kind",
    "7:12 invalid-value",
    "8:5 unknown-key",
    "9:14 invalid-value",
    "10:5 missing-key",
    "12:15 invalid-value",
  ]);
});

test.each([
  ["result:\n  topic: {topic}", 'quote this: "{topic}"'],
  ["result: {{ topic }}", "quote this"],
  ["result: {topic} and more", "quote this"],
  ["result: !done", 'quote this: "!done"'],
  ["result: *bold", 'quote this: "*bold"'],
  ["result: { a: Hello, world }", "quote this"],
  ["result: Note: this", "quote this"],
  ["result: .inf", "quote this"],
  ["name: again", "given twice"],
])("%j is refused with advice", async (line, advice) => {
  await expect(parse(`${HEAD}steps: []\n${line}\n`)).rejects.toThrow(advice);
});

test.each([[""], ["[]"], ["just text"], [null], [7]])("%j is no workflow", async (given) => {
  expect(await problems(parse(given))).toEqual(["1:1 wrong-type"]);
});

test("files saved on Windows load as clean ones do", async () => {
  const files = {
    "flow.yaml": `${HEAD}schemas: { Out: { file: parts\\out.json } }\nsteps: { node: agent, label: a, state: {}, out: Out, instructions: { file: parts/a.md } }\n`,
    "parts/out.json": '{\n\t"type": "string"\n}\n',
    "parts/a.md": "One.\nTwo.\n",
  };
  const saved = Object.fromEntries(
    Object.entries(files).map(([name, text]) => [name, `\uFEFF${text.replaceAll("\n", "\r\n")}`]),
  );
  const host = {
    agent: async ({ instructions, out }) => ({ value: `${instructions}${out.type}` }),
  };
  const { output } = await run(await load(join(folder(saved), "flow.yaml")), {}, { host });
  expect(output).toEqual({ a: "One.\nTwo.\nstring" });
});

test("a file that is not UTF-8 is named, with the cure", async () => {
  const directory = folder({ "flow.yaml": Buffer.from(`\uFEFF${HEAD}`, "utf16le") });
  await expect(load(join(directory, "flow.yaml"))).rejects.toThrow(/flow\.yaml.*Save it as UTF-8/);
});

test("parse reads no file, and load says which file is missing", async () => {
  const text = `${HEAD}steps: { node: code, label: c, code: { file: gone.js } }\n`;
  expect(await problems(parse(text))).toEqual(["3:46 file-reference"]);
  expect(await problems(load(join(folder({ "flow.yaml": text }), "flow.yaml")))).toEqual([
    "3:46 unreadable-file",
  ]);
});

test("a workflow cannot reach itself", async () => {
  const calls = (file) =>
    `${HEAD}steps: { node: workflow, label: c, input: {}, workflow: ${file} }\n`;
  const directory = folder({ "a.yaml": calls("b.yaml"), "b.yaml": calls("./a.yaml") });
  expect(await problems(load(join(directory, "a.yaml")))).toEqual(["3:57 recursive-workflow"]);
});

const laughs = Array.from(
  { length: 12 },
  (_, n) => `  l${n + 1}: &l${n + 1} [${`*l${n},`.repeat(9)}]`,
).join("\n");

test.each([
  ["aliases that multiply", `metadata:\n  l0: &l0 x\n${laughs}`],
  ["an alias inside itself", "metadata: &a [*a]"],
  ["nesting", `metadata: ${"[".repeat(201)}${"]".repeat(201)}`],
  ["far deeper nesting", `metadata: ${"[".repeat(50_000)}${"]".repeat(50_000)}`],
  ["size", `description: ${"x".repeat(8 * 1024 * 1024)}`],
])("a document past the limit on %s is refused", async (_, rest) => {
  expect(await problems(parse(`${HEAD}steps: []\n${rest}\n`))).toEqual([
    expect.stringContaining("too-large"),
  ]);
});
