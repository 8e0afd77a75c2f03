// Keeps docs/diagnostics.md true. `vitest -u` rewrites the output under each example.
import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { expect, test } from "vitest";
import { folder, ROOT } from "../support/cli.js";
import { document } from "../support/workflows.js";
import { diagnose, diagnoseFile } from "./diagnose.js";

const PAGE = join(ROOT, "docs/diagnostics.md");
const page = readFileSync(PAGE, "utf8");
const EXAMPLE = /(### `([a-z-]+)`(?:(?!\n#).)*?```yaml\n([^`]*)```\n\n```text\n).*?(?=```\n)/gs;

test("each example gives its own code alone, with the output that is shown", async () => {
  let rewritten = page;
  const examples = [...page.matchAll(EXAMPLE)];
  expect(examples).toHaveLength(page.match(/```yaml/g).length);
  for (const { 0: whole, 1: before, 2: code, 3: text, index } of examples.reverse()) {
    const directory = folder({ "flow.yaml": `${text}version: 1\nname: example\n` });
    const diagnostics = await diagnoseFile(join(directory, "flow.yaml"));
    expect(
      diagnostics.map((diagnostic) => diagnostic.code),
      text,
    ).toEqual([code]);
    const [{ line, column, severity, message }] = diagnostics;
    const output = `flow.yaml:${line}:${column} ${severity} ${code}: ${message}\n`;
    const [start, end] = [index + before.length, index + whole.length];
    rewritten =
      rewritten.slice(0, start) + output.replaceAll(directory + sep, "") + rewritten.slice(end);
  }
  await expect(rewritten).toMatchFileSnapshot(PAGE);
});

test("the two codes that no short file can give arise as described", async () => {
  const codesOf = async (written) => (await diagnose(written)).map(({ code }) => code);
  const code = { node: "code", label: "sum", code: { file: "sum.js" } };
  expect(await codesOf(document(code))).toEqual(["file-reference"]);
  expect(await codesOf("#".repeat(8 * 1024 * 1024 + 1))).toEqual(["too-large"]);
});

test("the page lists exactly the codes in the source", () => {
  const files = [
    ...readdirSync(join(ROOT, "src/check"), { recursive: true })
      .filter((name) => name.endsWith(".ts") && !name.startsWith("cases"))
      .map((name) => `check/${name}`),
    ...[
      "load/resolve.ts",
      "load/named-files.ts",
      "load/source.ts",
      "load/yaml/value.ts",
      "schema/violations.ts",
    ],
  ];
  const source = files.map((file) => readFileSync(join(ROOT, "src", file), "utf8")).join("");
  const inSource = source
    .replace(/^import [^;]*;/gm, "")
    .match(/(?<=")([a-z]+(-[a-z]+)+|syntax|unreachable)(?=")/g);
  const listed = page.match(/(?<=^### `)[a-z-]+/gm);
  expect(listed.sort()).toEqual([...new Set(inSource)].sort());
});
