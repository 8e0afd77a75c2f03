// How long endless code holds the event loop, and how soon a cancellation ends its run.
//   node bench/event-loop.mjs
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout } from "node:timers/promises";
import { parse, run } from "../dist/index.js";

const CODES = {
  "an endless loop": "s => { for (;;); }",
  "an endless built-in": "s => Array.prototype.includes.call({ length: 2 ** 53 - 1 }, 1)",
  "a slow expression": "({ list }) => list.some(a => list.some(b => list.some(c => a + b < -c)))",
};
const list = Array.from({ length: 2_000 }, (_, index) => index);

for (const [name, code] of Object.entries(CODES)) {
  const steps = { node: "code", label: "work", code };
  const workflow = await parse({ version: 1, name: "bench", steps });
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  await setTimeout(10);
  const stop = new AbortController();
  const running = run(workflow, { list }, { signal: stop.signal });
  await setTimeout(1_000);
  const cancelledAt = performance.now();
  stop.abort();
  const { status } = await running;
  const after = (performance.now() - cancelledAt).toFixed(1);
  delay.disable();
  const held = (delay.max / 1e6).toFixed(1);
  console.log(`${name}: the longest delay was ${held} ms; ${status} after ${after} ms`);
}
