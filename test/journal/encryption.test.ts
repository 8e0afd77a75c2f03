import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { openStore, parse, resume, run } from "../../src/index.js";
import { hashOf } from "../../src/journal/pieces.js";
import { askNode, toolNode } from "../runtime/journaled.js";
import { agentNode, document } from "../support/workflows.js";
import { code, KEY, open, textIn, write } from "./stored.js";

afterEach(() => vi.unstubAllEnvs());

const large = "SECRET-large".padEnd(3000, ".");
const file = Buffer.from("SECRET-file");
const host = {
  agent: async () => ({ value: "SECRET-reply" }),
  tools: { pay: { run: () => Promise.reject(new Error("SECRET-error")) } },
};

/** Everything that was ever on disk: while a run waits, and after it has failed. */
async function traces(store) {
  const steps = [
    agentNode("a", { instructions: "SECRET-instructions", state: ["small", "large"] }),
    askNode("SECRET-label", { question: "SECRET-question", out: { type: "string" } }),
    toolNode("t"),
  ];
  const workflow = await parse(document(steps));
  await run(workflow, { small: "SECRET-input", large }, { host, store, runId: "r" });
  await write(store, "other", { file: "/SECRET-path", files: [await store.putFile(file)] });
  const waiting = textIn(store.directory);
  const answers = { "SECRET-label": "SECRET-answer" };
  const { state } = await resume("r", { host, store, answers });
  expect(state).toMatchObject({ large, a: "SECRET-reply", ...answers });
  expect(store.list()).toMatchObject([
    { file: "/SECRET-path" },
    { error: { message: expect.stringContaining("SECRET-error") } },
  ]);
  return waiting + textIn(store.directory);
}

test("with a key, no file holds any content, or a hash that would confirm a guess", async () => {
  const kinds = "large file reply error instructions label question input path answer".split(" ");
  const secrets = [
    ...kinds.map((kind) => `SECRET-${kind}`),
    hashOf(JSON.stringify(large)),
    createHash("sha256").update(file).digest("hex"),
  ];
  const [plain, encrypted] = [await traces(open()), await traces(open(undefined, { key: KEY }))];
  expect(secrets.filter((secret) => !plain.includes(secret))).toEqual([]);
  expect([...secrets, "SECRET", KEY].filter((secret) => encrypted.includes(secret))).toEqual([]);
});

test.each([
  ["store_key_missing", KEY, undefined, /it is encrypted.*DOCKET_ENCRYPTION_KEY/],
  ["store_key_wrong", KEY, Buffer.alloc(32, 8), /another key/],
  ["store_not_encrypted", undefined, KEY, /created without one/],
  ["invalid_key", KEY, "a password", /32 bytes in base64/],
  ["invalid_key", KEY, "", /32 bytes in base64/],
])("%s is a clear error, and changes nothing", async (name, created, key, message) => {
  const store = open(undefined, { key: created });
  await write(store, "a");
  store.close();
  const bytes = () => readFileSync(join(store.directory, "journal.db"));
  const before = bytes();
  expect(() => openStore(store.directory, { key })).toThrow(code(name));
  expect(() => openStore(store.directory, { key })).toThrow(message);
  expect(bytes().equals(before)).toBe(true);
  const log = statSync(join(store.directory, "journal.db-wal"), { throwIfNoEntry: false });
  expect(log?.size ?? 0).toBe(0);
  expect(open(store.directory, { key: created }).list()).toMatchObject([{ runId: "a" }]);
});

test("the environment's key is the default, and the same key as bytes opens the store", async () => {
  vi.stubEnv("DOCKET_ENCRYPTION_KEY", `${KEY}\n`);
  const store = open();
  await write(store, "a", { input: { text: "SECRET" } });
  vi.unstubAllEnvs();
  expect(() => openStore(store.directory)).toThrow(code("store_key_missing"));
  const again = open(store.directory, { key: Buffer.from(KEY, "base64") });
  expect(again.read("a").input).toEqual({ text: "SECRET" });
});
