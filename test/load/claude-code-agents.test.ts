import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openHost } from "../../src/adapters/index.js";
import { load } from "../../src/index.js";
import { folder } from "../support/cli.js";

async function loadAgent(frontMatter, path = "agents/helper.md") {
  const cwd = folder({
    [path]: `---\nname: helper\n${frontMatter}\n---\nHelp.\n`,
    "flow.json": {
      version: 1,
      name: "flow",
      agents: path,
      steps: { node: "agent", label: "help", agent: "helper", state: [] },
    },
  });
  const workflow = await load(join(cwd, "flow.json"));
  const codes = workflow.diagnostics.map(({ code }) => code);
  return { workflow, codes, tools: workflow.definition.agents.helper.tools };
}

describe("a model with no provider", () => {
  const env = { ANTHROPIC_API_KEY: "made-up", OPENAI_API_KEY: "made-up" };

  it.each([
    ["sonnet", "anthropic/claude-sonnet-5-5"],
    ["Opus", "anthropic/claude-opus-5-5"],
    ["sonnet[1m]", "anthropic/claude-sonnet-5-5"],
    ["claude-opus-4-8", "anthropic/claude-opus-4-8"],
    ["gpt-5.1", "openai/gpt-5.1"],
    ["smart", "anthropic/claude-opus-5-5"],
    ["haiku", "ollama/small"],
  ])("%s means %s", async (name, meant) => {
    const config = { aliases: { smart: "opus", haiku: "ollama/small" } };
    const host = await openHost({ config, env });
    expect(host.resolveModel("agent", name)).toBe(meant);
  });

  it("is not sent to a hosted service if it is a local model's", async () => {
    const host = await openHost({ env });
    expect(() => host.resolveModel("agent", "gpt-oss:20b")).toThrow(/neither provider\/model/);
  });
});

describe("an agent's file from Claude Code", () => {
  it.each([
    ["model: sonnet", "agents/helper.md"],
    ["description: Helps.", ".claude/agents/helper.md"],
  ])("is told that with no tools it can only read: %s in %s", async (frontMatter, path) => {
    expect(await loadAgent(frontMatter, path)).toMatchObject({
      codes: ["default-tools"],
      tools: ["read", "grep", "find", "ls"],
    });
  });

  it("has no warning once it names its tools", async () => {
    expect((await loadAgent("model: sonnet\ntools: *")).codes).toEqual([]);
  });

  it("runs without that program's own tools, and keeps a host's of a like name", async () => {
    expect(await loadAgent("tools: Read, Monitor, CronCreate, monitor")).toMatchObject({
      codes: ["unsupported-tool", "unsupported-tool"],
      tools: ["read", "monitor"],
    });
  });
});
