// How well a chat model judges BANKING77 through Docket's prompt, as `docket eval` measures it.
//   BANKING77=path/to/banking_data node bench/banking77.mjs [--intents 77] [--rows 231]
//     [--fixed N | --nearest N] [--split test] [--judge PROVIDER/MODEL] [--keep FOLDER]
//     [--docket PATH/main.js]
// With no --judge it serves SmolLM2-135M-Instruct with Ollama. Examples come from train.csv: the same
// N of each intent for every row, or the N nearest. Report on `--split test` only.
// With --keep, the same command goes on from where it stopped. --docket measures another build.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { parse } from "csv-parse/sync";
import { readDataFile } from "../examples/banking77/data.mjs";
import { FASTEST, MODEL, startOllama } from "../test/models/trained-model.mjs";

const { values: flags } = parseArgs({
  options: {
    intents: { type: "string", default: "77" },
    rows: { type: "string", default: "231" },
    split: { type: "string", default: "test" },
    judge: { type: "string" },
    fixed: { type: "string" },
    nearest: { type: "string" },
    keep: { type: "string" },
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

function casesOf(split) {
  const rows = parse(readDataFile(`${split}.csv`), { columns: true });
  return intents.map((intent) =>
    rows.filter((row) => row.category === intent).map(({ text }) => ({ text, expected: intent })),
  );
}

const perIntent = Math.ceil(Number(flags.rows) / intents.length);
const cases = casesOf(flags.split).flatMap((ofIntent) => spread(ofIntent, perIntent));
const examples = casesOf("train").flatMap((ofIntent) =>
  flags.fixed ? spread(ofIntent, Number(flags.fixed)) : ofIntent,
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
if (flags.fixed) triage.examples = { file: "examples.json" };
if (flags.nearest) triage.examples = { file: "examples.json", nearest: Number(flags.nearest) };

const files = {
  "cases.json": cases,
  "examples.json": examples,
  "flow.json": { version: 1, name: "bench", steps: triage },
  // A valid reply takes about 30 tokens, and a small model may write a number's digits without end.
  "config.json": { providers: { ollama: { maxOutputTokens: 100 } } },
};

function evaluate(cwd, judge, env) {
  // One at a time, so that the server keeps the part of the prompt that all cases share.
  const start = "eval flow.json --node triage --cases cases.json --concurrency 1 --judge";
  const isBegun = existsSync(join(cwd, ".docket"));
  const command = isBegun ? ["resume", "last"] : [...start.split(" "), judge];
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(cwd, name), JSON.stringify(content));
  }
  const args = [resolve(flags.docket), ...command, "--config", "config.json", "--json", "--quiet"];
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
  const { url, stop } = await startOllama(FASTEST);
  return { judge: `ollama/${MODEL}`, env: { OLLAMA_BASE_URL: url }, stop };
}

const { judge, env, stop } = await startJudge();
const directory = flags.keep ?? mkdtempSync(join(tmpdir(), "docket-bench-"));
mkdirSync(directory, { recursive: true });
try {
  console.log(
    JSON.stringify({ judge, ...figuresOf(await evaluate(directory, judge, env)) }, null, 2),
  );
} finally {
  await stop?.();
  if (!flags.keep) rmSync(directory, { recursive: true, force: true });
}
