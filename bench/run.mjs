// Runs the benchmark and prints its tables. docs/performance.md gives the method.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ENGINES } from "./engines/index.mjs";
import { memoryTable, timesTable } from "./tables.mjs";
import { REPEATED, WORKLOADS } from "./workloads.mjs";

const NAMES = [...Object.keys(WORKLOADS), ...Object.keys(REPEATED)];
const USAGE = `Usage: node bench/run.mjs [WORKLOAD...] [--engine ENGINE]... [--rounds 5] [--timeout 20]
Workloads: ${NAMES.join(", ")}
Engines: ${Object.keys(ENGINES).join(", ")}`;

const NO_TELEMETRY = {
  MASTRA_TELEMETRY_DISABLED: "1",
  LANGSMITH_TRACING: "false",
  LANGSMITH_TRACING_V2: "false",
  LANGCHAIN_TRACING: "false",
  LANGCHAIN_TRACING_V2: "false",
  DO_NOT_TRACK: "1",
};

function readArguments() {
  try {
    const { positionals, values } = parseArgs({
      allowPositionals: true,
      options: {
        engine: { type: "string", multiple: true, default: Object.keys(ENGINES) },
        rounds: { type: "string", default: "5" },
        timeout: { type: "string", default: "20" },
      },
    });
    const [rounds, timeout] = [Number(values.rounds), Number(values.timeout)];
    if (![rounds, timeout].every((number) => Number.isInteger(number) && number > 0)) {
      throw new Error("--rounds and --timeout take a whole number from 1.");
    }
    const unknown =
      positionals.find((name) => !NAMES.includes(name)) ??
      values.engine.find((name) => !Object.hasOwn(ENGINES, name));
    if (unknown !== undefined) throw new Error(`There is no "${unknown}".`);
    const names = positionals.length > 0 ? positionals : NAMES;
    return { names, engines: values.engine, rounds, timeout };
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

/** What the script prints, or undefined if it takes too long. Its last argument is a new folder. */
function inFreshProcess(args, seconds) {
  // Not the system's temporary folder, which may be in memory, where a sync costs nothing.
  const directory = mkdtempSync(join(import.meta.dirname, ".scratch-"));
  const { status, stdout, error } = spawnSync(process.execPath, [...args, directory], {
    cwd: import.meta.dirname,
    env: { ...process.env, ...NO_TELEMETRY },
    stdio: ["ignore", "pipe", "inherit"],
    timeout: seconds && seconds * 1000,
  });
  rmSync(directory, { recursive: true });
  if (error?.code === "ETIMEDOUT") return undefined;
  if (status !== 0) throw new Error(`${args.join(" ")} failed.`);
  return JSON.parse(stdout);
}

/** Each round gives every engine one process, so that a slow moment is shared between them. */
async function compare(name, { engines, rounds, timeout }) {
  const { durable, alone } = await WORKLOADS[name]();
  const entries = engines
    .filter((engine) => (alone ? engine === "docket" : durable || !ENGINES[engine].onlyDurable))
    .map((engine) => ({ engine, samples: [], timedOut: false }));
  for (let round = 0; round < rounds; round++) {
    for (const entry of round % 2 === 0 ? entries : entries.toReversed()) {
      if (entry.timedOut) continue;
      const sample = inFreshProcess(["sample.mjs", name, entry.engine], timeout);
      if (sample) entry.samples.push(sample);
      else entry.timedOut = true;
    }
  }
  return timesTable(entries, timeout);
}

const options = readArguments();
console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
for (const name of options.names) {
  console.log(`\n## ${name} (load average ${loadavg()[0].toFixed(1)})\n`);
  console.log(
    Object.hasOwn(REPEATED, name)
      ? memoryTable(inFreshProcess(["--expose-gc", "memory.mjs", name]))
      : await compare(name, options),
  );
}
