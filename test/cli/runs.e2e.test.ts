import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { askNode, mapNode, toolNode } from "../runtime/journaled.js";
import { docket, folder, MAIN } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

// Lists each call in calls.txt, and lets the environment say which one misbehaves.
const HOST = `
import { appendFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
const { KILL, HANG, FAIL, SIZE, TERMINAL } = process.env;
if (TERMINAL) process.stdin.isTTY = process.stderr.isTTY = true;
async function serve({ address, signal }) {
  appendFileSync("calls.txt", address + "\\n");
  if (address === KILL) process.kill(process.pid, "SIGKILL");
  if (address === FAIL) throw new Error("Down.");
  await setTimeout(address === HANG ? 600_000 : address.length % 3, undefined, { signal });
  return address.padEnd(Number(SIZE ?? 0));
}
export default {
  agent: async (request) => ({ value: await serve(request) }),
  tools: { pay: { run: (_, context) => serve(context) } },
};`;

const RUN = ["run", "flow.json", "--host", "host.mjs", "--quiet"];

function project(steps) {
  const cwd = folder({ "flow.json": document(steps), "host.mjs": HOST, "calls.txt": "" });
  const command = (args, options = {}) => docket(args, { cwd, ...options });
  return {
    cwd,
    command,
    run: (args = [], options = {}) => command([...RUN, "--run-id", "first", ...args], options),
    calls: () => readFileSync(join(cwd, "calls.txt"), "utf8").split("\n").slice(0, -1),
    runs: async () => (await command(["runs", "--json"])).json(),
  };
}

const numbers = (length) => Array.from({ length }, (_, index) => index);

test("SIGKILL during a fan-out of 300 repeats at most the calls in flight", async () => {
  const { run, command, calls, runs } = project(mapNode("m", numbers(300), agentNode("a")));
  expect((await run([], { env: { KILL: "m[150]/a/$turn[0]" } })).code).toBeNull();
  expect(await runs()).toMatchObject([{ status: "interrupted" }]);
  const result = (await command(["resume", "last", "--json", "--quiet"])).json();
  expect(result.output.m).toEqual(numbers(300).map((index) => `m[${index}]/a/$turn[0]`));
  expect(result.usage.agentTurns).toBe(300);
  expect(calls().length).toBeGreaterThan(300);
  expect(calls().length).toBeLessThanOrEqual(308);
});

test("SIGKILL inside a tool leaves its outcome to a person", async () => {
  const { run, command, calls } = project(toolNode("t"));
  await run([], { env: { KILL: "t" } });
  const waiting = await command(["resume", "first"]);
  expect(waiting.code).toBe(4);
  expect(waiting.stderr).toContain("docket resume first --retry t");
  expect(calls()).toEqual(["t"]);
  expect((await command(["resume", "first", "--retry", "t"])).code).toBe(0);
  expect(calls()).toEqual(["t", "t"]);
});

test("a live run is left alone, and Ctrl-C prints the command that resumes it", async () => {
  const { cwd, command, calls, runs } = project([agentNode("a"), agentNode("b")]);
  const env = { ...process.env, DOCKET_HOME: "", HANG: "b/$turn[0]" };
  const child = spawn(process.execPath, [MAIN, ...RUN, "--run-id", "it's"], { cwd, env });
  onTestFinished(() => void child.kill("SIGKILL"));
  let stderr = "";
  child.stderr.on("data", (text) => (stderr += text));
  await vi.waitFor(() => expect(calls()).toHaveLength(2), 30_000);
  expect((await command(["resume", "last"])).stderr).toContain(`process ${child.pid}`);
  await command(["prune", "--all"]);
  expect(await runs()).toMatchObject([{ status: "running", usage: { agentTurns: 2 } }]);
  child.kill("SIGINT");
  expect(await once(child, "close")).toEqual([130, null]);
  expect(stderr).toContain(`docket resume 'it'\\''s'`);
  expect((await command(["resume", "it"])).code).toBe(0);
  expect(calls()).toEqual(["a/$turn[0]", "b/$turn[0]", "b/$turn[0]"]);
});

test("a resume from another folder keeps the host, and the workflow as it was", async () => {
  const { cwd, run, calls } = project([askNode("q"), agentNode("a")]);
  expect((await run()).stderr).toContain("docket resume first --answer q=JSON");
  writeFileSync(join(cwd, "flow.json"), "broken");
  const answer = (text) =>
    docket(["resume", "fir", "--answer", text], { env: { DOCKET_HOME: join(cwd, ".docket") } });
  expect(await answer("q=yes")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/not JSON/),
  });
  expect((await answer("q=true")).json()).toEqual({ q: true, a: "a/$turn[0]" });
  expect(calls()).toHaveLength(1);
});

test("at a terminal, run asks until the answer fits", async () => {
  const { run } = project([askNode("q"), askNode("name", { out: { type: "string" } })]);
  const { stdout, stderr } = await run([], { env: { TERMINAL: "1" }, stdin: "maybe\ny\n42\n" });
  expect(stderr).toContain("does not fit");
  expect(JSON.parse(stdout)).toEqual({ q: true, name: "42" });
});

test("--step shows each request, and makes no call that was not confirmed", async () => {
  const { run, calls } = project([agentNode("a"), agentNode("b", { instructions: "Second." })]);
  const { code, stderr } = await run(["--step"], { stdin: "\nq\n" });
  expect(stderr).toContain('"instructions": "Second."');
  expect([code, calls()]).toEqual([130, ["a/$turn[0]"]]);
});

test("a resume is offered only where it can help", async () => {
  const throws = { node: "code", label: "c", code: "() => { throw new Error('no') }" };
  const { run, command } = project([agentNode("a"), throws]);
  expect((await run(["--budget", "agentTurns=0"])).stderr).toContain("--budget agentTurns=LIMIT");
  const env = { FAIL: "a/$turn[0]" };
  const failed = await command(["resume", "first", "--budget", "agentTurns=none"], { env });
  expect(failed.stderr).toContain("docket resume first");
  const { code, stderr } = await command(["resume", "first"]);
  expect([code, stderr.includes("docket resume")]).toEqual([1, false]);
});

test("--reuse reports what was reused and what was paid for", async () => {
  const { cwd, run, command } = project(agentNode("a"));
  await run();
  writeFileSync(join(cwd, "flow.json"), JSON.stringify(document([agentNode("a"), agentNode("b")])));
  const { stderr } = await command([...RUN, "--reuse", "last"]);
  expect(stderr).toContain("reused 1 model call (a), paid for 1 model call (b)");
});

test("a scenario's list of replies keeps its place across a resume", async () => {
  const { cwd, command } = project(
    mapNode("m", [1, 2], [agentNode("a"), askNode("q")], { result: "{a}" }),
  );
  const scenarios = [
    { name: "s", replies: { a: [{ value: "1" }, { error: "Down." }, { value: "2" }] }, expect: {} },
  ];
  writeFileSync(
    join(cwd, "flow.scenarios.json"),
    JSON.stringify({ workflow: "flow.json", scenarios }),
  );
  await command(["run", "flow.json", "--scenario", "s"]);
  await command(["resume", "last", "--answer", "m[0]/q=true"]);
  const { json } = await command(["resume", "last", "--answer", "m[1]/q=true"]);
  expect(json()).toEqual({ m: ["1", "2"] });
});

test("processes share a new store, and prune spares what could be resumed", async () => {
  const { cwd, command, runs } = project([agentNode("a"), askNode("q", { when: "ask" })]);
  const start = (id) => command([...RUN, "--run-id", id, "--set", `ask=${id === "c"}`]);
  const results = await Promise.all(["a", "b", "c"].map(start));
  expect(results.map(({ code }) => code)).toEqual([0, 0, 4]);
  const workspace = join(cwd, ".docket/workspaces/a");
  mkdirSync(workspace, { recursive: true });
  expect((await command(["prune", "--older-than", "30d", "--json"])).json().runs).toEqual([]);
  expect((await command(["prune", "--json"])).json().runs.sort()).toEqual(["a", "b"]);
  expect(existsSync(workspace)).toBe(false);
  expect((await command(["runs"])).stdout).toMatch(/^c +test +waiting \(1 question\)/m);
  await command(["prune", "c"]);
  expect(await runs()).toEqual([]);
});

test("a disk that takes no more fails the run at once, and what was stored still serves", async () => {
  const { cwd, command, calls } = project(
    mapNode("m", numbers(40), agentNode("a"), { concurrency: 1 }),
  );
  const limited = [
    "-c",
    'ulimit -f 600; exec "$@"',
    "sh",
    process.execPath,
    MAIN,
    ...RUN,
    "--json",
  ];
  const env = { ...process.env, DOCKET_HOME: "", SIZE: "50000" };
  const { status, stdout, stderr } = spawnSync("sh", limited, { cwd, env, encoding: "utf8" });
  expect(status).toBe(1);
  expect(JSON.parse(stdout).error.message).toMatch(/journal\.db.*full/);
  expect(stderr).not.toContain("docket resume");
  expect(calls().length).toBeLessThan(20);
  expect((await command(["resume", "last"])).code).toBe(0);
  expect(calls()).toHaveLength(41);
});

test("a store that is read-only or corrupt is refused before any call", async () => {
  const { cwd, run, command, calls } = project([askNode("q"), agentNode("a")]);
  await run();
  const file = join(cwd, ".docket/journal.db");
  const bytes = readFileSync(file);
  // SQLite treats a file with an unknown write version as read-only, for root too.
  writeFileSync(file, bytes.fill(3, 18, 19));
  const readOnly = await command(["resume", "first", "--answer", "q=true"]);
  expect(readOnly).toMatchObject({ code: 2, stderr: expect.stringContaining("read-only") });
  writeFileSync(file, bytes.fill(7, 100));
  expect(await run()).toMatchObject({ code: 2, stderr: expect.stringContaining("is corrupt") });
  expect(calls()).toEqual([]);
});

test("an approval is offered as commands that work as they stand", async () => {
  const agent = `async ({ address }) =>
    address.endsWith("[0]") ? { toolCalls: [{ id: "1", name: "pay", args: {} }] } : { value: "Done." }`;
  const cwd = folder({
    "flow.json": document([agentNode("a", { tools: ["pay"], approve: ["pay"] })]),
    "host.mjs": `export default { agent: ${agent}, tools: { pay: { run: () => "Paid." } } };`,
  });
  const { stderr } = await docket(RUN, { cwd });
  const answers = [...stderr.matchAll(/--answer '(.*)'/g)].map(([, answer]) => answer);
  expect(answers).toEqual([
    'a/$turn[0]/$tool[0]/$approve={"approved": true}',
    'a/$turn[0]/$tool[0]/$approve={"approved": false}',
  ]);
  const resumed = await docket(["resume", "last", "--json", "--answer", answers[0]], { cwd });
  expect(resumed.json()).toMatchObject({ status: "complete", usage: { toolCalls: 1 } });
});

test("JSON in place of an input file is told where to go", async () => {
  const { code, stderr } = await project([]).run(["--input", '{"text": "Hello"}']);
  expect(code).toBe(2);
  expect(stderr).toContain("--input takes a file, and not JSON itself.");
});
