// A learned judge on BANKING77: it learns from train.csv alone, and test.csv is only for the report.
//   BANKING77=path/to/banking_data node bench/learning.mjs [flags for docket learn]
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "csv-parse/sync";
import { learnedJudge } from "../dist/adapters/index.js";
import { readDataFile } from "../examples/banking77/data.mjs";

const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), "docket-bench-"));
const file = join(cwd, "triage.learned");
const node = (...args) =>
  execFileSync(process.execPath, args, {
    encoding: "utf8",
    env: { ...process.env, DOCKET_HOME: cwd },
  });

try {
  const workflow = node(pathOf("../examples/banking77/workflow.mjs"));
  writeFileSync(join(cwd, "flow.json"), workflow);
  const cases = ["--cases", resolve(process.env.BANKING77, "train.csv"), "--expected", "category"];
  const flags = [
    "--node",
    "triage",
    ...cases,
    "-o",
    file,
    "--json",
    "--quiet",
    ...process.argv.slice(2),
  ];
  const startedAt = performance.now();
  const { curve, ...heldOut } = JSON.parse(
    node(pathOf("../dist/cli/main.js"), "learn", join(cwd, "flow.json"), ...flags),
  );
  const seconds = (performance.now() - startedAt) / 1000;

  const { description, enum: options } = JSON.parse(workflow).steps.out.properties.intent;
  const criteria = Object.fromEntries(options.map((option) => [option, null]));
  const questions = { intent: { type: "choice", instructions: description, criteria } };
  const judge = learnedJudge(file, async () => ({ value: null }), { audit: 0 });
  const rows = parse(readDataFile("test.csv"), { columns: true });
  let [answered, right] = [0, 0];
  const askedAt = performance.now();
  for (const { text, category } of rows) {
    const { answers } = await judge({
      address: "triage",
      label: "triage",
      state: { text },
      questions,
    });
    if (answers) answered++;
    if (answers?.intent.choice === category) right++;
  }
  const test = { share: answered / rows.length, accuracy: right / answered };
  const msPerAnswer = (performance.now() - askedAt) / rows.length;
  console.log({ heldOut, test, seconds, msPerAnswer, megabytes: statSync(file).size / 1e6 });
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
