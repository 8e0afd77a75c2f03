// Stores and runs for the journal's own tests, written without running a workflow.
import { cpSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, onTestFinished } from "vitest";
import { openStore } from "../../src/journal/store.js";
import { noUsage } from "../../src/protocol/usage.js";
import { folder } from "../support/cli.js";

export const KEY = Buffer.alloc(32, 7).toString("base64");

export const code = (name) => expect.objectContaining({ code: name });

export function open(directory = folder(), options = {}) {
  const store = openStore(directory, options);
  onTestFinished(() => store.close());
  return store;
}

export const header = (runId, { workflow = "flow", ...fields } = {}) => ({
  runId,
  startedAt: 1,
  definition: { name: workflow, schemas: {}, agents: {}, steps: [] },
  input: {},
  models: {},
  ...fields,
});

export const event = (value) => ({ type: "tool.handled", address: "a", time: 2, value });

export async function end(writer, ending = {}) {
  const usage = noUsage();
  writer.append({ type: "run.end", address: "", time: 3, status: "complete", usage, ...ending });
  await writer.flush();
  writer.close();
}

export function write(store, runId, { values = [], ending = {}, ...fields } = {}) {
  const writer = store.create(header(runId, fields));
  for (const value of values) writer.append(event(value));
  return end(writer, ending);
}

export const filesIn = (directory) =>
  readdirSync(directory, { recursive: true })
    .map((name) => join(directory, name))
    .filter((path) => statSync(path).isFile());

export const bytesIn = (directory) =>
  filesIn(directory).reduce((total, path) => total + statSync(path).size, 0);

/** The names and bytes of all files. */
export const textIn = (directory) =>
  filesIn(directory)
    .map((path) => path + readFileSync(path, "latin1"))
    .join();

export function copyOf(fixture) {
  const directory = folder();
  cpSync(new URL(`fixtures/${fixture}`, import.meta.url), directory, { recursive: true });
  return directory;
}

/** The fixture of format 1, with copies of its run "done" that each have a state and a piece of their own. */
export function format1With(copies) {
  const directory = copyOf("format-1");
  const database = new Database(join(directory, "journal.db"));
  database.exec(`
    CREATE TEMP TABLE copies AS
      WITH RECURSIVE numbers (n) AS (SELECT 101 UNION SELECT n + 1 FROM numbers LIMIT ${copies})
      SELECT n, printf('text-of-%d.%1000s', n, '') AS text, runs.* FROM numbers, runs WHERE id = 'done';
    INSERT INTO runs SELECT n, n, workflow, file, started, claim, ending, json_quote(text) FROM copies;
    INSERT INTO batches SELECT n, number, time, usage, checksum, body
      FROM copies JOIN batches ON run = key AND number = 0;
    INSERT INTO uses SELECT n, hash FROM copies JOIN uses ON run = key UNION SELECT n, n FROM copies;
    INSERT INTO pieces SELECT n, text FROM copies;
    PRAGMA wal_checkpoint(TRUNCATE)`);
  database.close();
  return directory;
}
