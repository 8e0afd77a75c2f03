// Each journal in fixtures/ is as a release wrote it. Never regenerate one.
import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { openStore, resume } from "../../src/index.js";
import { deleteRuns } from "../../src/runs/prune.js";
import { code, copyOf, format1With, header, KEY, open, textIn, write } from "./stored.js";

const openCopy = (name) => open(copyOf(name));

test("a journal of format 1 is listed, and its runs resume without a call", async () => {
  const store = openCopy("format-1");
  expect(store.list()).toMatchObject([
    { runId: "waiting", status: "waiting", questions: [{ address: "approve" }] },
    { runId: "done", status: "complete" },
  ]);
  const refuse = () => Promise.reject(new Error("No call is expected."));
  const host = { agent: refuse, judge: refuse, tools: { look: { run: refuse } } };
  const result = await resume("waiting", { store, host, answers: { approve: true } });
  expect(result).toEqual({ ...(await resume("done", { store })), runId: "waiting" });
  expect(result).toMatchObject({
    output: { notes: ["note 0", "note 1"], tone: { polite: true }, approve: true },
    usage: { agentTurns: 4, judgeRequests: 1, toolCalls: 2, inputTokens: 50 },
  });
});

test("a run of format 1 keeps the built-ins that its code and scripts had", async () => {
  // Its code gave `toLocaleString` a locale, and its agent's script tried `new URL`.
  const store = openCopy("format-1-code");
  const refuse = () => Promise.reject(new Error("No call is expected."));
  const result = await resume("waiting", { store, host: { agent: refuse }, answers: { q: true } });
  expect(result.error ?? result.output).toEqual({
    price: "1234.5",
    a: expect.stringContaining("URL is not defined"),
    q: true,
  });
});

/** A connection as a process of the release that wrote format 1 has. */
const connectTo = (store) => new Database(join(store.directory, "journal.db"));
const formatOf = (store) => connectTo(store).prepare("PRAGMA user_version").get().user_version;

const contentOf = (store) => ({
  runs: store.page({ until: Date.now(), since: 2 }),
  questions: store.questions(),
  records: ["waiting", "done"].map((runId) => store.read(runId)),
});

test("format 1 is read as it is, and reads the same once a write has upgraded it", async () => {
  const store = openCopy("format-1");
  const before = contentOf(store);
  expect(before.questions.questions).toMatchObject([{ runId: "waiting", address: "approve" }]);
  expect(store.page({ status: "complete" }).runs).toMatchObject([{ runId: "done" }]);
  expect(() => openStore(store.directory, { key: KEY })).toThrow(code("store_not_encrypted"));
  expect(formatOf(store)).toBe(1);

  await write(open(store.directory), "new", { tags: ["a"] });
  expect(formatOf(store)).toBe(2);
  expect(contentOf(store)).toEqual(before);
  expect(store.page({ tags: ["a"] }).runs).toMatchObject([{ runId: "new" }]);
  expect(statSync(join(store.directory, "journal.db")).mode & 0o077).toBe(0);
  store.remove(["done", "waiting"]);
  expect(readFileSync(join(store.directory, "journal.db"), "latin1")).not.toContain("note 0");
});

test("the upgrade keeps text that looks like a reference, and outlasts a damaged ending", async () => {
  const store = openCopy("format-1");
  const texts = ["\x7f=x", '"\x7f', "\\", "\x7f\x7f", "\0\ud800"];
  const questions = [{ address: "q", state: { "\x7f+key": texts } }];
  const update = connectTo(store).prepare("UPDATE runs SET ending = ? WHERE id = ?");
  update.run(JSON.stringify({ status: "waiting", questions }), "waiting");
  update.run("{broken", "done");
  await write(store, "new");
  expect(store.summary("waiting").questions).toEqual(questions);
  expect(store.questions().questions).toMatchObject(questions);
  expect(store.summary("done").status).toBe("interrupted");
});

test("the upgrade waits for an older release's live run, and then shuts that release out", async () => {
  const store = openCopy("format-1");
  const older = connectTo(store);
  const start = older.prepare(
    "INSERT INTO runs (id, workflow, started, claim) VALUES (?, '', 1, '')",
  );
  const claim = `4242-${randomUUID()}`;
  mkdirSync(join(store.directory, "claims"));
  const lock = new Database(join(store.directory, "claims", claim));
  lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  older.prepare("UPDATE runs SET claim = ?, ending = NULL WHERE id = 'waiting'").run([claim]);

  expect(store.summary("waiting").status).toBe("running");
  expect(() => store.create(header("new"))).toThrow(/older Docket \(process 4242\).*"waiting"/);
  expect(() => store.remove("done")).toThrow(code("store_busy"));
  expect(formatOf(store)).toBe(1);
  lock.exec("ROLLBACK");
  await write(store, "new");
  expect(() => start.run(["late"])).toThrow(/claim/);
});

test.each([
  ["goes on", (_, steps) => [...steps]],
  ["is cut off, and another finishes", (other) => deleteRuns(other, [])],
  [
    "goes on after another process's upgrade",
    async (other, steps) => [await write(other, "new"), ...steps],
  ],
])("runs are deleted in format 1 if, after any step, the purge %s", async (name, finish) => {
  for (let count = 0, isLast = false; !isLast; count++) {
    const store = open(format1With(3));
    const kept = store.read("waiting");
    [...store.unlist(["done", "101", "103"])];
    const steps = store.purge();
    for (let step = 0; step < count; step++) isLast = steps.next().done;
    await finish(open(store.directory), steps);
    steps.return();
    expect(formatOf(store)).toBe(name.includes("upgrade") ? 2 : 1);
    expect(new Set(textIn(store.directory).match(/text-of-\d+/g))).toEqual(
      new Set(["text-of-102"]),
    );
    expect(store.read("waiting")).toEqual(kept);
  }
});

test("a run that starts after a prune of format 1 was cut off is not taken for a deleted one", async () => {
  const store = open(format1With(2));
  [...store.unlist(["102"])];
  // Its rows are gone, and its key is still on the list of removed runs.
  const steps = store.purge();
  while (store.unlisted().length > 0) steps.next();
  steps.return();
  await write(store, "new");
  const written = store.read("new");
  await deleteRuns(store, []);
  expect(store.read("new")).toEqual(written);
});

test("a piece stays that the older release begins to use while runs are being deleted", () => {
  const store = open(format1With(100));
  [...store.unlist(Array.from({ length: 100 }, (_, at) => String(101 + at)))];
  const steps = store.purge();
  const older = connectTo(store);
  const pieces = () => older.prepare("SELECT hash FROM pieces WHERE body LIKE 'text-of-%'").all();
  while (pieces().length === 100) steps.next();
  older.exec("INSERT INTO uses SELECT key, '101' FROM runs WHERE id = 'waiting'");
  [...steps];
  expect(pieces()).toEqual([{ hash: "101" }]);
});
