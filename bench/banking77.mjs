// How well a chat model judges BANKING77 through Docket's prompt, as `docket eval` measures it.
//   BANKING77=path/to/banking_data node bench/banking77.mjs [--intents 77] [--rows 154]
//     [--split test] [--judge PROVIDER/MODEL] [--workflow FILE] [--docket PATH/main.js]
// With no --judge it serves the model of `npm run test:models` with Ollama. Choose between prompts
// on `--split train`, and report on `test`. A --workflow needs the judge `triage` of
// examples/banking77, and --docket measures another build.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { parse } from "csv-parse/sync";
import { readDataFile } from "../examples/banking77/data.mjs";
import { download, MODEL, startOllama } from "../test/models/trained-model.mjs";

const { values: flags } = parseArgs({
  options: {
    intents: { type: "string", default: "77" },
    rows: { type: "string", default: "154" },
    split: { type: "string", default: "test" },
    judge: { type: "string" },
    workflow: { type: "string" },
    docket: {
      type: "string",
      default: fileURLToPath(new URL("../dist/cli/main.js", import.meta.url)),
    },
  },
});

/** `count` of the items, evenly spaced, so that every measurement takes the same ones. */
function spread(items, count) {
  const taken = Math.min(count, items.length);
  return Array.from({ length: taken }, (_, at) => items[Math.floor((at * items.length) / taken)]);
}

const intents = spread(JSON.parse(readDataFile("categories.json")), Number(flags.intents));
const rows = parse(readDataFile(`${flags.split}.csv`), { columns: true });
const cases = intents.flatMap((intent) =>
  spread(
    rows.filter(({ category }) => category === intent),
    Math.ceil(Number(flags.rows) / intents.length),
  ).map(({ text }) => ({ text, expected: intent })),
);

const intent = {
  type: "string",
  description: "What does the bank's customer want?",
  enum: intents,
};
const triage = {
  node: "judge",
  label: "triage",
  state: ["text"],
  out: { type: "object", properties: { intent } },
};

function evaluate(cwd, judge, env) {
  writeFileSync(join(cwd, "cases.json"), JSON.stringify(cases));
  writeFileSync(
    join(cwd, "flow.json"),
    JSON.stringify({ version: 1, name: "bench", steps: triage }),
  );
  const workflow = flags.workflow ? resolve(flags.workflow) : "flow.json";
  // One at a time, so that the server keeps the part of the prompt that all cases share.
  const fixed = "--node triage --cases cases.json --concurrency 1 --json --quiet".split(" ");
  const args = [resolve(flags.docket), "eval", workflow, "--judge", judge, ...fixed];
  const options = { cwd, env: { ...process.env, DOCKET_HOME: "", ...env }, maxBuffer: 2 ** 28 };
  return new Promise((done, fail) => {
    // A wrong answer makes the exit code 1, so only the lack of a report is a failure.
    execFile(process.execPath, args, options, (error, stdout) =>
      stdout.includes('"questions"') ? done(JSON.parse(stdout)) : fail(error),
    );
  });
}

function figuresOf({ cases, errors, errored, questions, usage }) {
  const { accuracy, interval, calibrationError, brier } = questions.intent;
  return {
    intents: intents.length,
    cases,
    validReplies: 1 - errors / cases,
    accuracy,
    interval,
    calibrationError,
    brier,
    inputTokens: usage.inputTokens,
    outputTokens: usage.outputTokens,
    firstErrors: errored.slice(0, 3),
  };
}

async function startJudge() {
  if (flags.judge) return { judge: flags.judge };
  const refusal = await download();
  if (refusal) throw new Error(`The model cannot be downloaded.\n${refusal}`);
  const { url, stop } = await startOllama();
  return { judge: `ollama/${MODEL}`, env: { OLLAMA_BASE_URL: url }, stop };
}

const { judge, env, stop } = await startJudge();
const directory = mkdtempSync(join(tmpdir(), "docket-bench-"));
try {
  console.log(
    JSON.stringify({ judge, ...figuresOf(await evaluate(directory, judge, env)) }, null, 2),
  );
} finally {
  await stop?.();
  rmSync(directory, { recursive: true, force: true });
}
