import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseCsv } from "csv-parse/sync";
import { expect, onTestFinished, test, vi } from "vitest";
import { TRIAGE, tickets } from "../learning/tickets.js";
import { docket, folder, MAIN } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

/** Notes each call. While their files exist, "bad" fails and "slow" hangs. */
const HOST = `
import { appendFileSync, existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
export default {
  async agent({ state, readFile }) {
    const text = state.scan ? await (await readFile(state.scan)).text() : state.text;
    appendFileSync("calls", text + "\\n");
    if (text === "bad" && existsSync("broken")) throw new Error("No good.");
    while (text === "slow" && existsSync("hang")) await sleep(20);
    if (text === "first") await sleep(150);
    return { value: text, usage: { costUsd: 0.01 } };
  },
  async judge() {
    appendFileSync("calls", "judge\\n");
    return { value: { topic: "refund" }, usage: { costUsd: 0.01 } };
  },
};`;

const echo = agentNode("echo", { state: ["text"] });
const ECHO = document(echo, { result: "{echo}" });
const COMMAND = "batch flow.json --inputs rows.csv --name dec --host host.mjs".split(" ");

function project(texts, files = {}) {
  const csv = (rows) => ["text", ...rows].join("\n");
  const cwd = folder({
    "flow.json": ECHO,
    "host.mjs": HOST,
    "rows.csv": csv(texts),
    calls: "",
    ...files,
  });
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  return {
    cwd,
    read,
    batch: (...flags) => docket([...COMMAND, ...flags], { cwd }),
    calls: () => read("calls").split("\n").slice(0, -1),
    setRows: (rows) => writeFileSync(join(cwd, "rows.csv"), csv(rows)),
  };
}

const linesOf = ({ stdout }) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("writes the rows in their order, and then does only what failed or has changed", async () => {
  const { cwd, batch, calls, read, setRows } = project(["first", "=1+1", "bad"], { broken: "" });
  const failed = await batch("-o", "out/results.csv");
  expect([failed.code, failed.stderr]).toEqual([1, expect.stringMatching(/row 4: .*No good/)]);
  const table = parseCsv(read("out/results.csv"), { bom: true });
  const id = expect.stringMatching(/^dec-/);
  expect(table).toEqual([
    ["row", "runId", "status", "output", "error", "costUsd"],
    ["1", id, "complete", "first", "", "0.01"],
    ["2", id, "complete", "'=1+1", "", "0.01"],
    ["3", id, "failed", "", expect.stringContaining("No good."), "0"],
  ]);
  expect(readdirSync(join(cwd, "out"))).toEqual(["results.csv"]);

  rmSync(join(cwd, "broken"));
  setRows(["changed", "=1+1", "bad"]);
  writeFileSync(join(cwd, "flow.json"), JSON.stringify({ ...ECHO, result: "{echo}!" }));
  const again = await batch();
  expect(again.code).toBe(0);
  expect(again.stderr).toMatch(/inputs have changed.*: row 2\.\n.*another version of the workflow/);
  expect(linesOf(again).map(({ output }) => output)).toEqual(["changed!", "=1+1", "bad"]);
  expect(calls().slice(3).sort()).toEqual(["bad", "changed"]);
});

test("a column of remarks that is added later runs no row again", async () => {
  const { cwd, batch, calls } = project(["a", "b"]);
  await batch();
  writeFileSync(join(cwd, "rows.csv"), "text,Remarks\na,\nb,checked");
  expect(await batch()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('already run row 2, but for "Remarks"'),
  });
  expect(calls()).toHaveLength(2);
});

test("names a bad row, or an output that it cannot write, before any call", async () => {
  const input = { type: "object", properties: { text: { type: "string", maxLength: 3 } } };
  const { batch, calls, setRows } = project(["a", "too long"], { "flow.json": { ...ECHO, input } });
  expect(await batch()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("rows.csv, row 3"),
  });
  setRows(["a"]);
  for (const output of ["rows.csv", "calls/results.csv", "results.xlsx"])
    expect((await batch("-o", output)).code).toBe(2);
  expect(calls()).toEqual([]);
});

test.each(["SIGINT", "SIGKILL"])("loses no reply to %s", async (signal) => {
  const twice = document([echo, agentNode("more", { state: { text: "{next}" } })]);
  const { cwd, batch, calls } = project([], {
    "flow.json": twice,
    "rows.csv": "text,next\na,b\nc,slow\nd,e",
    hang: "",
  });
  const child = spawn(process.execPath, [MAIN, ...COMMAND, "--concurrency", "1"], {
    cwd,
    env: { ...process.env, DOCKET_HOME: "" },
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  let said = "";
  child.stderr.on("data", (text) => {
    said += text;
    if (said.includes("Stopping")) rmSync(join(cwd, "hang"), { force: true });
  });
  await vi.waitFor(() => expect(calls()).toContain("slow"), 30_000);
  child.kill(signal);
  const [code] = await once(child, "exit");
  expect(code).toBe(signal === "SIGINT" ? 130 : null);
  rmSync(join(cwd, "hang"), { force: true });
  expect(calls()).toEqual(["a", "b", "c", "slow"]);

  expect((await batch("--concurrency", "1")).code).toBe(0);
  // Only a call that a kill cut off is made again.
  expect(calls().slice(4)).toEqual([...(signal === "SIGKILL" ? ["slow"] : []), "d", "e"]);
});

test("a waiting row holds up no other, and its answer reaches the results", async () => {
  const ask = { node: "ask", label: "sure", question: "Well?", out: { type: "boolean" } };
  const flow = document([echo, ask], { result: "{sure}" });
  const { cwd, batch, calls } = project(["a", "b"], { "flow.json": flow });
  const waiting = await batch("--concurrency", "1");
  expect([waiting.code, waiting.stderr]).toEqual([4, expect.stringContaining("--tag dec")]);
  const listed = await docket("runs --tag dec --status waiting --json".split(" "), { cwd });
  for (const { runId } of linesOf(waiting)) {
    expect(listed.stdout).toContain(runId);
    await docket(["resume", runId, "--answer", "sure=true"], { cwd });
  }
  const done = await batch();
  expect([done.code, linesOf(done).map(({ output }) => output)]).toEqual([0, [true, true]]);
  expect(calls()).toEqual(["a", "b"]);
});

test("a sample forecasts the whole, and a budget covers it and the rest", async () => {
  const { batch, calls } = project(Array.from({ length: 20 }, (_, row) => `t${row}`));
  const sampled = await batch("--sample", "5", "--json");
  const { counts, forecast } = sampled.json();
  expect([sampled.code, counts]).toEqual([0, { complete: 5, pending: 15 }]);
  expect(forecast.costUsd.total).toBeCloseTo(0.2);
  expect(sampled.stderr).toMatch(
    /Forecast for all 20 rows, from 5 finished: \$0\.2000 \(95% interval/,
  );
  const cut = await batch("--budget", "costUsd=0.12");
  expect([cut.code, calls().length]).toEqual([1, 12]);
  expect(cut.stderr).toContain("The batch's costUsd limit of 0.12 is used up.");
});

test("a folder gives a run for each file, and a file that changes is run again", async () => {
  const input = {
    type: "object",
    required: ["scan"],
    properties: { scan: { $ref: "#/schemas/File" } },
  };
  const { cwd, batch, calls } = project([], {
    "flow.json": document(agentNode("echo", { state: ["scan"] }), { input, result: "{echo}" }),
    "rows.csv": "scan\nin/2.txt",
    "in/10.txt": "ten",
    "in/2.txt": "two",
    "in/.DS_Store": "x",
  });
  expect(linesOf(await batch())).toMatchObject([{ row: 1, output: "two" }]);
  const all = () => batch("--inputs", "in", "-o", "in/results.jsonl");
  await all();
  writeFileSync(join(cwd, "in/10.txt"), "TEN");
  await all();
  expect(linesOf({ stdout: readFileSync(join(cwd, "in/results.jsonl"), "utf8") })).toMatchObject([
    { row: "2.txt", output: "two" },
    { row: "10.txt", output: "TEN" },
  ]);
  expect(calls()).toEqual(["two", "ten", "TEN"]);
});

test("a learned judge answers the rows that it is sure of", async () => {
  const fresh = tickets(20, { seed: 3 });
  const { cwd, batch, calls } = project([], {
    "flow.json": TRIAGE,
    "cases.json": tickets(300),
    "rows.json": fresh.map(({ text }) => ({ texts: [text] })),
  });
  await docket("learn flow.json --node triage --cases cases.json -o t.learned".split(" "), { cwd });
  expect(existsSync(join(cwd, "t.learned"))).toBe(true);
  const ran = await batch("--inputs", "rows.json", "--learned", "t.learned", "--audit", "0");
  const free = linesOf(ran).filter(({ costUsd }) => costUsd === 0);
  expect([ran.code, free.length]).toEqual([0, 20 - calls().length]);
  expect(free.length).toBeGreaterThan(10);
});
