// Time and peak memory of `docket batch` as the number of rows grows, and of the same command again.
//   node bench/batch.mjs [ROWS...]
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const COMMAND = "batch flow.json --inputs rows.csv --host host.mjs -o results.csv --json";

const WORKFLOW = {
  version: 1,
  name: "bench",
  input: { type: "object", required: ["text"], properties: { text: { type: "string" } } },
  steps: [
    {
      node: "judge",
      label: "triage",
      state: ["text"],
      out: { type: "object", properties: { urgent: { type: "boolean", description: "Urgent?" } } },
    },
    { node: "agent", label: "reply", instructions: "Reply.", state: ["text", "triage"] },
  ],
  result: "{reply}",
};

const HOST = `export default {
  judge: async () => ({ value: { urgent: false }, usage: { costUsd: 0.001 } }),
  agent: async ({ state }) => ({ value: "About " + state.text, usage: { costUsd: 0.01 } }),
};`;

const METER = `import { writeFileSync } from "node:fs";
process.on("exit", () => writeFileSync("usage.json", JSON.stringify(process.resourceUsage())));`;

function time(rows, cwd) {
  const start = performance.now();
  const { stdout, stderr } = spawnSync(
    process.execPath,
    ["--import", "./meter.mjs", MAIN, ...COMMAND.split(" ")],
    { cwd, env: { ...process.env, DOCKET_HOME: "" }, encoding: "utf8" },
  );
  const seconds = (performance.now() - start) / 1000;
  if (JSON.parse(stdout).counts?.complete !== rows)
    throw new Error(`The batch went wrong: ${stderr}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(join(cwd, "usage.json")));
  return {
    seconds: Number(seconds.toFixed(1)),
    "CPU seconds": Number(((userCPUTime + systemCPUTime) / 1e6).toFixed(1)),
    "peak MB": Math.round(maxRSS / 1024),
  };
}

function measure(rows) {
  const cwd = mkdtempSync(join(tmpdir(), "docket-bench-"));
  const texts = Array.from({ length: rows }, (_, number) => `order ${number} has not come yet`);
  try {
    writeFileSync(join(cwd, "rows.csv"), ["text", ...texts].join("\n"));
    writeFileSync(join(cwd, "flow.json"), JSON.stringify(WORKFLOW));
    writeFileSync(join(cwd, "host.mjs"), HOST);
    writeFileSync(join(cwd, "meter.mjs"), METER);
    return ["first", "again"].map((command) => ({ rows, command, ...time(rows, cwd) }));
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1_000, 10_000];
console.table(sizes.flatMap(measure));
