// Endless code must not hold up anything else. These check the order of events, and never a duration.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Cancellation } from "../../src/engine/cancellation.js";
import { Cancelled } from "../../src/engine/stops.js";
import { runCode } from "../../src/sandbox/code.js";
import { openScript } from "../../src/sandbox/script.js";
import { ROOT } from "../support/cli.js";
import { agentNode, runSteps } from "../support/workflows.js";

const ENDLESS = "s => { for (;;); }";
/** QuickJS cannot be interrupted inside this, so its thread has to be ended. */
const STUCK = "s => Array.prototype.includes.call({ length: 2 ** 53 - 1 }, 1)";
const code = (text, label = "work") => ({ node: "code", label, code: text });
const host = {
  tools: { wait: { repeatable: true, run: () => sleep(300, "done") } },
  agent: async () => ({ toolCalls: [{ id: "1", name: "eval", args: { code: "for (;;);" } }] }),
};

test.each([
  ["an endless loop", code(ENDLESS)],
  ["an endless built-in", code(STUCK)],
  ["an endless script", agentNode("work", { tools: ["eval"] })],
  [
    "a map of endless loops",
    { node: "map", label: "all", items: "{list}", concurrency: 100, body: code(ENDLESS) },
  ],
])("another run finishes during %s, which can then be cancelled", async (_, node) => {
  const stop = new AbortController();
  const input = { list: Array(100).fill(0) };
  const endless = runSteps([node], { host, input, signal: stop.signal });
  const other = await runSteps(
    [
      { node: "tool", label: "wait", tool: "wait", args: {}, timeout: "3s" },
      code("s => [2, 1].sort()", "sorted"),
    ],
    { host },
  );
  expect(other.output).toEqual({ wait: "done", sorted: [1, 2] });
  stop.abort();
  const { status, events } = await endless;
  expect(status).toBe("cancelled");
  expect(JSON.stringify(events)).not.toContain("5 seconds");
});

test("a branch that fails stops the code of a later one", async () => {
  const branches = [code("s => { throw new Error('first') }", "a"), code(ENDLESS, "b")];
  const { error, events } = await runSteps([{ node: "parallel", label: "both", branches }]);
  expect(error.message).toContain("first");
  expect(events).toContainEqual(expect.objectContaining({ label: "b", status: "cancelled" }));
});

test("a session keeps its variables and its open tasks when other code takes its thread", async () => {
  const session = openScript({ a: 1 });
  await session.start("let count = state.a");
  await session.start("count += await task(1); count += await task(2); count");
  await session.settle({ value: 10 });
  const cancellation = new Cancellation();
  const stuck = Array.from({ length: 3 }, () =>
    runCode({ code: STUCK, state: {} }, cancellation).catch((thrown) => thrown),
  );
  await sleep(200);
  expect(await session.settle({ value: 100 })).toEqual({ tasks: [], result: { value: 111 } });
  cancellation.cancel();
  for (const thrown of await Promise.all(stuck)) expect(thrown).toBeInstanceOf(Cancelled);
  expect((await session.start("count")).result).toEqual({ value: 111 });
});

test("a process waits for its code, and exits when it has run or is cancelled", () => {
  const program = `
    import { parse, run } from "./dist/index.js";
    const of = (code) => parse({ version: 1, name: "a", steps: { node: "code", label: "a", code } });
    const stopped = await run(await of("${STUCK}"), {}, { signal: AbortSignal.timeout(1000) });
    console.log(stopped.status, (await run(await of("s => [2, 1].sort().join()"), {})).output.a);`;
  const args = ["--input-type=module", "--eval", program];
  const printed = execFileSync(process.execPath, args, { cwd: ROOT, timeout: 60_000 });
  expect(String(printed)).toBe("cancelled 1,2\n");
});
