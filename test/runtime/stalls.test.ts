// Whether code keeps to its limits depends on the machine, which these tests stand in for.
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { load, run } from "../../src/index.js";
import { SANDBOX_RESTARTED } from "../../src/protocol/sandbox.js";
import { thisProcess } from "../../src/runtime/this-process.js";
import { folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";
import { askNode, journaled, toolNode } from "./journaled.js";

afterEach(() => vi.restoreAllMocks());

const answers = { q: true };
const tools = { pay: { run: () => 1 } };
const steps = [
  { node: "code", label: "sum", as: "sum", code: "() => 2", failedAs: "problem" },
  toolNode("ship", { when: "problem == null" }),
  toolNode("refund", { when: "problem != null" }),
  askNode("q"),
];
const stopped = (code) => ({ error: { code, message: "The code passed a limit" } });

test.each(["code_timeout", "code_memory"])("a caught %s is replayed", async (code) => {
  const { run, resume, calls } = journaled({ tools });
  vi.spyOn(thisProcess, "runCode").mockResolvedValueOnce(stopped(code));
  const first = await run(steps);
  expect((await resume({ answers })).output).toEqual({ ...first.state, q: true });
  expect(calls).toEqual(["refund"]);
});

test("a timeout that nothing took gets another try", async () => {
  const { run, resume } = journaled();
  vi.spyOn(thisProcess, "runCode").mockResolvedValueOnce(stopped("code_timeout"));
  expect((await run({ ...steps[0], failedAs: undefined })).error.code).toBe("code_timeout");
  expect((await resume()).output).toEqual({ sum: 2 });
});

test("code that finished does not take the other branch when a replay stalls", async () => {
  const { run, resume, calls } = journaled({ tools });
  await run(steps);
  const stall = vi.spyOn(thisProcess, "runCode").mockResolvedValue(stopped("code_timeout"));
  expect((await resume()).error).toMatchObject({ code: "replay_mismatch", address: "sum" });
  stall.mockReset().mockResolvedValueOnce(stopped("code_timeout"));
  expect((await resume({ answers })).output).toMatchObject({ sum: 2, problem: null });
  expect(calls).toEqual(["ship"]);
});

/** Makes each script stop at a limit as its first task comes back. */
function stallScripts() {
  const { openScript } = thisProcess;
  return vi.spyOn(thisProcess, "openScript").mockImplementation((state) => {
    const script = openScript(state);
    return {
      start: (...step) => script.start(...step),
      settle: async () => ({ tasks: [], result: { error: `Too slow.\n${SANDBOX_RESTARTED}` } }),
      close: () => script.close(),
    };
  });
}

async function startLead() {
  const code = `for (const description of ["x", "y"]) await task({ agent: "aide", description }); 1`;
  const setting = journaled({
    tools,
    agent({ agent, history }) {
      const toolCalls = [agent ? { name: "pay", args: {} } : { name: "eval", args: { code } }];
      return history.length > 0 ? { value: JSON.stringify(history[0].results) } : { toolCalls };
    },
  });
  const lead = agentNode("a", { tools: ["eval", "pay"], delegates: ["aide"], maxTasks: 2 });
  const directory = folder({
    "flow.json": document([lead, askNode("q")], { agents: ["aide.md"] }),
    "aide.md": "---\nname: aide\ndescription: Helps.\ntools: [pay]\n---\nHelp.",
  });
  const { store, host } = setting;
  const first = await run(
    await load(join(directory, "flow.json")),
    {},
    { store, host, runId: "r" },
  );
  return { ...setting, first, paid: [...setting.calls] };
}

test("a script that passed a limit stops at the same task on resume", async () => {
  const stall = stallScripts();
  const { first, resume, calls, paid } = await startLead();
  stall.mockRestore();
  expect(first.state.a).toContain("Too slow.");
  expect((await resume({ answers })).output).toEqual({ ...first.state, q: true });
  expect(calls).toEqual(paid);
});

test("a script that finished fails the replay in which it stalls, and no later one", async () => {
  const { resume, calls, paid } = await startLead();
  const stall = stallScripts();
  expect((await resume()).error.code).toBe("replay_mismatch");
  stall.mockRestore();
  expect((await resume({ answers })).status).toBe("complete");
  expect(calls).toEqual(paid);
});
