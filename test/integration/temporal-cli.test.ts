// The commands on a real server, with workers in processes of their own.
import { randomBytes } from "node:crypto";
import {
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { connect } from "../../src/temporal/connection.js";
import { openRuns } from "../../src/temporal/runs.js";
import { completion, modelServer } from "../adapters/model-server.js";
import { READ, TAKES_SCAN } from "../files/samples.js";
import { TRIAGE, tickets } from "../learning/tickets.js";
import { docket, folder, ROOT } from "../support/cli.js";
import { document } from "../support/workflows.js";
import { deleteWorkflow, startDocket, startTemporal } from "./temporal-server.js";

const HOST = join(ROOT, "test/integration/temporal-host.mjs");
const tool = (label, name, value) => ({ node: "tool", label, tool: name, args: { value } });
const ask = { node: "ask", label: "sure", question: "Well?", out: { type: "boolean" } };

let server;
beforeAll(async () => {
  server = await startTemporal();
});
afterAll(() => server?.stop());

function start(args, cwd) {
  const started = startDocket(args, { cwd });
  onTestFinished(() => started.stop());
  return started;
}

async function startWorker(queue, cwd) {
  const worker = start(["worker", "--host", HOST, "--task-queue", queue], cwd);
  await worker.says("Ready");
  return worker;
}

/** Each call so far, as its address and its worker's pid. */
function callsIn(cwd) {
  const lines = readFileSync(join(cwd, "calls"), "utf8").split("\n");
  return lines.filter(Boolean).map((line) => line.split(" "));
}

test("a run waits for a worker, takes an answer, and is shown and recorded with no worker", async () => {
  const cwd = folder({ "flow.json": document([tool("first", "get", 1), ask]) });
  const running = start("run flow.json --temporal --run-id one --task-queue late".split(" "), cwd);
  await running.says('Waiting for a worker on the task queue "late"');
  const totals = async () => (await docket(["runs", "--temporal"], { cwd })).stderr;
  await expect.poll(totals, { timeout: 60_000 }).toContain("In all: 1 run, of unknown cost.");
  const worker = await startWorker("late", cwd);
  expect(await running.ended).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("docket resume one --temporal --answer sure=JSON"),
  });

  const answer = (json) =>
    docket(["resume", "one", "--temporal", "--json", "--answer", `sure=${json}`], { cwd });
  const refused = await answer("3");
  expect([refused.code, refused.json().error.code]).toEqual([2, "invalid_answer"]);
  expect((await answer("true")).json()).toMatchObject({ output: { first: 1, sure: true } });
  expect((await worker.stop("SIGTERM")).code).toBe(0);

  const shown = await docket("show last --temporal --json".split(" "), { cwd });
  expect(shown.json()).toMatchObject({
    runId: "one",
    status: "complete",
    nodes: [{ address: "first" }, { address: "sure" }],
  });
  await docket("record one --temporal -o flow.scenarios.yaml".split(" "), { cwd });
  expect((await docket(["test"], { cwd })).stdout).toContain("1 passed");
  const unknown = await docket("resume two --temporal".split(" "), { cwd });
  expect([unknown.code, unknown.stderr]).toEqual([2, expect.stringContaining('no run "two"')]);
});

test("a worker names a namespace that does not exist", async () => {
  const { code, stderr } = await docket(["worker"], { env: { TEMPORAL_NAMESPACE: "nope" } });
  expect([code, stderr]).toEqual([2, expect.stringContaining('Cannot use the namespace "nope"')]);
});

test("a run survives the SIGKILL of one of two workers, and repeats only what is repeatable", async () => {
  const branches = [tool("read", "get", 1), tool("pay", "send", 2)];
  const flow = document({ node: "parallel", label: "both", branches });
  const cwd = folder({ "flow.json": flow, hang: "", calls: "" });
  const doomed = await startWorker("pair", cwd);
  const running = start(
    "run flow.json --temporal --run-id kill --task-queue pair --json".split(" "),
    cwd,
  );
  await vi.waitUntil(() => callsIn(cwd).length === 2, 60_000);
  const survivor = await startWorker("pair", cwd);
  rmSync(join(cwd, "hang"));
  await doomed.stop("SIGKILL");

  const { questions } = JSON.parse((await running.ended).stdout);
  expect(questions).toMatchObject([{ address: "pay", tool: "send" }]);
  expect(callsIn(cwd).slice(2)).toEqual([["read", String(survivor.pid)]]);
  const resumed = await docket("resume kill --temporal --retry pay --json".split(" "), { cwd });
  expect(resumed.json()).toMatchObject({ output: { read: 1, pay: 2 }, usage: { toolCalls: 2 } });
  expect(callsIn(cwd)).toHaveLength(4);
});

test("Ctrl-C cancels a run, a scenario can stand in for the host, and the viewer answers", async () => {
  const scenarios = [{ name: "yes", replies: { first: { value: 7 }, sure: { value: true } } }];
  const cwd = folder({
    "flow.json": document([tool("first", "get", 1), ask]),
    "flow.scenarios.json": { workflow: "flow.json", scenarios },
    calls: "",
  });
  await startWorker("docket", cwd);
  const scripted = await docket("run flow.json --temporal --scenario yes".split(" "), { cwd });
  expect(scripted.json()).toEqual({ first: 7, sure: true });

  writeFileSync(join(cwd, "hang"), "");
  const running = start("run flow.json --temporal --run-id seen".split(" "), cwd);
  await vi.waitUntil(() => callsIn(cwd).length === 1, 60_000);
  expect((await running.stop("SIGINT")).code).toBe(130);
  rmSync(join(cwd, "hang"));
  expect((await docket("resume seen --temporal".split(" "), { cwd })).code).toBe(4);

  const client = await connect();
  onTestFinished(() => client.connection.close());
  const runs = await openRuns({ client });
  const listed = async () => (await runs.list()).runs.find(({ runId }) => runId === "seen");
  await expect
    .poll(listed, { timeout: 30_000 })
    .toMatchObject({ status: "waiting", questions: [{ address: "sure" }] });
  const { cursor } = await runs.read("seen", 0);
  await runs.answer("seen", { answers: { sure: false } });
  await expect.poll(listed, { timeout: 30_000 }).toMatchObject({ status: "complete" });
  const { events } = await runs.read("seen", cursor);
  expect([events[0], events.at(-1)]).toMatchObject([
    { type: "run.start", resumed: true },
    { output: { sure: false } },
  ]);

  const viewer = start(["view", "--temporal"], cwd);
  await viewer.says("Showing the runs in Temporal");
  expect((await viewer.stop("SIGINT")).code).toBe(0);
});

test("a worker asks its learned judge first, and its audits can be checked", async () => {
  const texts = tickets(40, { seed: 2 }).map(({ text }) => text);
  const cwd = folder({
    "flow.json": TRIAGE,
    "cases.json": tickets(300),
    "input.json": { texts },
    "host.mjs": `export default { judge: async () => ({ value: { topic: "refund" }, usage: { costUsd: 1 } }) };`,
  });
  const cli = (line) => docket(line.split(" "), { cwd });
  await cli("learn flow.json --node triage --cases cases.json -o t.learned");
  const worker = "worker --host host.mjs --task-queue learned --learned t.learned --audit 0.5";
  await start(worker.split(" "), cwd).says("Ready");
  const ran = await cli("run flow.json --input input.json --temporal --task-queue learned --json");
  // About half of the 40 are audits, at $1 each.
  expect(ran.json().usage.costUsd).toBeGreaterThan(5);
  expect(ran.json().usage.costUsd).toBeLessThan(35);
  // This real judge calls everything a refund.
  const checked = await cli("learn --check t.learned --temporal --workflow triage --json");
  expect([checked.code, checked.json().outcome]).toEqual([1, "broken"]);
});

// The last of them, as every later list would need its key.
test("with a key and a folder, files are checked, stay unreadable, and go when their runs have", async () => {
  const model = await modelServer(completion("Seen."));
  const more = { node: "ask", label: "more", question: "Another?", out: "File" };
  const steps = [
    { ...READ, label: "first", state: {} },
    more,
    { ...READ, state: ["scan", "more"] },
  ];
  const cwd = folder({
    "flow.json": document(steps, TAKES_SCAN),
    ".env": `DOCKET_ENCRYPTION_KEY=${randomBytes(32).toString("base64")}\nVLLM_BASE_URL=${model.url}`,
    "a.txt": "private one",
    "b.txt": "private two",
    "c.zip": "PK",
  });
  const shared = join(cwd, "shared");
  const paths = () => readdirSync(shared, { recursive: true }).map((name) => join(shared, name));
  const command = (line) => docket([...line.split(" "), "--temporal"], { cwd });
  const run = (id, file) =>
    command(`run flow.json --files shared --json --run-id ${id} --tag scans --file scan=${file}`);
  await start("worker --files shared --model vllm/m".split(" "), cwd).says("Ready");

  expect((await run("zip", "c.zip")).json().error.code).toBe("unsupported_file");
  expect(model.requests).toEqual([]);
  for (const id of ["done", "kept"])
    expect((await run(id, "a.txt")).json()).toMatchObject({ status: "waiting" });
  expect((await command("resume done --files shared --file more=b.txt")).code).toBe(0);
  expect(JSON.stringify(model.requests.at(-1).body)).toMatch(/private one.*private two/);
  const stored = paths().filter((path) => statSync(path).isFile());
  expect(stored.map((path) => readFileSync(path)).join()).not.toContain("private");

  const page = await command("runs --tag scans --limit 2");
  expect(page.stdout).toMatch(/kept +test +waiting \(1 question\).*\ndone +test +complete/);
  expect(page.stderr).toMatch(/In all: 3 runs.*\n.*--after done/);
  const rest = await command("runs --tag scans --after done --json");
  expect(rest.json()).toMatchObject([{ runId: "zip", status: "failed" }]);

  const prune = async (flag = "--json") => (await command(`prune --files shared ${flag}`)).stderr;
  await deleteWorkflow("done");
  expect(await prune()).toContain("Deleted 0 files, leaving 3.");
  for (const path of paths()) utimesSync(path, 0, 0);
  const foreign = join(shared, "namespaces/other");
  writeFileSync(foreign, "default");
  expect(await prune()).toContain(`delete ${foreign}`);
  rmSync(foreign);
  expect(await prune("--dry-run")).toContain("Would delete 1 file, leaving 2.");
  const files = () => readdirSync(shared).filter((name) => statSync(join(shared, name)).isFile());
  expect([await prune(), files().length]).toEqual(["Deleted 1 file, leaving 2.\n", 2]);
  // As a prune leaves them if it is killed at the worst moment.
  for (const name of files()) renameSync(join(shared, name), join(shared, "leaving", name));
  await prune();
  expect((await command("resume kept --files shared --file more=b.txt")).code).toBe(0);
});
