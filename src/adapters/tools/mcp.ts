// The tools of MCP servers, as a host's tools.
import { resolve } from "node:path";
import type { CallToolResult, Tool as ListedTool } from "@modelcontextprotocol/sdk/types.js";
import { LONGEST_WAIT_MS } from "../../base/duration.js";
import { DocketError, messageOf } from "../../base/errors.js";
import { type Json, type JsonObject, mapText } from "../../base/json.js";
import {
  contentRedactor,
  type Environment,
  keysIn,
  redactor,
  valuesIn,
} from "../../base/secrets.js";
import { quote } from "../../base/wording.js";
import { CallError } from "../../protocol/call-error.js";
import type { Tool, ToolContext } from "../../protocol/host.js";
import { expand } from "../variables.js";
import type { McpConnection, McpServer } from "./mcp-connection.js";
import { contentText, modelView, resultValue } from "./mcp-results.js";

export type { McpServer };

interface McpOptions {
  /** Where `${VAR}` is looked up. Default: `process.env`. */
  env?: Environment;
  /** Where servers start, and what their own `cwd` is relative to. */
  cwd?: string;
}

interface Server {
  name: string;
  start(): Promise<ListedTool[]>;
  call(tool: string, args: JsonObject, context: ToolContext): Promise<Json>;
  close(): Promise<void>;
}

/** `fetch` says only "fetch failed", and keeps the reason in `cause`. */
function reasonOf(error: unknown): string {
  const reason = messageOf((error as Error).cause ?? "") || messageOf(error);
  return reason.trim().replace(/\.$/, "");
}

/** Claude Code ignores a shorter timeout, which was most likely meant as seconds. */
const SHORTEST_TIMEOUT_MS = 1_000;

function deadlineOf({ timeout = 0 }: McpServer): AbortSignal | undefined {
  if (timeout < SHORTEST_TIMEOUT_MS) return undefined;
  return AbortSignal.timeout(Math.min(Math.ceil(timeout), LONGEST_WAIT_MS));
}

function defineServer(name: string, written: McpServer, options: McpOptions): Server {
  const owner = `The MCP server ${quote(name)}`;
  const used: Environment = {};
  const fill = (text: string): string => expand(text, options.env ?? process.env, owner, used);
  const config = mapText(written as Json, fill) as McpServer;
  if ("command" in config) config.cwd = resolve(options.cwd ?? ".", config.cwd ?? ".");

  // A result may well hold a folder or a host name that came from a variable, but never a key.
  const keys = [keysIn(("url" in config ? config.headers : config.env) ?? {}), keysIn(used)];
  const redactResult = contentRedactor(...keys);
  const redactError = redactor(...keys, valuesIn(used));

  let latest: McpConnection | undefined;
  let opening: Promise<McpConnection> | undefined;
  let closed = false;

  function explain(what: string, error: unknown): string {
    const said = latest?.closed && latest.lastWords();
    return `${owner} ${what}: ${redactError(reasonOf(error))}.${said ? ` It wrote:\n${said}` : ""}`;
  }

  async function open(): Promise<McpConnection> {
    const { McpConnection } = await import("./mcp-connection.js");
    if (closed) throw new Error("it has been closed");
    latest = new McpConnection(config, redactError);
    await latest.open();
    return latest;
  }

  /** A server that went away is started again by the next call. */
  function connection(): Promise<McpConnection> {
    if (!opening && latest && !latest.closed) return Promise.resolve(latest);
    opening ??= open().finally(() => {
      opening = undefined;
    });
    return opening;
  }

  return {
    name,
    async start() {
      try {
        return await (await connection()).listTools();
      } catch (error) {
        throw new DocketError("mcp_unavailable", explain("cannot be used", error));
      }
    },
    async call(tool, args, { signal, showModel }) {
      let result: CallToolResult;
      let deadline: AbortSignal | undefined;
      try {
        const live = await connection();
        deadline = deadlineOf(config);
        result = await live.call(
          tool,
          args,
          deadline ? AbortSignal.any([signal, deadline]) : signal,
        );
      } catch (error) {
        signal.throwIfAborted();
        if (deadline?.aborted) {
          const message = `${owner} gave no result for ${quote(tool)} within ${config.timeout} ms (its timeout).`;
          throw new CallError("timeout", message);
        }
        const message = explain(`gave no result for ${quote(tool)}`, error);
        throw error instanceof CallError ? new CallError(error.code, message) : new Error(message);
      }
      if (result.isError) {
        const said = contentText(result.content) || JSON.stringify(result.structuredContent);
        throw new Error(redactError(said ?? "It failed."));
      }
      const shown = showModel && modelView(result);
      if (shown) showModel?.(redactResult(shown.text), shown.images);
      return mapText(resultValue(result), redactResult);
    },
    async close() {
      closed = true;
      await latest?.close();
    },
  };
}

/** `result` is the schema that the server declares for its results. Only the checker reads it. */
export type McpTool = Tool & { result: JsonObject | undefined };

function toolOf(server: Server, listed: ListedTool): McpTool {
  const { name, description, annotations, inputSchema, outputSchema } = listed;
  return {
    ...(description && { description }),
    parameters: inputSchema as JsonObject,
    result: outputSchema as JsonObject | undefined,
    repeatable: annotations?.readOnlyHint === true || annotations?.idempotentHint === true,
    run: (args: JsonObject | undefined, context) => server.call(name, args ?? {}, context),
  };
}

/**
 * Starts the servers and lists their tools, each as `mcp__server__tool` and, unless another
 * server has one of that name, as `tool`. Call `close` when the runs that use them have ended.
 */
export async function mcpTools(
  servers: Record<string, McpServer>,
  options: McpOptions = {},
): Promise<{ tools: Record<string, Tool>; close(): Promise<void> }> {
  const all = Object.entries(servers).map(([name, server]) => defineServer(name, server, options));
  const close = async (): Promise<void> => {
    await Promise.allSettled(all.map((server) => server.close()));
  };

  async function toolsOf(server: Server): Promise<{ bare: string; full: string; tool: Tool }[]> {
    return (await server.start()).map((listed) => ({
      bare: listed.name,
      full: `mcp__${server.name}__${listed.name}`,
      tool: toolOf(server, listed),
    }));
  }

  try {
    const found = (await Promise.all(all.map(toolsOf))).flat();
    const unambiguous = found.filter((one) =>
      found.every((other) => other === one || other.bare !== one.bare),
    );
    const tools = Object.fromEntries([
      ...unambiguous.map(({ bare, tool }) => [bare, tool]),
      ...found.map(({ full, tool }) => [full, tool]),
    ]);
    return { tools, close };
  } catch (error) {
    await close();
    throw error;
  }
}
