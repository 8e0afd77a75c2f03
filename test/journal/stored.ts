// Stores and runs for the journal's own tests, written without running a workflow.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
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
