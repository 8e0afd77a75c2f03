// Speaks MCP over stdio. The SDK's low-level server is used because our tools have JSON Schemas.
import { readFileSync } from "node:fs";
import { Transform } from "node:stream";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListResourcesRequestSchema,
  ListToolsRequestSchema,
  McpError,
  ReadResourceRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { DocketError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import { lineRewriter } from "../base/lines.js";
import { withLongNumbersQuoted } from "../base/numbers.js";
import { didYouMean, quote } from "../base/wording.js";
import { misfit } from "../schema/fit.js";
import type { Offer, Request } from "./offer.js";
import { trackProgress } from "./progress.js";

const SPEC_PAGES = ["documents", "nodes", "judges", "agents", "runs"];

function byName(offers: readonly Offer[]): Map<string, Offer> {
  const named = new Map<string, Offer>();
  for (const offer of offers) {
    const { name } = offer.tool;
    if (named.has(name))
      throw new DocketError(
        "duplicate_tool",
        `Two tools would be named ${quote(name)}. Give a workflow another name.`,
      );
    named.set(name, offer);
  }
  return named;
}

async function callOffer(
  offer: Offer,
  args: JsonObject,
  request: Request,
): Promise<CallToolResult> {
  try {
    const problem =
      !offer.checksArguments &&
      misfit(offer.tool.inputSchema as JsonObject, args, "The call", { forPerson: true });
    if (problem) throw new DocketError("invalid_arguments", problem);
    const { result, isError } = await offer.call(args, request);
    return {
      content: [{ type: "text", text: JSON.stringify(result) }],
      structuredContent: { ...result },
      isError,
    };
  } catch (error) {
    if (!(error instanceof DocketError)) throw error;
    return { content: [{ type: "text", text: error.message }], isError: true };
  }
}

function serveSpec(server: Server): void {
  const resources = SPEC_PAGES.map((name) => ({
    name,
    uri: `docket://spec/${name}.md`,
    title: `The Docket language: ${name}`,
    mimeType: "text/markdown",
  }));
  server.setRequestHandler(ListResourcesRequestSchema, () => ({ resources }));
  server.setRequestHandler(ReadResourceRequestSchema, ({ params: { uri } }) => {
    const page = resources.find((resource) => resource.uri === uri);
    if (!page) throw new McpError(ErrorCode.InvalidParams, `There is no resource ${quote(uri)}.`);
    const text = readFileSync(new URL(`../../spec/${page.name}.md`, import.meta.url), "utf8");
    return { contents: [{ uri, mimeType: page.mimeType, text }] };
  });
}

/** The SDK would round a long id as it parses a message, which is one line. */
function quotingLongNumbers(): Transform {
  const lines = lineRewriter(withLongNumbersQuoted);
  return new Transform({ transform: (chunk, _, done) => done(null, lines(chunk)) });
}

/** Serves until the client leaves or `signal` aborts. Runs under way are cancelled, and can be resumed. */
export async function serve(
  offers: readonly Offer[],
  version: string,
  signal: AbortSignal,
): Promise<void> {
  const named = byName(offers);
  const active = new Set<Promise<unknown>>();
  const server = new Server(
    { name: "docket", version },
    { capabilities: { tools: {}, resources: {} } },
  );
  serveSpec(server);
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: offers.map(({ tool }) => tool),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
    const offer = named.get(params.name);
    if (!offer) {
      throw new McpError(
        ErrorCode.InvalidParams,
        `There is no tool ${quote(params.name)}.${didYouMean(params.name, named.keys())}`,
      );
    }
    const progressToken = params._meta?.progressToken;
    const { watch, stop } = trackProgress((progress, message) => {
      if (progressToken === undefined) return;
      // A client that has left needs no progress.
      extra
        .sendNotification({
          method: "notifications/progress",
          params: { progressToken, progress, message },
        })
        .catch(() => {});
    });
    const call = callOffer(offer, (params.arguments ?? {}) as JsonObject, {
      signal: extra.signal,
      watch,
    });
    active.add(call);
    try {
      return await call;
    } finally {
      stop();
      active.delete(call);
    }
  });

  const left = new Promise((resolve) => {
    process.stdin.once("end", resolve);
    signal.addEventListener("abort", resolve);
  });
  const input = process.stdin.pipe(quotingLongNumbers());
  await server.connect(new StdioServerTransport(input));
  await left;
  process.stdin.unpipe(input).pause();
  // Closing aborts the signal of every request.
  await server.close();
  await Promise.allSettled(active);
}
