// The floor: plain loops. When durable, they append each result to a file and sync it, once for
// all the results that are ready together. Nothing could be resumed from that file.
import { fsyncSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { mapLimited } from "./map-limited.mjs";

/** About what the events of one step take in Docket's journal. */
const STEP_BYTES = 750;

function appendTo(directory) {
  const file = openSync(join(directory, "log"), "a");
  return (lines) => {
    writeSync(file, lines);
    fsyncSync(file);
  };
}

/** With the settings and the key of Docket's journal. */
async function insertInto(directory) {
  const { default: Database } = await import("../../node_modules/libsql/index.js");
  const database = new Database(join(directory, "log.db"));
  database.exec(`
    PRAGMA page_size = 2048; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 200;
    CREATE TABLE log (run INTEGER, number INTEGER, body TEXT, PRIMARY KEY (run, number))`);
  const insert = database.prepare("INSERT INTO log VALUES (1, ?, ?)");
  let number = 0;
  return (lines) => insert.run([number++, lines.padEnd(STEP_BYTES)]);
}

async function openLog({ directory, sqlite }) {
  if (!directory) return (value) => value;
  const store = sqlite ? await insertInto(directory) : appendTo(directory);
  let lines = "";
  let flushed;
  return async (value) => {
    lines += `${JSON.stringify(value)}\n`;
    flushed ??= setImmediate().then(() => {
      store(lines);
      lines = "";
      flushed = undefined;
    });
    await flushed;
    return value;
  };
}

export async function chain({ steps, call, ...workload }) {
  const keep = await openLog(workload);
  return async (input) => {
    let { n, documents } = await keep(input);
    for (let step = 0; step < steps; step++) n = await keep(await call(n));
    return { n, documents: documents.length };
  };
}

export async function fanOut({ concurrency, call, ...workload }) {
  const keep = await openLog(workload);
  return async (input) => {
    const { items } = await keep(input);
    return mapLimited(items, concurrency, async (item) => keep(await call(item)));
  };
}

export async function vendorReview(workload) {
  const { review, STEPS } = await import("../vendor-review/steps.mjs");
  if (!workload.directory) return (input) => review(STEPS, input);
  const keep = await openLog(workload);
  const steps = Object.fromEntries(
    Object.entries(STEPS).map(([name, step]) => [name, async (state) => keep(await step(state))]),
  );
  return async (input) => review(steps, await keep(input));
}

export async function questions({ call, ...workload }) {
  const keep = await openLog(workload);
  return () => async (_index, n) => keep(await call(await keep(n)));
}
