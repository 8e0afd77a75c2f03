// The commands and the run service together, in several processes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { load, openStore } from "../../src/index.js";
import { openRuns } from "../../src/runs/index.js";
import { ask, tool } from "../runs/service.js";
import { docket, folder, MAIN, ROOT } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

const HOST = `
import { appendFileSync, existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
const note = (name) => appendFileSync("calls", name + " ");
export default {
  agent: ({ label }) => (note(label), { value: "text" }),
  tools: {
    ship: { run: () => note("ship") },
    slow: { repeatable: true, async run() { note("slow"); while (!existsSync("go")) await setTimeout(20); } },
  },
};`;

const project = (steps) => folder({ "host.mjs": HOST, "flow.json": document(steps) });
const RUN = ["run", "flow.json", "--host", "host.mjs"];
const callsIn = (cwd) =>
  existsSync(join(cwd, "calls")) ? readFileSync(join(cwd, "calls"), "utf8") : "";
const called = (cwd, name) => vi.waitFor(() => expect(callsIn(cwd)).toContain(name), 60_000);

test("resume --answer reaches a run that another process is running, and terminate ends both", async () => {
  const branches = [[ask("approve"), tool("ship")], [tool("slow")]];
  const cwd = project([{ node: "parallel", label: "both", branches }]);
  const running = docket([...RUN, "--run-id", "a"], { cwd });
  await called(cwd, "slow");
  const answering = docket(["resume", "a", "--answer", "approve=true"], { cwd });
  await called(cwd, "ship");
  expect((await docket(["terminate", "a", "--json"], { cwd })).json().status).toBe("terminated");
  for (const ended of [await running, await answering])
    expect(ended).toMatchObject({ code: 130, stderr: expect.stringContaining("terminated: ") });
  expect((await docket(["show", "a", "--json"], { cwd })).json().status).toBe("terminated");
  expect((await docket(["resume", "a", "--json"], { cwd })).json().error.code).toBe(
    "run_terminated",
  );
});

test("--redo pays again for one node alone", async () => {
  const cwd = project([agentNode("first"), agentNode("second")]);
  await docket(RUN, { cwd });
  await docket([...RUN, "--reuse", "last", "--redo", "second"], { cwd });
  expect(callsIn(cwd)).toBe("first second second ");
});

test("a service goes on with the run of one that was killed, and repeats no side effect", async () => {
  const cwd = project([tool("ship"), tool("slow")]);
  const url = (path) => JSON.stringify(pathToFileURL(join(ROOT, path)));
  const program = `
    import { load, openStore } from ${url("dist/index.js")};
    import { openRuns } from ${url("dist/runs/index.js")};
    import host from "./host.mjs";
    const runs = await openRuns({ store: openStore("runs"), host });
    await runs.start(await load("flow.json"), {}, { runId: "a" });`;
  writeFileSync(join(cwd, "service.mjs"), program);
  const child = spawn(process.execPath, ["service.mjs"], { cwd });
  onTestFinished(() => void child.kill("SIGKILL"));
  await called(cwd, "slow");
  child.kill("SIGKILL");
  await once(child, "exit");

  const [store, ship] = [openStore(join(cwd, "runs")), { run: vi.fn() }];
  const runs = await openRuns({ store, host: { tools: { ship, slow: { run: () => 1 } } } });
  await vi.waitFor(async () => expect((await runs.get("a")).status).toBe("complete"), 20_000);
  expect(ship.run).not.toHaveBeenCalled();
  await runs.close();
  store.close();
});

test("after a second Ctrl-C no service revives the run, by itself or for an answer", async () => {
  const branches = [[ask("approve"), tool("ship")], [tool("slow")]];
  const cwd = project([ask("begin"), { node: "parallel", label: "both", branches }]);
  // Its signal starts the second Ctrl-C, so that this comes before the ending is stored.
  writeFileSync(
    join(cwd, "stuck.mjs"),
    `export default { tools: { ship: { run() {} }, slow: { repeatable: true, run: (_, { signal }) =>
      new Promise(() => {
        setInterval(() => {}, 1000);
        signal.addEventListener("abort", () => process.emit("SIGINT"));
      }) } } };`,
  );
  const [store, ship, slow] = [openStore(join(cwd, ".docket")), { run: vi.fn() }, { run: vi.fn() }];
  onTestFinished(() => store.close());
  const host = { tools: { ship, slow } };
  const first = await openRuns({ store, host });
  await first.start(await load(join(cwd, "flow.json")), {}, { runId: "a" });
  await first.result("a");
  await first.close();

  const resume = ["resume", "a", "--host", "stuck.mjs", "--answer", "begin=true"];
  const child = spawn(process.execPath, [MAIN, ...resume], { cwd });
  onTestFinished(() => void child.kill("SIGKILL"));
  const runs = await openRuns({ store, host });
  onTestFinished(() => runs.close());
  const asked = async () => (await runs.questions()).questions.map(({ address }) => address);
  const address = await vi.waitUntil(
    async () => (await asked()).find((it) => it.endsWith("approve")),
    60_000,
  );
  child.kill("SIGINT");
  expect((await once(child, "exit"))[0]).toBe(130);

  await expect(runs.result("a")).rejects.toMatchObject({ code: "run_interrupted" });
  expect(await asked()).toEqual([]);
  const answering = () => runs.answer("a", { answers: { [address]: true } });
  await expect(answering()).rejects.toMatchObject({ code: "question_closed" });
  expect(slow.run).not.toHaveBeenCalled();

  await runs.resume("a");
  await runs.result("a");
  await answering();
  expect((await runs.result("a")).status).toBe("complete");
  expect(ship.run).toHaveBeenCalledOnce();
});
