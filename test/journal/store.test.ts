import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import Database from "libsql";
import { afterEach, beforeEach, expect, test } from "vitest";
import { Decoder, Encoder } from "../../src/journal/pieces.js";
import { Journal, openStore } from "../../src/journal/store.js";

let directory;
let store;
beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), "docket-store #?"));
  store = openStore(directory);
});
afterEach(() => {
  store.close();
  rmSync(directory, { recursive: true });
});

const header = (runId, input = {}) => ({
  runId,
  startedAt: 1,
  definition: { name: "flow", schemas: {}, agents: {}, steps: [] },
  input,
  models: {},
});
const event = (value) => ({ type: "tool.handled", address: "a", time: 2, value });
const code = (name) => expect.objectContaining({ code: name });

async function write(runId, values = []) {
  const writer = store.create(header(runId));
  for (const value of values) writer.append(event(value));
  await writer.flush();
  writer.close();
}

function closedSize() {
  store.close();
  store = openStore(directory);
  return statSync(join(directory, "journal.db")).size;
}

test("any JSON survives encoding, with its keys in order", () => {
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("__proto__", "1", "\x7f", "\x7f=x", "\x7f+x", "\x7f\x7f", "\ud800", "\0"),
    fc.constantFrom("\x7f=", "y").map((start) => start.padEnd(1100, "x")),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.oneof(text, fc.integer(), fc.constantFrom(null, true)),
      fc.array(tie("value"), { maxLength: 80, size: "max" }),
      fc
        .array(fc.tuple(text, tie("value")), { maxLength: 30, size: "max" })
        .map(Object.fromEntries),
    ),
  }));
  fc.assert(
    fc.property(value, (original) => {
      const pieces = new Map();
      const encoded = new Encoder((hash, body) => pieces.set(hash, body)).encode(original);
      const decoded = new Decoder((hash) => pieces.get(hash)).decode(encoded);
      expect(JSON.stringify(decoded)).toBe(JSON.stringify(original));
    }),
    { seed: 5, numRuns: 100 },
  );
});

test("a long list that grows is kept whole at each length, and stores little anew", () => {
  const pieces = new Map();
  const encoder = new Encoder((hash, body) => pieces.set(hash, body));
  const decoder = new Decoder((hash) => pieces.get(hash));
  const items = Array.from({ length: 1400 }, (_, id) => ({ id, text: `\x7f${id}`.padEnd(200) }));
  for (let length = 1000; length <= items.length; length++) {
    const list = items.slice(0, length);
    expect(JSON.stringify(decoder.decode(encoder.encode(list)))).toBe(JSON.stringify(list));
  }
  expect([...pieces.values()].join("").length).toBeLessThan(5 * JSON.stringify(items).length);
});

test("a reader gets only the events after its cursor", async () => {
  const writer = store.create(header("a"));
  writer.append(event(1));
  await writer.flush();
  const first = store.eventsAfter("a", 0);
  writer.append(event(2));
  await writer.flush();
  writer.close();
  expect(first.events).toEqual([event(1)]);
  expect(store.eventsAfter("a", first.cursor).events).toEqual([event(2)]);
  expect(store.read("a")).toEqual({ ...header("a"), events: [event(1), event(2)] });
});

test("runs share a large value, which goes with the last of them", async () => {
  const large = "x".repeat(1_000_000);
  await write("a", [large, { large }]);
  await write("b", [[large]]);
  expect(closedSize()).toBeLessThan(1_100_000);
  store.remove("a");
  expect(store.read("b").events).toEqual([event([large])]);
  store.remove("b");
  expect(closedSize()).toBeLessThan(100_000);
});

test("a run is named by its id, a unique prefix or last", async () => {
  for (const id of ["ab", "abc", "abd%", "返金 '1'"]) await write(id);
  expect(["ab", "abd", "返", "last"].map((name) => store.find(name))).toEqual([
    "ab",
    "abd%",
    "返金 '1'",
    "返金 '1'",
  ]);
  expect(() => store.find("a")).toThrow(code("ambiguous_run"));
  for (const name of ["%", "AB", ""]) expect(() => store.find(name)).toThrow(code("unknown_run"));
  expect(() => store.create(header("ab"))).toThrow(code("run_exists"));
});

test("a claimed run is running, and cannot be claimed or removed until it is released", () => {
  const writer = store.create(header("a"));
  const other = openStore(directory);
  expect(other.list()).toMatchObject([{ runId: "a", workflow: "flow", status: "running" }]);
  expect(() => other.claim("a")).toThrow(code("run_claimed"));
  expect(() => store.claim("a")).toThrow(code("run_claimed"));
  expect(() => store.remove("a")).toThrow(code("run_claimed"));
  writer.close();
  expect(other.summary("a").status).toBe("interrupted");
  other.claim("a").close();
  other.close();
});

test("looking at a store that does not exist creates nothing", () => {
  expect(new Journal(join(directory, "none")).list()).toEqual([]);
  expect(existsSync(join(directory, "none"))).toBe(false);
});

test("a newer format is refused", () => {
  new Database(join(directory, "journal.db")).exec("PRAGMA user_version = 3");
  expect(() => openStore(directory)).toThrow(/format version 3.*Upgrade Docket/);
});

test("a file that is no journal, or a file in the folder's place, is refused", () => {
  const other = mkdtempSync(join(directory, "other"));
  writeFileSync(join(other, "journal.db"), "not a database, ".repeat(100));
  expect(() => openStore(other)).toThrow(code("store_corrupt"));
  expect(() => openStore(join(other, "journal.db"))).toThrow(/a file is in its folder's place/);
});

test.each([
  ["an event", "needle"],
  ["a large value", "needle".padEnd(2000)],
])("a changed byte in %s is found", async (_, value) => {
  await write("a", [value]);
  store.close();
  const bytes = readFileSync(join(directory, "journal.db"));
  bytes[bytes.indexOf("needle")] = 0xff;
  const copy = mkdtempSync(join(directory, "copy"));
  writeFileSync(join(copy, "journal.db"), bytes);
  store = openStore(copy);
  expect(() => store.read(store.list()[0].runId)).toThrow(code("store_corrupt"));
});
