// What Docket's design costs with no engine at all, in microseconds: `node bench/floors.mjs`.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isMainThread, parentPort, Worker } from "node:worker_threads";
import Database from "libsql";

const ROUNDS = 9;
const TIMES = 1_000;

async function time(label, work) {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    for (let count = 0; count < TIMES; count++) await work();
    rounds.push(((performance.now() - start) * 1000) / TIMES);
  }
  const median = rounds.sort((a, b) => a - b)[(ROUNDS - 1) / 2];
  console.log(`${label}: ${median.toFixed(0)} µs`);
}

/** One step's events, in a table and with settings like the journal's. */
async function commits() {
  const directory = mkdtempSync(join(import.meta.dirname, ".scratch-"));
  const database = new Database(join(directory, "floor.db"));
  database.exec(`
    PRAGMA page_size = 2048; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 200;
    CREATE TABLE batches (run INTEGER, number INTEGER, body TEXT, PRIMARY KEY (run, number))`);
  const insert = database.prepare("INSERT INTO batches VALUES (1, ?, ?)");
  const body = "x".repeat(750);
  let number = 0;
  await time("A synced commit of one row", () => insert.run([number++, body]));
  database.close();
  rmSync(directory, { recursive: true });
}

async function trips() {
  const worker = new Worker(import.meta.filename);
  await time("A trip to a thread and back", () => {
    worker.postMessage("{}");
    return once(worker, "message");
  });
  await worker.terminate();
}

if (isMainThread) {
  await commits();
  await trips();
} else {
  parentPort.on("message", (message) => parentPort.postMessage(message));
}
