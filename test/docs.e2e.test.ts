// Keeps the manual true: its programs run, its workflows load, and its links and flags exist.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "../src/index.js";
import { docket, folder, ROOT } from "./support/cli.js";
import { blocksOf } from "./support/manual.js";
import { compile, typeScriptProject } from "./support/typescript.js";

const markdownIn = (directory, options) =>
  readdirSync(join(ROOT, directory), options)
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(directory, name));
const examples = readdirSync(join(ROOT, "examples")).map((name) =>
  join("examples", name, "README.md"),
);
const manual = markdownIn("docs", { recursive: true });
const pages = [
  ...manual,
  ...[".", "spec", "examples"].flatMap((directory) => markdownIn(directory)),
  ...examples.filter((page) => existsSync(join(ROOT, page))),
];

const textOf = (page) => readFileSync(join(ROOT, page), "utf8");
const blocks = (language) =>
  pages
    .flatMap((page) => blocksOf(page).map((block) => ({ page, ...block })))
    .filter((block) => block.language === language);

const programs = blocks("js").filter(({ marks }) => marks[0] === "run");

test.each(programs)("a program in $page prints what its comments say", ({ text }) => {
  const printed = execFileSync(process.execPath, ["--input-type=module", "--eval", text], {
    cwd: ROOT,
    encoding: "utf8",
  });
  const promised = [...text.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(([, line]) => line);
  expect(printed.trim().split("\n")).toEqual(promised);
});

// The workflow whose types docs/run/library.md imports.
const REFUND = `
version: 1
name: refund
input: { type: object, required: [text], properties: { text: { type: string } } }
schemas:
  Reply: { type: object, required: [message], properties: { message: { type: string } } }
steps:
  - { node: tool, label: order, tool: find-order, args: { query: "{text}" } }
  - { node: ask, label: approve, question: Refund it?, out: { type: boolean } }
  - { node: agent, label: writer, instructions: Reply., state: [order, approve], out: Reply }
result: "{writer}"
output: Reply
`;

test("every TypeScript example compiles under --strict", async () => {
  const examples = blocks("ts").map(({ text }, index) => [`example-${index}.ts`, text]);
  expect(examples.length).toBeGreaterThan(1);
  const cwd = typeScriptProject({ ...Object.fromEntries(examples), "refund.yaml": REFUND });
  await docket(["types", "refund.yaml", "-o", "refund.types.ts"], { cwd });
  expect(compile(cwd)).toEqual({ errors: "", code: 0 });
});

// The page of diagnostics shows bad workflows, and has a test of its own.
const workflows = blocks("yaml").filter(
  ({ page, text }) =>
    /^version: 1$/m.test(text) && !/^agents:|file:/m.test(text) && !page.includes("diagnostics"),
);

test.each(workflows)("a workflow in $page loads with no warning", async ({ text }) => {
  expect((await parse(text)).diagnostics).toEqual([]);
});

test("the scenario in the guide to writing passes", async () => {
  const [, workflow, scenarios] = blocksOf("docs/write/workflows.md").filter(
    ({ language }) => language === "yaml",
  );
  const cwd = folder({ "notes.yaml": workflow.text, "notes.scenarios.yaml": scenarios.text });
  expect((await docket(["test"], { cwd })).stdout).toContain("1 passed, 0 failed");
});

function anchorsOf(page) {
  const headings = [...textOf(page).matchAll(/^#+ (.*)/gm)];
  return headings.map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function linksOf(page) {
  const prose = textOf(page).replace(/^```.*?^```/gms, "");
  return [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, file, anchor]) => ({
    target: file ? join(dirname(page), file) : page,
    anchor,
  }));
}

test.each(pages)("every link in %s leads somewhere", (page) => {
  const broken = linksOf(page).filter(
    ({ target, anchor }) =>
      !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test("the index lists every page of the manual", () => {
  const index = join("docs", "README.md");
  const listed = [index, ...linksOf(index).map(({ target }) => target)];
  expect(manual.filter((page) => !listed.includes(page))).toEqual([]);
});

test("every command and flag in a shell example exists", async () => {
  const used = new Map();
  for (const { text } of blocks("sh")) {
    for (const [, command, rest] of text
      .replaceAll("\\\n", " ")
      .matchAll(/\bdocket ([a-z]+)([^\n#&|]*)/g)) {
      used.set(command, [...(used.get(command) ?? []), ...(rest.match(/(?<= )--[a-z-]+/g) ?? [])]);
    }
  }
  expect(used.size).toBeGreaterThan(10);
  for (const [command, flags] of used) {
    const { stdout } = await docket([command, "--help"]);
    expect(stdout).toContain(`Usage: docket ${command}`);
    expect(flags.filter((flag) => !stdout.includes(flag))).toEqual([]);
  }
});
