// A large map on a Temporal dev server with one worker: its time, and its largest history.
//   node bench/temporal.mjs [ITEMS] [CONCURRENCY]     needs `temporal` on PATH
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Client, Connection } from "@temporalio/client";
import { parse } from "../dist/index.js";
import { run, runWorker } from "../dist/temporal/index.js";
import { freePort } from "../test/support/free-port.mjs";

const [count = 10_000, concurrency = 100] = process.argv.slice(2).map(Number);

const workflow = await parse({
  version: 1,
  name: "bench",
  steps: {
    node: "map",
    label: "doubled",
    items: "{numbers}",
    concurrency,
    body: { node: "tool", label: "double", tool: "double", args: { n: "{item}" } },
  },
  result: "{doubled}",
});
const host = { tools: { double: { repeatable: true, run: ({ n }) => n * 2 } } };
const numbers = Array.from({ length: count }, (_, index) => index);

async function measure(client) {
  const cpu = process.cpuUsage();
  const started = performance.now();
  const { output, error } = await run(workflow, { numbers }, { client });
  const seconds = (performance.now() - started) / 1000;
  assert.deepEqual(
    error ?? output,
    numbers.map((n) => n * 2),
  );

  const { user, system } = process.cpuUsage(cpu);
  const histories = [];
  for await (const history of client.workflow.list()) histories.push(history);
  const most = (field) => Math.max(...histories.map((history) => history[field] ?? 0));
  console.log(
    `${count} items, ${concurrency} at a time: ${seconds.toFixed(1)} s, ${Math.round(count / seconds)} calls a second`,
  );
  console.log(
    `${histories.length - 1} shards; at most ${most("historyLength")} events and ${(most("historySize") / 1e6).toFixed(2)} MB in a history`,
  );
  console.log(`${((user + system) / 1e6).toFixed(1)} s of CPU in the worker and the client`);
}

const port = await freePort();
const address = `127.0.0.1:${port}`;
process.env.TEMPORAL_ADDRESS = address;
const flags = `server start-dev --headless --ip 127.0.0.1 --port ${port}`;
const server = spawn("temporal", flags.split(" "), { stdio: ["ignore", "pipe", "ignore"] });
const stop = new AbortController();
let worker;
try {
  await once(server, "spawn");
  await once(server.stdout, "data");
  await new Promise((onReady, fail) => {
    worker = runWorker({ host, signal: stop.signal, onReady }).catch(fail);
  });
  const connection = await Connection.connect({ address });
  await measure(new Client({ connection })).finally(() => connection.close());
} finally {
  stop.abort();
  await worker;
  server.kill();
}
