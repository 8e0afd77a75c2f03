import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { docket, folder, ROOT } from "../support/cli.js";
import { document } from "../support/workflows.js";
import { startDocket, startTemporal } from "./temporal-server.js";

const HOST = join(ROOT, "test/integration/temporal-host.mjs");
const get = (label) => ({ node: "tool", label, tool: "get", args: { value: "{text}" } });
const ask = {
  node: "ask",
  label: "sure",
  question: "Well?",
  out: { type: "boolean" },
  when: 'text == "c"',
};

test("a batch on Temporal keeps one budget, outlives its command, and repeats no call", async () => {
  const server = await startTemporal();
  onTestFinished(() => server.stop());
  const cwd = folder({
    "flow.json": document([get("first"), get("second"), ask], { result: "{second}" }),
    "rows.csv": "text\na\nb\nc\nd",
    calls: "",
  });
  const calls = () => readFileSync(join(cwd, "calls"), "utf8").split("\n").length - 1;
  const command = "batch flow.json --inputs rows.csv --name dec --temporal".split(" ");
  const start = (args) => {
    const started = startDocket(args, { cwd });
    onTestFinished(() => started.stop());
    return started;
  };

  const early = start([...command, "--sample", "1", "--budget", "toolCalls=3"]);
  await early.says("docket worker");
  expect((await early.stop("SIGINT")).code).toBe(130);
  await start(["worker", "--host", HOST]).says("Ready");
  await vi.waitFor(() => expect(calls()).toBe(2), 30_000);

  const cut = await docket([...command, "--budget", "toolCalls=5"], { cwd });
  expect([cut.code, calls()]).toEqual([1, 5]);
  const waiting = await docket(command, { cwd });
  const rows = waiting.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect([waiting.code, calls()]).toEqual([4, 8]);
  expect(rows.map(({ output }) => output)).toEqual(["a", "b", null, "d"]);
  await docket(["resume", rows[2].runId, "--temporal", "--answer", "sure=true"], { cwd });
  expect([(await docket(command, { cwd })).code, calls()]).toEqual([0, 8]);
}, 180_000);
