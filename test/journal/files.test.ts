import { createHash, randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { afterEach, describe, expect, test, vi } from "vitest";
import { deleteRuns } from "../../src/runs/prune.js";
import { bytesIn, code, end, filesIn, header, KEY, open, write } from "./stored.js";

const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
const scan = Buffer.from("A scanned page.");

afterEach(() => vi.useRealTimers());

describe.each([
  ["plain", undefined],
  ["encrypted", KEY],
])("files of a store that is %s", (_, key) => {
  test("one that runs share is stored once, and goes with the last of them", async () => {
    const store = open(undefined, { key });
    const bytes = randomBytes(3_000_000);
    for (const runId of ["a", "b", "c"]) {
      await write(store, runId, { files: [await store.putFile(bytes)] });
    }
    const hash = sha256(bytes);
    expect(store.fileHolders(hash)).toEqual(["a", "b", "c"]);
    expect(bytesIn(store.directory)).toBeLessThan(5_000_000);
    store.remove(["a", "c"]);
    expect(bytes.equals(await store.readFile(hash))).toBe(true);
    store.remove("b");
    await expect(store.readFile(hash)).rejects.toEqual(code("unknown_file"));
    expect(bytesIn(store.directory)).toBeLessThan(1_000_000);
  });

  test("a run reads only what it was handed or has put, also after a resume", async () => {
    const store = open(undefined, { key });
    const first = store.create(header("a"));
    const hash = await first.putFile(scan);
    const other = store.create(header("b"));
    await expect(other.readFile(hash)).rejects.toEqual(code("unknown_file"));
    expect(() => other.holdFiles([hash, sha256("none")])).toThrow(code("unknown_file"));
    expect(store.fileHolders(hash)).toEqual(["a"]);
    other.holdFiles([hash]);
    expect(await other.readFile(hash)).toEqual(scan);
    await Promise.all([end(first), end(other)]);
    const resumed = store.claim("a");
    expect(await resumed.readFile(hash)).toEqual(scan);
    resumed.close();
  });

  test("an altered file is found", async () => {
    const store = open(undefined, { key });
    const hash = await store.putFile(scan);
    const [path] = filesIn(`${store.directory}/journal.db-files`);
    writeFileSync(path, readFileSync(path).fill(0, 13, 15));
    await expect(store.readFile(hash)).rejects.toEqual(code("store_corrupt"));
  });
});

test("a run that names a file which the store lacks is not created", async () => {
  const store = open();
  for (const hash of [sha256("none"), "../journal.db"]) {
    expect(() => store.create(header("a", { files: [hash] }))).toThrow(code("unknown_file"));
    await expect(store.readFile(hash)).rejects.toEqual(code("unknown_file"));
  }
  expect(store.list()).toEqual([]);
});

test("a file that waits for its run outlasts prunes for a day", async () => {
  const store = open();
  await write(store, "a", { files: [await store.putFile(scan)] });
  const hash = await store.putFile(scan);
  await deleteRuns(store, ["a"]);
  expect(await store.readFile(hash)).toEqual(scan);
  vi.setSystemTime(Date.now() + 25 * 3_600_000);
  await deleteRuns(store, []);
  await expect(store.readFile(hash)).rejects.toEqual(code("unknown_file"));
});

test("a file over the limit is refused", async () => {
  const tooLarge = new Uint8Array(250 * 1024 * 1024 + 1);
  await expect(open().putFile(tooLarge)).rejects.toThrow("the limit is 250 MB");
});
