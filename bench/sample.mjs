// One process of the benchmark: `node sample.mjs WORKLOAD ENGINE DIRECTORY` prints its figures as JSON.
import { ENGINES } from "./engines/index.mjs";
import { WORKLOADS } from "./workloads.mjs";

const LATER_RUNS = 5;
/** A slow engine makes fewer of them, but at least one. */
const LATER_RUNS_MS = 3_000;

const [workloadName, engineName, directory] = process.argv.slice(2);
const workload = await WORKLOADS[workloadName]();
const { file, options } = ENGINES[engineName];
const engine = await import(`./engines/${file}`);
const run = await engine[workload.shape]({
  ...workload,
  ...options,
  directory: workload.durable ? directory : undefined,
});

async function outputsOf(examples) {
  if (workload.atOnce) return Promise.all(examples.map(({ input }) => run(input)));
  const outputs = [];
  for (const { input } of examples) outputs.push(await run(input));
  return outputs;
}

/** Times the workload, and throws unless each of its outputs is right. */
async function measure() {
  if (workload.measure) return workload.measure(run);
  const examples = Array.from({ length: workload.times ?? 1 }, () => workload.example());
  const start = performance.now();
  const outputs = await outputsOf(examples);
  const end = performance.now();
  // Only now, or loading it would count towards a start.
  const { deepStrictEqual } = await import("node:assert");
  for (const [index, { output }] of examples.entries()) deepStrictEqual(outputs[index], output);
  // This clock starts with the process.
  return workload.fromLaunch ? end : end - start;
}

const began = performance.now();
const first = await measure();
const peakMB = process.resourceUsage().maxRSS / 1024;
const later = [];
// Where a workload times itself, most of its time is setting up, which must cost no engine its warming up.
const hasTime = () =>
  workload.measure || later.length === 0 || performance.now() < began + LATER_RUNS_MS;
while (!workload.fromLaunch && later.length < LATER_RUNS && hasTime()) later.push(await measure());
// Some engines leave timers behind.
process.stdout.write(`${JSON.stringify({ first, later, peakMB })}\n`, () => process.exit());
