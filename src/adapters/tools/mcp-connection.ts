// One live connection to an MCP server. This file loads the SDK, so it is imported on first use.
import { AsyncLocalStorage } from "node:async_hooks";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { setTimeout as delay } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  type CallToolResult,
  CallToolResultSchema,
  type Tool as ListedTool,
  ListToolsResultSchema,
  McpError,
  ToolSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { LONGEST_WAIT_MS } from "../../base/duration.js";
import { messageOf } from "../../base/errors.js";
import type { Json, JsonObject } from "../../base/json.js";
import { CallError } from "../../protocol/call-error.js";
import { mendedParameters } from "../../schema/dialects.js";
import { cappedStream } from "./capped.js";
import { exactResponse, withExactNumbers } from "./mcp-numbers.js";
import { killOnExit } from "./processes.js";

export type McpServer = { timeout?: number } & (
  | { type?: "stdio"; command: string; args?: string[]; env?: Record<string, string>; cwd?: string }
  | { type?: "http" | "streamable-http"; url: string; headers?: Record<string, string> }
);

const { version } = createRequire(import.meta.url)("../../../package.json");

/** The SDK's own refuses the whole list for one tool's slip. Only a name is needed here. */
const TOOL_LIST = ListToolsResultSchema.extend({
  tools: z.array(
    z
      .object({
        name: z.string(),
        description: ToolSchema.shape.description.catch(undefined),
        annotations: ToolSchema.shape.annotations.catch(undefined),
        inputSchema: z.unknown().optional(),
        outputSchema: ToolSchema.shape.outputSchema.catch(undefined),
      })
      .optional()
      .catch(undefined),
  ),
  nextCursor: z.string().nullish(),
});

const STDERR_CHARACTERS = 1_000;
const GOODBYE_MS = 1_000;

/**
 * The call that the SDK is working for. When the HTTP stream that should bring a reply ends without
 * one, the SDK goes on waiting, so we watch the stream ourselves.
 */
const currentCall = new AsyncLocalStorage<{ resumable: boolean; lost: AbortController }>();

async function watchedFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  const call = currentCall.getStore();
  const response = await exactResponse(await fetch(url, init));
  if (call && response.headers.get("content-type")?.includes("text/event-stream")) {
    // The SDK reads its copy of the stream first, so a reply that did come wins.
    const ended = (): void => void setImmediate(() => call.resumable || call.lost.abort());
    response.clone().body?.pipeTo(new WritableStream()).then(ended, ended);
  }
  return response;
}

/** Whether the server turned a request down, or never got it. */
function isKnownFailure(error: unknown): boolean {
  if (error instanceof McpError) return true;
  if (error instanceof StreamableHTTPError) return Math.floor((error.code ?? 0) / 100) === 4;
  const code = (error as { cause?: NodeJS.ErrnoException }).cause?.code;
  return code === "ECONNREFUSED" || code === "ENOTFOUND";
}

export class McpConnection {
  closed = false;
  readonly #client = new Client({ name: "docket", version });
  readonly #transport: StdioClientTransport | StreamableHTTPClientTransport;
  readonly #stderr: ReturnType<typeof cappedStream>;
  #release: (() => void) | undefined;

  constructor(server: McpServer, redact: (text: string) => string) {
    this.#stderr = cappedStream(redact);
    if ("url" in server) {
      const options = { requestInit: { headers: server.headers }, fetch: watchedFetch };
      this.#transport = new StreamableHTTPClientTransport(new URL(server.url), options);
    } else {
      // Spawning would blame the program.
      if (server.cwd && !existsSync(server.cwd))
        throw new Error(`there is no folder ${server.cwd}`);
      this.#transport = withExactNumbers(new StdioClientTransport({ ...server, stderr: "pipe" }));
      this.#transport.stderr?.on("data", (chunk) => this.#stderr.add(String(chunk)));
    }
    this.#client.onclose = () => {
      this.closed = true;
      this.#release?.();
    };
    this.#client.onerror = ({ message }) => {
      if (message.startsWith("Maximum reconnection")) currentCall.getStore()?.lost.abort();
    };
  }

  async open(): Promise<void> {
    const connecting = this.#client.connect(this.#transport);
    const pid = this.#transport instanceof StdioClientTransport && this.#transport.pid;
    if (pid) this.#release = killOnExit(pid);
    try {
      await connecting;
    } catch (error) {
      await this.close();
      const { code, path } = error as NodeJS.ErrnoException;
      throw code === "ENOENT" ? new Error(`there is no program "${path}"`) : error;
    }
  }

  async listTools(): Promise<ListedTool[]> {
    if (!this.#client.getServerCapabilities()?.tools) return [];
    const pages = new Map<string | undefined, ListedTool[]>();
    let cursor: string | undefined;
    do {
      if (pages.has(cursor)) throw new Error("its list of tools goes round in a circle");
      const request = { method: "tools/list", params: { cursor } };
      const page = await this.#client.request(request, TOOL_LIST);
      const tools = page.tools.flatMap((tool) =>
        tool ? { ...tool, inputSchema: mendedParameters(tool.inputSchema as Json) } : [],
      );
      pages.set(cursor, tools as ListedTool[]);
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
    return [...pages.values()].flat();
  }

  /** Throws a `CallError` when nobody can tell whether the tool ran. */
  async call(name: string, args: JsonObject, signal: AbortSignal): Promise<CallToolResult> {
    const call = { resumable: false, lost: new AbortController() };
    // The SDK never lets go of a signal, and would cancel a call that has long finished.
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const causes = [signal, call.lost.signal];
    signal.throwIfAborted();
    for (const cause of causes) cause.addEventListener("abort", abort);
    try {
      const request = { method: "tools/call", params: { name, arguments: args } };
      return await currentCall.run(call, () =>
        this.#client.request(request, CallToolResultSchema, {
          signal: stop.signal,
          // The node's `timeout` decides, not the SDK's minute.
          timeout: LONGEST_WAIT_MS,
          onresumptiontoken: () => {
            call.resumable = true;
          },
        }),
      );
    } catch (error) {
      signal.throwIfAborted();
      const lost = this.closed || call.lost.signal.aborted;
      // The server has forgotten the session, so the next call starts another.
      if (error instanceof StreamableHTTPError && error.code === 404) await this.close();
      if (!lost && isKnownFailure(error)) throw error;
      throw new CallError("outcome_unknown", lost ? "the connection was lost" : messageOf(error));
    } finally {
      for (const cause of causes) cause.removeEventListener("abort", abort);
    }
  }

  /** The end of what the server's process wrote to stderr, which is often the only clue. */
  lastWords(): string {
    return this.#stderr.text().trim().slice(-STDERR_CHARACTERS);
  }

  async close(): Promise<void> {
    if (!this.closed && this.#transport instanceof StreamableHTTPClientTransport) {
      const goodbye = this.#transport.terminateSession().catch(() => {});
      await Promise.race([goodbye, delay(GOODBYE_MS, undefined, { ref: false })]);
    }
    this.closed = true;
    await this.#client.close();
  }
}
