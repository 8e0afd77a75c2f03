// `node --expose-gc memory.mjs WORKLOAD DIRECTORY` prints, as JSON, what a process holds as Docket
// makes run after run in it.
import { deepStrictEqual } from "node:assert";
import { setImmediate } from "node:timers/promises";
import { vendorReview } from "./engines/docket.mjs";
import { REPEATED } from "./workloads.mjs";

const MB = 1024 * 1024;

const [name, directory] = process.argv.slice(2);
const { durable, example } = await REPEATED[name]();
const run = await vendorReview({ directory: durable ? directory : undefined });

const readings = [];
let runs = 0;
for (const stop of [1_000, 5_000, 10_000]) {
  for (; runs < stop; runs++) {
    const { input, output } = example();
    deepStrictEqual(await run(input), output);
  }
  globalThis.gc();
  // Native objects are freed after the collection that finds them.
  await setImmediate();
  const { heapUsed, rss } = process.memoryUsage();
  readings.push({ runs, heapMB: heapUsed / MB, residentMB: rss / MB });
}
console.log(JSON.stringify(readings));
