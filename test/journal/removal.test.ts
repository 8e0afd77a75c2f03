import { existsSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { deleteRuns, selectRuns } from "../../src/runs/prune.js";
import { folder } from "../support/cli.js";
import { bytesIn, code, end, event, filesIn, header, open, textIn, write } from "./stored.js";

const ownersIn = (store) => new Set(textIn(store.directory).match(/(?<=text-of-)\d+(?=\.)/g));

test("nothing of a deleted run is left in any file, however its rows were moved about", async () => {
  const store = open();
  // With this seed, SQLite's `secure_delete` alone leaves text behind.
  let seed = 6;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const textOf = (id) => `text-of-${id}.`.repeat(1 + random(random(8) === 0 ? 400 : 30));
  const left = Array.from({ length: 24 }, (_, id) => String(id));
  const writers = left.map((id) => store.create(header(id, { input: { text: textOf(id) } })));
  for (let round = 0; round < 12; round++) {
    for (const [id, writer] of writers.entries()) writer.append(event(textOf(id)));
    await Promise.all(writers.map((writer) => writer.flush()));
  }
  for (const [id, writer] of writers.entries()) {
    await end(writer, { status: "waiting", questions: [{ address: "q", question: textOf(id) }] });
  }
  while (left.length > 0) {
    store.remove([0, 1, 2].flatMap(() => left.splice(random(left.length), 1)));
    expect(ownersIn(store)).toEqual(new Set(left));
    for (const id of left) expect(store.read(id).events).toHaveLength(13);
  }
  const check = new Database(join(store.directory, "journal.db")).prepare("PRAGMA integrity_check");
  expect(check.all()).toEqual([{ integrity_check: "ok" }]);
});

test("a large run goes in many steps, between which others write, and a later prune finishes", async () => {
  const store = open();
  const values = Array.from({ length: 60 }, (_, at) => `text-of-1.${at}`.padEnd(200_000));
  await write(store, "large", { values });
  expect([...store.unlist(["large"])]).toHaveLength(1);
  expect(store.list()).toEqual([]);
  const steps = store.purge();
  const other = open(store.directory);
  for (const runId of ["a", "b"]) {
    steps.next();
    await write(other, runId, { values: ["text-of-2."] });
  }
  expect(bytesIn(store.directory)).toBeGreaterThan(5_000_000);
  await deleteRuns(other, []);
  expect(ownersIn(store)).toEqual(new Set(["2"]));
  expect(bytesIn(store.directory)).toBeLessThan(1_000_000);
});

test("if one run is running none is deleted, and one that is resumed meanwhile is spared", async () => {
  const store = open();
  const runIds = Array.from({ length: 70 }, (_, id) => String(id));
  for (const runId of runIds) store.create(header(runId)).close();
  const live = store.claim("69");
  expect(() => store.remove(runIds)).toThrow(code("run_claimed"));
  live.close();
  expect(store.count()).toBe(70);
  const steps = store.unlist(runIds);
  steps.next();
  store.claim("69").close();
  [...steps];
  expect(store.list()).toMatchObject([{ runId: "69" }]);
});

test("a run that is deleted under its reader is not taken for a short or damaged one", async () => {
  const store = open();
  await write(store, "a");
  const reader = store.reader("a");
  store.remove("a");
  expect(() => reader.header()).toThrow(code("unknown_run"));
  expect(() => [...reader.events()]).toThrow(code("unknown_run"));
});

test("a plain prune keeps evaluations, unfinished runs and what those reuse", async () => {
  const store = open();
  await write(store, "done");
  await write(store, "evaluation", { settings: { evaluation: { node: "triage" } } });
  await write(store, "reused");
  await write(store, "failed", { reuse: "reused", ending: { status: "failed" } });
  expect(await selectRuns(store, {})).toEqual(["done"]);
  expect(await selectRuns(store, { all: true, keep: 1 })).toEqual(["evaluation", "done"]);
  expect(await selectRuns(store, { all: true })).toHaveLength(4);
  expect(await selectRuns(store, { all: true, olderThanMs: 3_600_000 })).toEqual([]);
  const workspace = join(store.directory, "workspaces/done");
  mkdirSync(workspace, { recursive: true });
  expect(await deleteRuns(store, ["done"])).toEqual(["done"]);
  expect(existsSync(workspace)).toBe(false);
});

test("a plain prune keeps the runs of a workflow's evaluation, and people's labels", async () => {
  const store = open();
  await write(store, "done");
  await write(store, "trial", { tags: ["nightly", "eval"] });
  await write(store, "labelled");
  const correction = { address: "triage", question: "urgent", label: true, time: 1 };
  await store.putCorrections("labelled", [correction]);
  expect(await selectRuns(store, {})).toEqual(["done"]);
  expect(await selectRuns(store, { all: true })).toHaveLength(3);
});

test.skipIf(process.platform === "win32")("only its owner can read a journal", async () => {
  const store = open(join(folder(), "new"));
  const writer = store.create(header("a"));
  await writer.putFile(Buffer.from("A scan."));
  const paths = [store.directory, ...filesIn(store.directory)];
  const shared = paths.filter((path) => statSync(path).mode & 0o077);
  writer.close();
  expect(shared).toEqual([join(store.directory, ".gitignore")]);
});

test("the next prune deletes the workspaces that a killed one left, unless a new run has the id", async () => {
  const store = open();
  const runIds = ["text-of-1.", "again"];
  const workspaces = runIds.map((runId) => join(store.directory, "workspaces", runId));
  for (const runId of runIds) await write(store, runId);
  for (const workspace of workspaces) mkdirSync(workspace, { recursive: true });
  Array.from(store.unlist(runIds));
  await write(store, "again");
  await deleteRuns(store, []);
  expect(workspaces.map(existsSync)).toEqual([false, true]);
  expect(ownersIn(store)).toEqual(new Set());
});
