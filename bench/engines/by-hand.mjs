// The floor: plain loops. When durable, they append each result to a file and sync it, once for
// all the results that are ready together. Nothing could be resumed from that file.
import { fsyncSync, openSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { mapLimited } from "./map-limited.mjs";

function appendToFile(path) {
  const file = openSync(path, "a");
  return (text) => {
    writeSync(file, text);
    fsyncSync(file);
  };
}

/** One bare table, with the settings of Docket's journal. */
function appendToSqlite(path) {
  const Database = createRequire(new URL("../../", import.meta.url))("libsql");
  const database = new Database(path);
  database.exec(`
    PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 200;
    CREATE TABLE log (lines TEXT)`);
  const insert = database.prepare("INSERT INTO log VALUES (?)");
  return (text) => insert.run([text]);
}

function openLog({ directory, sqlite }) {
  if (!directory) return (value) => value;
  const append = (sqlite ? appendToSqlite : appendToFile)(join(directory, "log"));
  let lines = "";
  let flushed;
  return async (value) => {
    lines += `${JSON.stringify(value)}\n`;
    flushed ??= setImmediate().then(() => {
      append(lines);
      lines = "";
      flushed = undefined;
    });
    await flushed;
    return value;
  };
}

export function chain({ steps, call, ...store }) {
  const keep = openLog(store);
  return async (input) => {
    let { n, documents } = await keep(input);
    for (let step = 0; step < steps; step++) n = await keep(await call(n));
    return { n, documents: documents.length };
  };
}

export function fanOut({ concurrency, call, ...store }) {
  const keep = openLog(store);
  return async (input) => {
    const { items } = await keep(input);
    return mapLimited(items, concurrency, async (item) => keep(await call(item)));
  };
}

export async function vendorReview(store) {
  const { review, STEPS } = await import("../vendor-review/steps.mjs");
  if (!store.directory) return (input) => review(STEPS, input);
  const keep = openLog(store);
  const steps = Object.fromEntries(
    Object.entries(STEPS).map(([name, step]) => [name, async (state) => keep(await step(state))]),
  );
  return async (input) => review(steps, await keep(input));
}

export function questions({ call, ...store }) {
  const keep = openLog(store);
  return async (_index, n) => keep(await call(await keep(n)));
}
