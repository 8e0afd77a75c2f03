// Runs the benchmark and prints its tables. docs/reference/performance.md gives the method.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { ENGINES } from "./engines/index.mjs";
import {
  aloneTable,
  buildsTable,
  laterRun,
  memoryTable,
  peaksTable,
  peersTable,
} from "./tables.mjs";
import { REPEATED, WORKLOADS } from "./workloads.mjs";

const NAMES = [...Object.keys(WORKLOADS), ...Object.keys(REPEATED)];
const CHOICES = Object.keys(ENGINES).filter((engine) => engine !== "other-build");
const USAGE = `Usage: node bench/run.mjs [WORKLOAD...] [OPTION...]
  --engine ENGINE      only this engine; give it again for more
  --beside FOLDER      also the built Docket in that folder
  --durable-node PATH  the Node for workloads with a store
  --rounds 3           processes for each figure
  --timeout 30         seconds for each process
Workloads: ${NAMES.join(", ")}
Engines: ${CHOICES.join(", ")}`;

/** A peer that takes this many times as long as another cannot be the best, so one round will do. */
const FAR_BEHIND = 2;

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
        engine: {
          type: "string",
          multiple: true,
          default: CHOICES.filter((engine) => !ENGINES[engine].isExtra),
        },
        beside: { type: "string" },
        "durable-node": { type: "string", default: process.execPath },
        rounds: { type: "string", default: "3" },
        timeout: { type: "string", default: "30" },
      },
    });
    const { engine: engines, beside, "durable-node": durableNode } = values;
    const [rounds, timeout] = [Number(values.rounds), Number(values.timeout)];
    if (![rounds, timeout].every((number) => Number.isInteger(number) && number > 0)) {
      throw new Error("--rounds and --timeout take a whole number from 1.");
    }
    const unknown =
      positionals.find((name) => !NAMES.includes(name)) ??
      engines.find((name) => !CHOICES.includes(name));
    if (unknown !== undefined) throw new Error(`There is no "${unknown}".`);
    if (beside !== undefined && !existsSync(join(beside, "dist/index.js"))) {
      throw new Error(`${beside} has no dist/index.js. Build it first.`);
    }
    const names = positionals.length > 0 ? positionals : NAMES;
    return { names, engines, beside, durableNode, rounds, timeout };
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

const { names, engines, beside, durableNode, rounds, timeout } = readArguments();

/** What the script prints, or undefined if it takes too long. Its last argument is a new folder. */
function inFreshProcess(args, { durable, build, seconds }) {
  // Not the system's temporary folder, which may be in memory, where a sync costs nothing.
  const directory = mkdtempSync(join(import.meta.dirname, ".scratch-"));
  const node = durable ? durableNode : process.execPath;
  const { status, stdout, error } = spawnSync(node, [...args, directory], {
    cwd: import.meta.dirname,
    env: { ...process.env, ...NO_TELEMETRY, BENCH_BUILD: build && pathToFileURL(`${build}/`).href },
    stdio: ["ignore", "pipe", "inherit"],
    timeout: seconds && seconds * 1000,
    killSignal: "SIGKILL",
  });
  rmSync(directory, { recursive: true });
  if (error?.code === "ETIMEDOUT") return undefined;
  if (status !== 0) throw new Error(`${args.join(" ")} failed.`, { cause: error });
  return JSON.parse(stdout);
}

function needsAnotherRound(engine, samples) {
  if (samples[engine].length === 0) return false;
  if (!ENGINES[engine].peer) return true;
  const peers = Object.keys(samples).filter((each) => ENGINES[each].peer && samples[each][0]);
  const best = Math.min(...peers.map((peer) => laterRun(samples[peer])));
  return laterRun(samples[engine]) < FAR_BEHIND * best;
}

/** Each round gives every engine one process, so that a slow moment is shared between them. */
async function compare(name) {
  const { shape, durable, alone } = await WORKLOADS[name]();
  const able = engines.filter((engine) => ENGINES[engine].lacks !== shape);
  let entrants = [...(beside ? ["other-build"] : []), ...(alone ? ["docket"] : able)];
  const samples = Object.fromEntries(entrants.map((engine) => [engine, []]));
  for (let round = 0; round < rounds; round++) {
    for (const engine of entrants) {
      const build = engine === "other-build" ? beside : undefined;
      const sample = inFreshProcess(["sample.mjs", name, engine], {
        durable,
        build,
        seconds: timeout,
      });
      if (sample) samples[engine].push(sample);
    }
    entrants = entrants.filter((engine) => needsAnotherRound(engine, samples)).reverse();
  }
  return { name, alone, samples };
}

async function readMemory(name) {
  const { durable } = await REPEATED[name]();
  return { name, readings: inFreshProcess(["--expose-gc", "memory.mjs", name], { durable }) };
}

function print(title, results, toTable) {
  if (results.length > 0) console.log(`\n## ${title}\n\n${toTable(results, engines)}`);
}

const [timed, memory] = [[], []];
for (const name of names) {
  const seconds = Math.round(process.uptime());
  console.error(`${seconds} s, load average ${loadavg()[0].toFixed(1)}: ${name}`);
  if (Object.hasOwn(REPEATED, name)) memory.push(await readMemory(name));
  else timed.push(await compare(name));
}

const compared = timed.filter(({ alone }) => !alone);
const alone = timed.filter(({ alone }) => alone);
console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
print("Beside the peers, in milliseconds", compared, peersTable);
print("Peak MB", compared, peaksTable);
print("Docket alone", alone, aloneTable);
print("Memory", memory, memoryTable);
if (beside) print(`Beside ${beside}`, timed, buildsTable);
