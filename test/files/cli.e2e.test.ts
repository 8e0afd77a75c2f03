import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { docket, folder } from "../support/cli.js";
import { compile, typeScriptProject } from "../support/typescript.js";
import { document } from "../support/workflows.js";
import { FILE, PDF, PNG, READ, referenceTo, SCAN, TAKES_SCAN } from "./samples.js";

const MORE = referenceTo(PDF, "more.pdf", "application/pdf");
const HOST = `
const sizeOf = async ({ state, readFile }) => (await readFile(state.scan)).size;
export default {
  agent: async (request) => ({ value: "Bytes: " + (await sizeOf(request)) }),
  judge: async (request) => ({ value: { image: (await sizeOf(request)) === ${PNG.length} } }),
  tools: { make: { run: () => new File(["made"], "made.txt") } },
};`;
const MAKE = { node: "tool", label: "make", tool: "make", out: "File" };
const JUDGE = {
  node: "judge",
  label: "kind",
  state: ["scan"],
  out: {
    type: "object",
    required: ["image"],
    properties: { image: { type: "boolean", description: "An image?" } },
  },
};

function project(steps, rest = {}, files = {}) {
  const cwd = folder({
    "flow.json": document(steps, { ...TAKES_SCAN, ...rest }),
    "host.mjs": HOST,
    "data/scan.png": PNG,
    "data/more.pdf": PDF,
    ...files,
  });
  const command = (line) => docket(line.split(" "), { cwd });
  return { cwd, command, run: (flags) => command(`run flow.json --host host.mjs --json ${flags}`) };
}

describe("docket run", () => {
  it("takes files from flags, and from paths relative to the input file", async () => {
    const list = { type: "array", items: FILE };
    const either = { anyOf: [{ type: "string" }, FILE] };
    const input = { type: "object", properties: { scan: FILE, pages: list, one: list, either } };
    const written =
      "scan: scan.png\r\npages: [more.pdf, '..\\data\\scan.png']\r\neither: scan.png\r\n";
    const { run } = project([READ], { input }, { "data/input.yaml": written });
    const { state } = (await run("--input data/input.yaml --file one=data/more.pdf")).json();
    expect(state).toEqual({
      scan: SCAN,
      pages: [MORE, SCAN],
      either: "scan.png",
      one: [MORE],
      read: `Bytes: ${PNG.length}`,
    });
  });

  it.each([
    ["--file scan=gone.png", "Cannot read gone.png: there is no such file."],
    ["--file scan=empty.png", "Cannot read empty.png: it is empty."],
    ["--input bad.json", 'bad.json, at "scan": Cannot read data: it is a folder.'],
    ["--set scan=data/scan.png", "Give --file scan=PATH"],
    ["--file scan=data/scan.png --files data", "--files needs --temporal"],
  ])("refuses %s", async (flags, message) => {
    const { run } = project([READ], {}, { "empty.png": "", "bad.json": { scan: "data" } });
    const { code, json } = await run(flags);
    expect([code, json().error.message]).toEqual([2, expect.stringContaining(message)]);
  });
});

it("a run with files resumes and records once they are gone, and its recording replays", async () => {
  const ask = { node: "ask", label: "more", question: "Another?", out: "File" };
  const { cwd, run, command } = project([ask, READ, MAKE]);
  expect((await run("--file scan=data/scan.png")).code).toBe(4);
  rmSync(join(cwd, "data/scan.png"));
  const resumed = await command("resume last --json --file more=data/more.pdf");
  expect(resumed.json().state).toMatchObject({ more: MORE, read: `Bytes: ${PNG.length}` });
  expect((await command("record last -o flow.scenarios.yaml --name live")).code).toBe(0);
  for (const gone of ["data", ".docket"]) rmSync(join(cwd, gone), { recursive: true });
  expect((await command("test")).code).toBe(0);
  expect((await command("run flow.json --scenario live --json")).json().state.scan).toEqual(SCAN);
});

it("a scenario names files by paths relative to itself", async () => {
  const steps = [MAKE, { node: "tool", label: "raw", tool: "other" }];
  const scenario = {
    name: "paths",
    input: { scan: "scan.png" },
    replies: { make: { value: "more.pdf" }, raw: { value: [{ $file: "scan.png" }] } },
    expect: { output: "more.pdf", state: { scan: SCAN, make: MORE, raw: [SCAN] } },
  };
  const scenarios = [scenario, { ...scenario, name: "missing", input: { scan: "gone.png" } }];
  const files = { "data/flow.scenarios.json": { workflow: "../flow.json", scenarios } };
  const { stdout } = await project(steps, { result: "{make}", output: "File" }, files).command(
    "test data",
  );
  expect(stdout).toMatch(/1 passed/);
  expect(stdout).toMatch(/flow.scenarios.json:\d+:\d+, at "scan": Cannot read data.gone.png/);
});

describe("docket eval", () => {
  const evaluate = (name, text) =>
    project([JUDGE], {}, { [name]: text }).command(
      `eval flow.json --node kind --host host.mjs --json --cases ${name}`,
    );

  it.each([
    ["data/cases.csv", "\uFEFFScan;Expected\r\nscan.png;true\r\n\r\n more.pdf ;false\r\n"],
    [
      "data/cases.jsonl",
      '{"scan":"scan.png","expected":true}\n{"scan":"more.pdf","expected":false}\n',
    ],
  ])("reads the files that %s names", async (name, text) => {
    const { code, json } = await evaluate(name, text);
    expect([code, json().usage.judgeRequests]).toEqual([0, 2]);
  });

  it("names the row of a missing file", async () => {
    const { code, json } = await evaluate("cases.csv", "scan,expected\ngone.png,true\n");
    expect([code, json().error.message]).toEqual([
      2,
      expect.stringMatching(/cases.csv, \w+ 2: "scan": Cannot read gone.png/),
    ]);
  });
});

it("docket explore makes up files, and writes scenarios that run", async () => {
  const steps = [{ ...READ, when: 'scan.mediaType == "application/pdf"' }, MAKE];
  const { cwd, command } = project(steps);
  const { coverage, findings } = (
    await command("explore flow.json --json --runs 50 -o found.scenarios.yaml")
  ).json();
  expect([coverage.reached, findings]).toEqual([coverage.total, []]);
  expect(readFileSync(join(cwd, "found.scenarios.yaml"), "utf8")).toContain("sample.pdf");
  expect((await command("test")).code).toBe(0);
});

it("docket types lets a program give File objects, and gives it references", async () => {
  const flow = document([MAKE], { ...TAKES_SCAN, result: "{make}", output: "File" });
  const cwd = typeScriptProject({ "flow.json": flow });
  await docket(["types", "flow.json", "-o", "flow.types.ts"], { cwd });
  writeFileSync(
    join(cwd, "main.ts"),
    `import type { Input, Output, Tools } from "./flow.types.js";
    export const tools: Tools = { make: { run: () => new File(["a"], "a.txt") } };
    export const input: Input = { scan: new File(["a"], "a.txt") };
    export const hashOf = (output: Output): string => output.$file;
    export const again = (output: Output): Input => ({ scan: output });
    // @ts-expect-error
    export const wrong: Input = { scan: "a.txt" };`,
  );
  expect(compile(cwd)).toEqual({ errors: "", code: 0 });
});
