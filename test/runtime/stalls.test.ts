// Whether code keeps to its limits depends on the machine, which these tests stand in for.
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { load, run } from "../../src/index.js";
import { SANDBOX_RESTARTED } from "../../src/protocol/sandbox.js";
import { runCode } from "../../src/sandbox/code.js";
import { openScript } from "../../src/sandbox/script.js";
import { folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";
import { askNode, journaled, toolNode } from "./journaled.js";

vi.mock("../../src/sandbox/code.js", { spy: true });
vi.mock("../../src/sandbox/script.js", { spy: true });
afterEach(() => vi.resetAllMocks());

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
  vi.mocked(runCode).mockResolvedValueOnce(stopped(code));
  const first = await run(steps);
  expect((await resume({ answers })).output).toEqual({ ...first.state, q: true });
  expect(calls).toEqual(["refund"]);
});

test("a timeout that nothing took gets another try", async () => {
  const { run, resume } = journaled();
  vi.mocked(runCode).mockResolvedValueOnce(stopped("code_timeout"));
  expect((await run({ ...steps[0], failedAs: undefined })).error.code).toBe("code_timeout");
  expect((await resume()).output).toEqual({ sum: 2 });
});

test("code that finished does not take the other branch when a replay stalls", async () => {
  const { run, resume, calls } = journaled({ tools });
  await run(steps);
  const stall = vi.mocked(runCode).mockResolvedValue(stopped("code_timeout"));
  expect((await resume()).error).toMatchObject({ code: "replay_mismatch", address: "sum" });
  stall.mockReset().mockResolvedValueOnce(stopped("code_timeout"));
  expect((await resume({ answers })).output).toMatchObject({ sum: 2, problem: null });
  expect(calls).toEqual(["ship"]);
});

/** Makes each script stop at a limit as its first task comes back. */
function stallScripts() {
  return vi.mocked(openScript).mockReturnValue({
    start: async () => ({ tasks: [{ agent: "aide", description: "x" }] }),
    settle: async () => ({ tasks: [], result: { error: `Too slow.\n${SANDBOX_RESTARTED}` } }),
    close() {},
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
  stall.mockReset();
  expect(first.state.a).toContain("Too slow.");
  expect((await resume({ answers })).output).toEqual({ ...first.state, q: true });
  expect(calls).toEqual(paid);
});

test("a script that finished fails the replay in which it stalls, and no later one", async () => {
  const { resume, calls, paid } = await startLead();
  const stall = stallScripts();
  expect((await resume()).error.code).toBe("replay_mismatch");
  stall.mockReset();
  expect((await resume({ answers })).status).toBe("complete");
  expect(calls).toEqual(paid);
});
