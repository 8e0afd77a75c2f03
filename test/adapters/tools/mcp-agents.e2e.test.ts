// MCP servers as agents meet them: entries from Claude Code, whole servers, and what a model is shown.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { openHost } from "../../../src/adapters/index.js";
import { load, openStore, resume, run } from "../../../src/index.js";
import { docket, folder } from "../../support/cli.js";

const TEXT = 'Line "one"\nLine two';
const PNG = Buffer.alloc(150_000, 1).toString("base64");
const IMAGE = { type: "image", mimeType: "image/png", data: PNG };
const text = (text) => ({ type: "text", text });

const RESULTS = {
  read: { content: [text(TEXT)], structuredContent: { content: TEXT } },
  count: { content: [text('{ "n": 1 }')], structuredContent: { n: 1 } },
  screenshot: { content: [text("The page:"), IMAGE] },
  media: { content: [IMAGE], structuredContent: { content: [IMAGE] } },
  resources: {
    content: [
      { type: "resource", resource: { uri: "file:///a.txt", text: TEXT } },
      {
        type: "resource",
        resource: { uri: "file:///a.pdf", mimeType: "application/pdf", blob: "AAAA" },
      },
    ],
  },
  crash: { content: [IMAGE], isError: true },
  stall: new Promise(() => {}),
};

async function serverUrl() {
  const http = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const server = new Server({ name: "files", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({
      tools: Object.keys(RESULTS).map((name) => ({ name, inputSchema: { type: "object" } })),
    }));
    server.setRequestHandler(CallToolRequestSchema, ({ params }) => RESULTS[params.name]);
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => http.close().closeAllConnections());
  return `http://127.0.0.1:${http.address().port}/mcp`;
}

/** Its agent calls `tool` once, and answers with what it was shown. */
async function project(steps, { frontMatter = "tools: mcp__files", tool, entry } = {}) {
  const files = { type: "streamable-http", url: await serverUrl(), ...entry };
  const cwd = folder({
    "config.json": { mcpServers: { files } },
    "helper.md": `---\n${frontMatter}\n---\nHelp.`,
    "flow.json": { version: 1, name: "flow", agents: "helper.md", steps },
  });
  const agent = vi.fn(async ({ history }) => {
    if (history.length === 0 && tool)
      return { toolCalls: [{ id: "1", name: `mcp__files__${tool}`, args: {} }] };
    const { value, error } = history[0]?.results[0] ?? { value: "Nothing." };
    return {
      value: error ?? (typeof value === "string" ? value : `JSON ${JSON.stringify(value)}`),
    };
  });
  const workflow = await load(join(cwd, "flow.json"));
  const config = join(cwd, "config.json");
  const host = await openHost({ config, overrides: { agent }, workflows: [workflow] });
  onTestFinished(host.close);
  const offered = () =>
    agent.mock.calls[0][0].tools.map(({ name }) => name.replace("mcp__files__", ""));
  return { cwd, workflow, host, offered };
}

const HELP = { node: "agent", label: "help", agent: "helper", state: [] };
const NOTE = "[A file that cannot be shown here: image/png, 150000 bytes]";

function shownWithImage(text, name) {
  const $file = createHash("sha256").update(Buffer.from(PNG, "base64")).digest("hex");
  const files = [{ $file, name, mediaType: "image/png", size: 150_000 }];
  return `JSON ${JSON.stringify({ text, files })}`;
}

describe("an MCP result", () => {
  it.each([
    ["read", TEXT],
    ["count", 'JSON {"n":1}'],
    ["screenshot", shownWithImage("The page:", "image-2.png")],
    ["media", shownWithImage("", "image-1.png")],
    ["crash", NOTE],
    [
      "resources",
      `[file:///a.txt]\n${TEXT}\n[A file that cannot be shown here: file:///a.pdf, application/pdf, 3 bytes]`,
    ],
  ])("of %s reaches a model with no base64 and no escapes", async (tool, shown) => {
    const { workflow, host } = await project(HELP, { tool });
    expect((await run(workflow, {}, { host })).state.help).toBe(shown);
  });

  it("keeps its value for a tool node", async () => {
    const steps = ["read", "screenshot"].map((label) => ({ node: "tool", label, tool: label }));
    const { workflow, host } = await project(steps);
    expect((await run(workflow, {}, { host })).state).toEqual({
      read: { content: TEXT },
      screenshot: RESULTS.screenshot.content,
    });
  });

  it("is shown the same after a resume, and its run can be recorded", async () => {
    const { cwd, workflow, host } = await project(HELP, { tool: "read" });
    const store = openStore(join(cwd, ".docket"));
    const { runId, error } = await run(workflow, {}, { host, store, budget: { agentTurns: 1 } });
    expect(error.code).toBe("budget_exhausted");
    expect((await resume(runId, { host, store, budget: { agentTurns: 2 } })).state.help).toBe(TEXT);
    expect(await docket(["record", runId, "-o", "a.scenarios.yaml"], { cwd })).toMatchObject({
      code: 0,
    });
    expect(await docket(["test", "a.scenarios.yaml"], { cwd })).toMatchObject({ code: 0 });
  });
});

describe("an agent that names a whole server", () => {
  const ALL = Object.keys(RESULTS).sort();
  const allBut = (...names) => ALL.filter((name) => !names.includes(name));

  it.each([
    ["tools: mcp__files", ALL],
    ["tools: mcp__files__re*, mcp__files__read", ["read", "resources"]],
    [
      "tools: mcp__files__*\ndisallowedTools: mcp__files__crash, mcp__*__s*",
      allBut("crash", "screenshot", "stall"),
    ],
    ["tools: mcp__files\ndisallowedTools: mcp__*", []],
    ["tools: mcp__files\npermission:\n  mcp__files__crash: ask", allBut("crash")],
  ])("gets its tools with %j", async (frontMatter, tools) => {
    const { workflow, host, offered } = await project(HELP, { frontMatter });
    expect(workflow.diagnostics).toEqual([]);
    await run(workflow, {}, { host });
    expect(offered()).toEqual(tools);
  });

  it("cannot call a tool that is disallowed", async () => {
    const frontMatter = "tools: mcp__files\ndisallowedTools: mcp__files__read";
    const { workflow, host } = await project(HELP, { frontMatter, tool: "read" });
    const { state, usage } = await run(workflow, {}, { host });
    expect([state.help, usage.toolCalls]).toEqual([expect.stringMatching(/is not available/), 0]);
  });

  it("waits for the approval of one of them", async () => {
    const { cwd, workflow, host } = await project({ ...HELP, approve: ["read"] }, { tool: "read" });
    const store = openStore(join(cwd, ".docket"));
    expect(await run(workflow, {}, { host, store })).toMatchObject({
      status: "waiting",
      usage: { toolCalls: 0 },
    });
  });

  it("runs without one that is not configured, and warns", async () => {
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const { workflow, host, offered } = await project(HELP, { frontMatter: "tools: mcp__other" });
    expect((await run(workflow, {}, { host })).status).toBe("complete");
    expect(offered()).toEqual([]);
    expect(warn.mock.calls[0][0]).toContain("mcp__other__*");
  });
});

it("a server's timeout leaves the outcome of a call unknown", async () => {
  const steps = { node: "tool", label: "slow", tool: "stall" };
  const { cwd, workflow, host } = await project(steps, { entry: { timeout: 1000 } });
  const { questions } = await run(workflow, {}, { host, store: openStore(join(cwd, ".docket")) });
  expect(questions[0].question).toContain("within 1000 ms");
});
