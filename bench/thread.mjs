// The floor of a call of QuickJS: a trip to a thread that does nothing. `node bench/thread.mjs`
import { once } from "node:events";
import { isMainThread, parentPort, Worker } from "node:worker_threads";
import { median } from "./median.mjs";

const TRIPS = 10_000;

if (isMainThread) {
  const worker = new Worker(import.meta.filename);
  const times = [];
  for (let trip = 0; trip < TRIPS; trip++) {
    const start = performance.now();
    worker.postMessage("{}");
    await once(worker, "message");
    times.push(performance.now() - start);
  }
  await worker.terminate();
  console.log(`A trip to a thread and back: ${(median(times) * 1000).toFixed(0)} µs`);
} else {
  parentPort.on("message", (message) => parentPort.postMessage(message));
}
