import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { commandTools } from "../../../src/adapters/tools/commands.js";
import { workspaceTools } from "../../../src/adapters/tools/workspace.js";
import { load, parse, run } from "../../../src/index.js";
import { scratchFolder } from "./calling.js";

const workflowOf = (...steps) => parse({ version: 1, name: "tools", steps });

describe("in a run", () => {
  it("a command sees what a tool node wrote, and its exit code is a value", async () => {
    const cwd = scratchFolder();
    const tools = { ...workspaceTools(cwd), ...commandTools({ count: "grep -c" }, { cwd }) };
    const workflow = await workflowOf(
      { node: "tool", label: "save", tool: "write", args: { path: "a", content: "{text}" } },
      { node: "tool", label: "hits", tool: "count", args: { args: ["refund", "a"] } },
    );
    const { status, state } = await run(workflow, { text: "hello" }, { host: { tools } });
    expect([status, state.hits]).toEqual(["complete", { exitCode: 1, stdout: "0\n", stderr: "" }]);
  });

  it.each([
    [false, "waiting"],
    [true, "failed"],
  ])("a command that times out with repeatable %s leaves it %s", async (repeatable, status) => {
    const slow = { run: "sleep 100", timeout: "50ms", repeatable };
    const tools = commandTools({ slow }, { cwd: scratchFolder() });
    const workflow = await workflowOf({ node: "tool", label: "wait", tool: "slow" });
    expect((await run(workflow, {}, { host: { tools } })).status).toBe(status);
  });

  it("a Markdown agent can use the tools of its file and no others", async () => {
    const folder = scratchFolder();
    const workspace = join(folder, "work");
    mkdirSync(workspace);
    writeFileSync(join(workspace, "a.txt"), "");
    writeFileSync(join(folder, "scout.md"), "---\ntools: Glob, Bash\n---\nLook around.");
    const steps = [{ node: "agent", label: "look", agent: "scout", state: ["topic"] }];
    const file = join(folder, "flow.json");
    writeFileSync(file, JSON.stringify({ version: 1, name: "look", agents: "scout.md", steps }));
    const toolCalls = [
      { id: "1", name: "write", args: { path: "b.txt", content: "" } },
      { id: "2", name: "find", args: { pattern: "*.txt" } },
    ];
    const agent = async ({ history: [turn] }) =>
      turn ? { value: turn.results[1].value } : { toolCalls };
    const host = { agent, tools: workspaceTools(workspace) };
    const { state } = await run(await load(file), { topic: "files" }, { host });
    expect(state.look).toBe("a.txt");
    expect(readdirSync(workspace)).toEqual(["a.txt"]);
  });
});
