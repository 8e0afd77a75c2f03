// The journal among several processes, and under the limits of the operating system.
import { execFile, spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import Database from "libsql";
import { expect, test } from "vitest";
import { resume } from "../../src/index.js";
import { askNode } from "../runtime/journaled.js";
import { docket, folder, ROOT } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";
import { KEY, open, textIn, write } from "./stored.js";

const built = (path) => JSON.stringify(pathToFileURL(join(ROOT, "dist", path)));
const script = (source, ...args) => ["--input-type=module", "-e", source, ...args];
const node = (args) => promisify(execFile)(process.execPath, args, { cwd: ROOT });

// Runs the upgrade's statements one by one, written out to the log, and dies after the given one.
const KILLED_UPGRADE = `
import Database from "libsql";
import { openStore } from ${built("journal/store.js")};
const [directory, last] = process.argv.slice(1);
const { exec } = Database.prototype;
Database.prototype.exec = function (sql) {
  if (!sql.includes("old_runs")) return exec.call(this, sql);
  exec.call(this, "PRAGMA cache_size = 1");
  for (const statement of sql.split(";\\n")) {
    exec.call(this, statement);
    if (statement.includes(last)) process.kill(process.pid, "SIGKILL");
  }
};
openStore(directory).claim("waiting");`;

test.each(["RENAME", "user_version", "INSERT INTO runs", "DROP TABLE"])(
  "a kill in the upgrade, after %s, leaves format 1 whole",
  async (last) => {
    const directory = folder();
    cpSync(new URL("fixtures/format-1", import.meta.url), directory, { recursive: true });
    await expect(node(script(KILLED_UPGRADE, directory, last))).rejects.toMatchObject({
      signal: "SIGKILL",
    });
    const older = new Database(join(directory, "journal.db"));
    expect(older.prepare("PRAGMA user_version").get().user_version).toBe(1);
    expect(older.prepare("SELECT claim FROM runs").all()).toHaveLength(2);
    const store = open(directory);
    const refuse = () => Promise.reject(new Error("No call is expected."));
    const host = { agent: refuse, judge: refuse, tools: { look: { run: refuse } } };
    const result = await resume("waiting", { store, host, answers: { approve: true } });
    expect(result).toEqual({ ...(await resume("done", { store })), runId: "waiting" });
  },
);

// Each holds another run throughout, so its lock alone says nothing about the contested one.
const CONTENDER = `
import { appendFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { openStore } from ${built("journal/store.js")};
const [directory, own] = process.argv.slice(1);
const store = openStore(directory);
const kept = store.claim(own);
for (let won = 0; won < 40; await setTimeout(1)) {
  try {
    const writer = store.claim("contested");
    appendFileSync(directory + "/turns", "(");
    writer.append({ type: "tool.handled", value: own + won++ + ".".repeat(30_000) });
    await writer.flush();
    appendFileSync(directory + "/turns", ")");
    writer.close();
  } catch (error) {
    if (error.code !== "run_claimed") throw error;
  }
}
kept.close();
store.close();`;

test("processes never hold one run together, and lose no commit to each other's checkpoints", async () => {
  const store = open();
  for (const runId of ["contested", "a", "b", "c"]) await write(store, runId);
  await Promise.all(["a", "b", "c"].map((own) => node(script(CONTENDER, store.directory, own))));
  expect(readFileSync(join(store.directory, "turns"), "utf8")).toBe("()".repeat(120));
  expect(store.read("contested").events).toHaveLength(121);
});

const MANY_LIVE = `
import { openStore, parse, run } from ${built("index.js")};
const store = openStore(process.argv[1]);
const workflow = await parse(${JSON.stringify(document(agentNode("a")))});
const waiting = [];
const agent = () => new Promise((resolve) => {
  if (waiting.push(resolve) === 300) for (const reply of waiting) reply({ value: "" });
});
const runs = Array.from({ length: 300 }, () => run(workflow, {}, { store, host: { agent } }));
console.log([...new Set((await Promise.all(runs)).map(({ status }) => status))].join());`;

test("300 runs are live at once with 100 file handles", () => {
  const limited = ["-c", 'ulimit -n 100; exec "$@"', "sh", process.execPath];
  const ran = spawnSync("sh", [...limited, ...script(MANY_LIVE, folder())], { encoding: "utf8" });
  expect(ran).toMatchObject({ stdout: "complete\n", stderr: "" });
});

test("runs filters, pages and adds up, in a journal with the key from .env", async () => {
  const cwd = folder({
    "flow.json": document([agentNode("a"), askNode("q", { when: "ask", question: "SECRET?" })]),
    "host.mjs": `export default { agent: async () => ({ value: "", usage: { costUsd: 0.25 } }) };`,
    ".env": `DOCKET_ENCRYPTION_KEY=${KEY}`,
  });
  const command = (line, env = {}) => docket(line.split(" "), { cwd, env });
  for (const flags of ["a --set ask=false --tag eu", "b --set ask=true --tag eu --tag vip"]) {
    await command(`run flow.json --host host.mjs --run-id ${flags}`);
  }
  expect(textIn(join(cwd, ".docket"))).not.toContain("SECRET");
  const [page, next, waiting, none, badTime, badKey] = await Promise.all([
    command("runs --tag eu --since 1h --limit 1"),
    command("runs --tag eu --after b --json"),
    command("runs --status failed,waiting --workflow test --json"),
    command("runs --until 2001-01-01"),
    command("runs --since 2030-02-30"),
    command("runs", { DOCKET_ENCRYPTION_KEY: Buffer.alloc(32).toString("base64") }),
  ]);
  expect(page.stdout).toMatch(/TAGS +USAGE\nb +test +waiting \(1 question\).* eu, vip .*\n$/);
  expect(page.stderr).toBe("In all: 2 runs, $0.5000.\nFor the next page, add: --after b\n");
  expect(next.json()).toMatchObject([{ runId: "a", tags: ["eu"] }]);
  expect(waiting.json()).toMatchObject([{ runId: "b" }]);
  expect(none.stderr).toContain("no such runs");
  expect(badTime).toMatchObject({ code: 2, stderr: expect.stringContaining("--since takes") });
  expect(badKey).toMatchObject({ code: 2, stderr: expect.stringContaining("another key") });
});

test("a key that only the config's .env has is refused, as it would encrypt nothing", async () => {
  const cwd = folder({
    "sub/flow.json": document(askNode("q")),
    "sub/docket.config.yaml": "{}",
    "sub/.env": `DOCKET_ENCRYPTION_KEY=${KEY}`,
  });
  const { code, stderr } = await docket(["run", "sub/flow.json"], { cwd });
  expect([code, stderr]).toEqual([2, expect.stringContaining("would encrypt nothing")]);
});
