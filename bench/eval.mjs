// Time and peak memory of `docket eval` as the number of cases grows, journal and progress included.
//   node bench/eval.mjs [CASES...]
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const OPTIONS = ["refund", "delivery", "account", "other"];

const WORKFLOW = {
  version: 1,
  name: "bench",
  steps: {
    node: "judge",
    label: "triage",
    state: ["text"],
    out: {
      type: "object",
      properties: { topic: { type: "string", enum: OPTIONS, description: "What is it about?" } },
    },
  },
};

// It answers at once, and wrongly for one case in ten.
const HOST = `
import { writeFileSync } from "node:fs";
const options = ${JSON.stringify(OPTIONS)};
process.on("exit", () => writeFileSync("usage.json", JSON.stringify(process.resourceUsage())));
export default {
  async judge({ state }) {
    const number = Number.parseInt(state.text);
    const choice = options[(number + (number % 10 === 0 ? 1 : 0)) % 4];
    const highest = 0.4 + (number % 600) / 1000;
    const shares = options.map((option) => [option, option === choice ? highest : (1 - highest) / 3]);
    return { answers: { topic: { type: "choice", choice, probabilities: Object.fromEntries(shares) } } };
  },
};`;

function measure(cases, cwd) {
  const rows = Array.from(
    { length: cases },
    (_, number) => `${number} is my order and I would like to ask about it,${OPTIONS[number % 4]}`,
  );
  writeFileSync(join(cwd, "cases.csv"), ["text,expected", ...rows].join("\n"));
  writeFileSync(join(cwd, "flow.json"), JSON.stringify(WORKFLOW));
  writeFileSync(join(cwd, "host.mjs"), HOST);
  const command = "eval flow.json --node triage --cases cases.csv --host host.mjs --json";
  const start = performance.now();
  const { stdout, stderr } = spawnSync(process.execPath, [MAIN, ...command.split(" ")], {
    cwd,
    env: { ...process.env, DOCKET_HOME: "" },
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  const seconds = (performance.now() - start) / 1000;
  const { errors, questions } = JSON.parse(stdout);
  if (errors !== 0 || questions.topic.correct !== cases - Math.ceil(cases / 10))
    throw new Error(`The evaluation went wrong: ${stderr}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(join(cwd, "usage.json")));
  return {
    cases,
    seconds: Number(seconds.toFixed(1)),
    "CPU seconds": Number(((userCPUTime + systemCPUTime) / 1e6).toFixed(1)),
    "peak MB": Math.round(maxRSS / 1024),
  };
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10_000, 100_000];
const directory = mkdtempSync(join(tmpdir(), "docket-bench-"));
try {
  console.table(sizes.map((cases) => measure(cases, directory)));
} finally {
  rmSync(directory, { recursive: true, force: true });
}
