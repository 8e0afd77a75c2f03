import { statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, onTestFinished, test, vi } from "vitest";
import { folder } from "../support/cli.js";
import { code, end, event, header, open, textIn, write } from "./stored.js";

const sizeOf = (store, name) => statSync(join(store.directory, name)).size;

/** Stands for another process, which holds a lock until the returned function is called. */
function hold(store, name, sql) {
  const other = new Database(join(store.directory, name));
  other.exec(sql);
  return () => other.exec("ROLLBACK");
}

async function commit(writer, count, value = "x".repeat(500)) {
  for (let done = 0; done < count; done++) {
    writer.append(event(value + done));
    await writer.flush();
  }
}

test.each([
  ["small", 400, "x".repeat(500)],
  ["large", 20, "x".repeat(100_000)],
])("the log stays within the reserve through many %s commits", async (_, count, value) => {
  const store = open();
  const writer = store.create(header("a"));
  await commit(writer, count, value);
  expect(sizeOf(store, "journal.db-wal")).toBeLessThan(sizeOf(store, "journal.db-reserve"));
  await end(writer);
});

test("stores that each write a little, and are never closed, keep the log short too", async () => {
  const first = open();
  for (let index = 0; index < 50; index++) await write(open(first.directory), `run-${index}`);
  expect(sizeOf(first, "journal.db-wal")).toBeLessThan(sizeOf(first, "journal.db-reserve"));
});

test("a log that others have kept from restarting is emptied", async () => {
  const store = open();
  const writer = store.create(header("a"));
  const release = hold(store, "journal.db", "BEGIN; SELECT count(*) FROM runs");
  await commit(writer, 5, "x".repeat(1_000_000));
  expect(sizeOf(store, "journal.db-wal")).toBeGreaterThan(5_000_000);
  release();
  await commit(writer, 1, "y".repeat(200_000));
  expect(sizeOf(store, "journal.db-wal")).toBe(0);
  await end(writer);
  expect(store.read("a").events).toHaveLength(7);
});

test("removing a run empties the log of a journal that is a link", async () => {
  const real = open();
  await write(real, "a", { values: ["SECRET"] });
  const directory = folder();
  symlinkSync(join(real.directory, "journal.db"), join(directory, "journal.db"));
  open(directory).remove("a");
  expect(textIn(real.directory)).not.toContain("SECRET");
});

test("while another process may checkpoint, commits go on and none is copied", async () => {
  const store = open();
  const writer = store.create(header("a"));
  const release = hold(store, "journal.db-lock", "BEGIN EXCLUSIVE");
  const before = sizeOf(store, "journal.db");
  await commit(writer, 10, "x".repeat(100_000));
  expect(sizeOf(store, "journal.db")).toBe(before);
  release();
  await commit(writer, 1);
  expect(sizeOf(store, "journal.db")).toBeGreaterThan(1_000_000);
  await end(writer);
  expect(store.read("a").events).toHaveLength(12);
});

test("emptying a log that is all copied already still gives the checkpoint work to do", async () => {
  const store = open();
  await write(store, "a");
  const other = new Database(join(store.directory, "journal.db"));
  const version = () => other.prepare("PRAGMA data_version").all()[0].data_version;
  other.exec("PRAGMA wal_checkpoint(PASSIVE)");
  const before = version();
  let hasCommitted;
  const { prepare } = Database.prototype;
  const spy = vi.spyOn(Database.prototype, "prepare").mockImplementation(function (sql) {
    if (sql.includes("wal_checkpoint")) hasCommitted = version() !== before;
    return prepare.call(this, sql);
  });
  onTestFinished(() => spy.mockRestore());
  store.close();
  expect(hasCommitted).toBe(true);
  expect(sizeOf(store, "journal.db-wal")).toBe(0);
});

test("a commit that gave up waiting for another program leaves the store usable", async () => {
  // Instead of 30 seconds.
  const { exec } = Database.prototype;
  const spy = vi.spyOn(Database.prototype, "exec").mockImplementation(function (sql) {
    return exec.call(this, `PRAGMA busy_timeout = 1; ${sql}`);
  });
  onTestFinished(() => spy.mockRestore());
  const store = open();
  const writer = store.create(header("a"));
  await commit(writer, 1);
  const release = hold(store, "journal.db", "BEGIN IMMEDIATE");
  await expect(commit(writer, 1)).rejects.toEqual(code("store_busy"));
  writer.close();
  expect(store.list()).toHaveLength(1);
  release();

  await write(open(store.directory), "b");
  expect(store.list()).toHaveLength(2);
  await end(store.claim("a"));
  expect(store.read("a").events).toHaveLength(2);
});
