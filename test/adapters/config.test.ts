import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readConfig } from "../../src/adapters/config.js";
import { folder } from "../support/cli.js";

const read = (text) =>
  readConfig(join(folder({ "docket.config.yaml": text }), "docket.config.yaml"));

function problemsOf(text) {
  try {
    return expect.unreachable(JSON.stringify(read(text)));
  } catch (error) {
    return error.diagnostics.map(({ line, column, message }) => `${line}:${column} ${message}`);
  }
}

describe("a config file", () => {
  it("reads the same with a byte order mark and CRLF", () => {
    expect(read("\uFEFFmodels:\r\n  agent: ollama/qwen3:8b\r\n")).toEqual({
      models: { agent: "ollama/qwen3:8b" },
    });
  });

  it.each(["", "# models: {}\n", "commands:\n  # test: npm test\n"])(
    "may be as empty as %j",
    (text) => {
      expect(read(text)).toEqual({});
    },
  );

  it.each([
    ["model: {}", /^1:1 "model" is not a known key. Did you mean "models"/],
    ["- a", /must be an object/],
    ["concurrency: 0", /^1:14 "concurrency" must be at least 1/],
    ["providers: { lab: {} }", /^1:14 .*needs "baseUrl"/],
    ["providers: { a/b: { baseUrl: x } }", /has a name with a slash/],
    ["providers: { openai: { type: antropic } }", /Did you mean "anthropic"/],
    ["models: { agent: opnai/gpt-5 }", /^1:18 .*unknown provider "opnai". Did you mean "openai"/],
    ["models: { agent: openai }", /names no model/],
    ["aliases: { a: a }", /leads back to itself/],
    ["prices: { qwen3: { input: 1, output: 2 } }", /^1:11 .*neither provider\/model nor an alias/],
    ["prices: { ollama: { input: 1 } }", /needs "output"/],
    ["commands: { test: { rnu: npm test } }", /^1:21 .*Did you mean "run"/],
    ["commands: { test: 5 }", /must be text or a list/],
    ["mcpServers: { crm: { type: http } }", /needs "url"/],
    ["mcpServers: { crm: { args: [] } }", /needs "command"/],
  ])("with %s has one mistake", (text, problem) => {
    expect(problemsOf(text)).toEqual([expect.stringMatching(problem)]);
  });

  it("reports each alias of a circle", () => {
    expect(problemsOf("aliases: { a: b, b: a }")).toHaveLength(2);
  });

  it.each(["apiKey", "apiKeyEnv"])("does not repeat a key that was pasted in as %s", (field) => {
    const pasted = () => read(`providers:\n  openai:\n    ${field}: sk-proj-0123456789`);
    expect(pasted).toThrow(/docket.config.yaml:3:/);
    expect(pasted).not.toThrow(/0123456789/);
  });
});
