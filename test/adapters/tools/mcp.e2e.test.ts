import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { mcpTools } from "../../../src/adapters/tools/mcp.js";
import { call, eventually, isRunning, pidIn, scratchFolder } from "./calling.js";
import { createServer } from "./fixtures/server.mjs";

const STDIO = {
  command: process.execPath,
  args: [fileURLToPath(new URL("fixtures/server.mjs", import.meta.url))],
};
const TOKEN = "made-up/token";

async function connect(servers, env = {}, cwd = scratchFolder()) {
  const connected = await mcpTools(servers, { env, cwd });
  onTestFinished(connected.close);
  return { ...connected, cwd };
}

async function httpServer(options = {}) {
  const sessions = new Map();
  const hooks = { drop: () => http.closeAllConnections(), onWait: vi.fn(), onCancel: vi.fn() };
  const http = createHttpServer(async (request, response) => {
    const { authorization, "mcp-session-id": id } = request.headers;
    if (authorization !== `Bearer ${TOKEN}`) {
      return response.writeHead(401).end(`Refused ${authorization} at ${request.url}`);
    }
    if (id && !sessions.has(id)) return response.writeHead(404).end();
    const transport =
      sessions.get(id) ??
      new StreamableHTTPServerTransport({
        ...options,
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (started) => void sessions.set(started, transport),
        onsessionclosed: (ended) => void sessions.delete(ended),
      });
    if (!id) await createServer(hooks).connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => http.close().closeAllConnections());
  const url = `http://127.0.0.1:${http.address().port}/mcp`;
  return { ...hooks, sessions, config: { url, headers: { Authorization: `Bearer ${TOKEN}` } } };
}

describe.each([
  ["stdio", async () => STDIO],
  ["HTTP with streams", async () => (await httpServer()).config],
  ["HTTP with JSON", async () => (await httpServer({ enableJsonResponse: true })).config],
])("an MCP server over %s", (_, start) => {
  it("offers every page of its tools, and gives their values and failures", async () => {
    const { tools } = await connect({ one: await start() });
    expect(Object.keys(tools)).toHaveLength(18);
    expect(tools.mcp__one__wait).toBe(tools.wait);
    expect(tools.echo.description).toBe("The echo tool.");
    expect([tools.echo, tools.add, tools.fail].map((t) => t.repeatable)).toEqual([
      true,
      true,
      false,
    ]);

    expect(await call(tools.echo, { say: "返金" })).toBe("返金");
    expect(await call(tools.add, { a: 1, b: 2 })).toEqual({ sum: 3 });
    expect(await call(tools.image)).toEqual([
      { type: "image", mimeType: "image/png", data: "AAAA" },
    ]);
    expect((await call(tools.big)).length).toBe(5_000_000);
    await expect(call(tools.fail, { say: "No such order." })).rejects.toThrow(/^No such order\.$/);
    const thrown = await call(tools.throws).catch((error) => error);
    expect([thrown.code, thrown.message]).toEqual([undefined, expect.stringContaining("broken")]);
  });

  it("leaves the outcome unknown if it is lost in a call, and serves the next", async () => {
    const { tools } = await connect({ one: await start() });
    await expect(call(tools.drop)).rejects.toMatchObject({ code: "outcome_unknown" });
    expect(await call(tools.echo, { say: "back" })).toBe("back");
  });
});

describe("MCP servers", () => {
  it("share no bare name", async () => {
    const { config } = await httpServer();
    const { tools } = await connect({ a: config, b: config });
    const names = Object.keys(tools).filter((name) => name.endsWith("echo"));
    expect(names).toEqual(["mcp__a__echo", "mcp__b__echo"]);
  });

  it("are told when a call is aborted, and when their session ends", async () => {
    const server = await httpServer();
    const { tools, close } = await connect({ one: server.config });
    const controller = new AbortController();
    const calling = call(tools.wait, {}, controller.signal);
    await eventually(() => server.onWait).toHaveBeenCalled();
    controller.abort(new Error("stop"));
    await expect(calling).rejects.toThrow("stop");
    await eventually(() => server.onCancel).toHaveBeenCalled();
    await close();
    expect(server.sessions.size).toBe(0);
  });

  it("get a new session after forgetting one", async () => {
    const server = await httpServer();
    const { tools } = await connect({ one: server.config });
    server.sessions.clear();
    await expect(call(tools.echo, { say: "a" })).rejects.not.toHaveProperty("code");
    expect(await call(tools.echo, { say: "b" })).toBe("b");
  });

  it("get their variables, whose keys stay out of results, and end when closed", async () => {
    const env = { A: "${FOLDER}", B: "${NONE:-plain}", C: "${MY_TOKEN}" };
    const { tools, close, cwd } = await connect(
      { one: { ...STDIO, env } },
      { FOLDER: "/srv/files", MY_TOKEN: TOKEN },
    );
    const values = ["A", "B", "C", "MY_TOKEN"].map((name) => call(tools.variable, { name }));
    expect(await Promise.all(values)).toEqual(["/srv/files", "plain", "${MY_TOKEN}", "unset"]);
    await close();
    expect(isRunning(await pidIn(join(cwd, "pid")))).toBe(false);
    await expect(call(tools.echo, { say: "a" })).rejects.toThrow("has been closed");
  });

  it("are all closed when one cannot start, whose last words are shown", async () => {
    const cwd = scratchFolder();
    const script = 'until [ -s pid ]; do sleep 0.1; done; echo "bad login $0" >&2';
    const bad = { command: "sh", args: ["-c", script, "${LOGIN}"] };
    await expect(connect({ good: STDIO, bad }, { LOGIN: TOKEN }, cwd)).rejects.toThrow(
      /^The MCP server "bad" cannot be used: .*\nbad login \$\{LOGIN\}$/,
    );
    expect(isRunning(await pidIn(join(cwd, "pid")))).toBe(false);
  });

  it("never put a variable's value in an error", async () => {
    const { url } = (await httpServer()).config;
    const server = { url: `${url}?k=\${WRONG}`, headers: { Authorization: "Bearer ${WRONG}" } };
    await expect(connect({ one: server }, { WRONG: "not-the-token" })).rejects.toThrow(
      "Refused Bearer ${WRONG} at /mcp?k=${WRONG}",
    );
  });

  it.each([
    [{ command: "${NONE}" }, "needs NONE, which is not set"],
    [{ command: "./gone" }, 'there is no program "./gone"'],
    [{ ...STDIO, cwd: "gone" }, "there is no folder"],
    [{ url: "not a url" }, "Invalid URL"],
  ])("say what is wrong with %j", async (server, problem) => {
    await expect(connect({ one: server })).rejects.toThrow(problem);
  });
});
