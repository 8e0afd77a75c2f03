// Learned judges and examples on BANKING77. They come from train.csv alone, and test.csv is only for the report.
//   BANKING77=path/to/banking_data node bench/learning.mjs [words] [ten-times] [examples] [embeddings] [few-embeddings]
// The last two need Ollama and Hugging Face's hf on PATH.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "csv-parse/sync";
import { openHost } from "../dist/adapters/index.js";
import { Random } from "../dist/base/random.js";
import { load, run } from "../dist/index.js";
import { readDataFile } from "../examples/banking77/data.mjs";
import { startEmbeddings } from "../test/models/embedding-model.mjs";

const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), "docket-bench-"));
const [train, test] = ["train.csv", "test.csv"].map((name) =>
  parse(readDataFile(name), { columns: true }).map(({ text, category }) => ({
    text,
    expected: category,
  })),
);
const REPORT_USAGE =
  "data:text/javascript,process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))";

function node(...args) {
  const env = { ...process.env, DOCKET_HOME: cwd };
  const ran = spawnSync(process.execPath, args, { encoding: "utf8", env });
  if (ran.status !== 0) throw new Error(ran.stdout + ran.stderr);
  return ran;
}

function write(name, value) {
  const file = join(cwd, name);
  writeFileSync(file, JSON.stringify(value));
  return file;
}

const WORKFLOW = JSON.parse(node(pathOf("../examples/banking77/workflow.mjs")).stdout);

/** Learns with the command, and then asks the learned judge about every test row. */
async function learned(rows, config = {}, flags = []) {
  const file = join(cwd, "triage.learned");
  const startedAt = performance.now();
  const { stdout, stderr } = node(
    ...[
      "--import",
      REPORT_USAGE,
      pathOf("../dist/cli/main.js"),
      "learn",
      write("flow.json", WORKFLOW),
    ],
    ...["--node", "triage", "--cases", write("cases.json", rows), "-o", file, "--audit", "0"],
    ...["--config", write("config.json", config), "--json", "--quiet", ...flags],
  );
  const seconds = (performance.now() - startedAt) / 1000;
  const { share, agreement, interval } = JSON.parse(stdout);
  const { userCPUTime, maxRSS } = JSON.parse(stderr.trim().split("\n").at(-1));
  return {
    heldOut: { share, agreement, interval },
    learning: { seconds, cpuSeconds: userCPUTime / 1e6, peakMegabytes: maxRSS / 1e3 },
    fileMegabytes: statSync(file).size / 1e6,
    test: await tested(file, config),
  };
}

async function tested(file, config) {
  const { description, enum: options } = WORKFLOW.steps.out.properties.intent;
  const criteria = Object.fromEntries(options.map((option) => [option, null]));
  const questions = { intent: { type: "choice", instructions: description, criteria } };
  const overrides = { judge: async () => ({ value: null }) };
  const { judge } = await openHost({ config, overrides, learned: [file] });
  const { signal } = new AbortController();
  let [answered, right] = [0, 0];
  const startedAt = performance.now();
  for (const { text, expected } of test) {
    const { answers } = await judge({ address: "triage", state: { text }, questions, signal });
    if (answers) answered++;
    if (answers?.intent.choice === expected) right++;
  }
  const msPerAnswer = (performance.now() - startedAt) / test.length;
  return { share: answered / test.length, accuracy: right / answered, msPerAnswer };
}

async function withEmbeddings(rows) {
  const server = await startEmbeddings();
  try {
    return await learned(rows, server.config, ["--embeddings", "local/minilm"]);
  } finally {
    await server.stop();
  }
}

/** Copies would be grouped, so each new row joins the halves of two rows with the same label. */
function tenTimes(rows) {
  const random = new Random(1);
  const byLabel = new Map(rows.map(({ expected }) => [expected, []]));
  for (const { text, expected } of rows) byLabel.get(expected).push(text.split(" "));
  return Array.from({ length: 10 * rows.length }, (_, index) => {
    const { expected } = rows[index % rows.length];
    const [first, second] = [0, 1].map(() => random.pick(byLabel.get(expected)));
    const words = [...first.slice(0, first.length / 2), ...second.slice(second.length / 2)];
    return { text: words.join(" "), expected };
  });
}

/** The time is that of a whole run in memory, with a judge that answers at once. */
async function nearestExamples() {
  const examples = { file: write("cases.json", train), nearest: 20 };
  const steps = { ...WORKFLOW.steps, examples };
  const workflow = await load(write("flow.json", { ...WORKFLOW, steps }));
  let found = 0;
  const startedAt = performance.now();
  for (const { text, expected } of test) {
    async function judge({ examples }) {
      if (examples.some(({ answers }) => answers.intent === expected)) found++;
      return { value: { intent: expected } };
    }
    await run(workflow, { text }, { host: { judge } });
  }
  const msPerRequest = (performance.now() - startedAt) / test.length;
  return { rightLabelAmongThem: found / test.length, msPerRequest };
}

const MEASURES = {
  words: () => learned(train),
  "ten-times": () => learned(tenTimes(train)),
  examples: nearestExamples,
  embeddings: () => withEmbeddings(train),
  "few-embeddings": () => withEmbeddings(new Random(1).shuffled(train).slice(0, 2500)),
};

try {
  const names = process.argv.length > 2 ? process.argv.slice(2) : ["words", "examples"];
  for (const name of names) console.log(name, JSON.stringify(await MEASURES[name](), null, 2));
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
