import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { load, run } from "../../src/index.js";
import { folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

/** Runs a lead that makes these tool calls in its first turn, and gives what it got back. */
async function lead(toolCalls, worker, { input = {}, tools = {}, ...options } = {}) {
  const node = agentNode("lead", {
    state: "{$}",
    tools: ["eval", ...Object.keys(tools)],
    delegates: ["worker"],
    maxTasks: 500,
  });
  const directory = folder({
    "worker.md": "---\nname: worker\ndescription: Works.\ntools: []\n---\nWork.",
    "flow.json": document(node, { agents: ["worker.md"] }),
  });
  let results;
  const offered = [];
  async function agent(request) {
    if (request.agent === "worker") return { value: await worker(request.state.task, request) };
    results = request.history[0]?.results;
    offered.push(Object.keys(request.tools.at(-1).parameters.properties));
    return results ? { value: "done" } : { toolCalls };
  }
  const result = await run(await load(join(directory, "flow.json")), input, {
    host: { agent, tools },
    ...options,
  });
  return { ...result, results, offered };
}

const task = (description, extra) => ({
  name: "task",
  args: { agent: "worker", description, ...extra },
});
const script = (code) => ({ name: "eval", args: { code } });

test("the tasks of one turn run together, and a failed one is an error for the lead", async () => {
  const started = [];
  const { results } = await lead([task("a"), task("b")], async (description) => {
    started.push(description);
    await delay(5);
    if (description === "b") throw new Error("lost");
    return started.join();
  });
  expect(results[0].value).toBe("a,b");
  expect(results[1].error).toContain("lost");
});

test("a script starts 500 subagents, eight at a time, and misses none", async () => {
  let active = 0;
  let most = 0;
  const items = Array.from({ length: 500 }, (_, n) => n);
  const code = `await Promise.all(state.items.map((n) =>
    task({ agent: "worker", description: String(n), responseSchema: { type: "integer" } })))`;
  async function worker(description) {
    most = Math.max(most, ++active);
    await delay(Number(description) % 3);
    active--;
    return Number(description);
  }
  const { results, usage } = await lead([script(code)], worker, { input: { items } });
  expect(results[0].value).toEqual(items);
  expect([usage.agentSessions, most]).toEqual([501, 8]);
});

test("a script hears of its tasks in the order in which it made them", async () => {
  const code = `await Promise.race(["20", "0"].map((description) => task({ agent: "worker", description })))`;
  const { results } = await lead([script(code)], (description) =>
    delay(Number(description), description),
  );
  expect(results[0].value).toBe("20");
});

test("mistakes in scripts and tasks go back to the model", async () => {
  const calls = [
    script("nope("),
    script('await task({ agent: "boss", description: "x" })'),
    task("x", { responseSchema: { type: "text" } }),
  ];
  const { results, usage } = await lead(calls, () => "never");
  expect(results.map(({ error }) => error)).toEqual([
    expect.stringContaining("SyntaxError"),
    expect.stringContaining('must be "worker"'),
    expect.stringContaining("responseSchema"),
  ]);
  expect(usage.agentSessions).toBe(1);
});

test("a script cannot catch an exhausted budget", async () => {
  const code = `await Promise.allSettled([1, 2, 3].map(() => task({ agent: "worker", description: "x" })))`;
  const { error } = await lead([script(code)], () => "ok", { budget: { agentSessions: 2 } });
  expect(error.code).toBe("budget_exhausted");
});

async function readAll(_, { state, readFile }) {
  const texts = (state.files ?? []).map(async (file) => (await readFile(file)).text());
  return (await Promise.all(texts)).join();
}

test("a delegate gets the files that its task names, of those that the lead was shown", async () => {
  const input = {
    a: new File(["A"], "a.txt"),
    twins: [new File(["B"], "b.txt"), new File(["C"], "b.txt")],
  };
  const { results } = await lead(
    [
      task("Read.", { files: ["a.txt"] }),
      task("Read."),
      script("await task({ agent: 'worker', description: 'Read.', files: state.twins })"),
      task("Read.", { files: ["b.txt"] }),
      task("Read.", { files: ["0".repeat(64)] }),
    ],
    readAll,
    { input },
  );
  expect(results.map(({ value, error }) => error ?? value)).toEqual([
    "A",
    "",
    "B,C",
    expect.stringContaining('Several files are named "b.txt"'),
    expect.stringContaining("You have no file"),
  ]);
});

test("`files` is offered only once the lead has one", async () => {
  const tools = { fetch: { run: () => new File(["A"], "a.txt") } };
  const { offered } = await lead([{ name: "fetch", args: {} }], readAll, { tools });
  expect(offered.map((keys) => keys.includes("files"))).toEqual([false, true]);
});
