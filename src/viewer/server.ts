// The viewer's server. It listens on loopback, and answers no page but its own.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { DocketError, messageOf } from "../base/errors.js";
import { isObject } from "../base/json.js";
import { parseExactJson } from "../base/numbers.js";
import { viewerPage } from "./document.js";
import { packRun } from "./run-data.js";
import type { Decision, RunSource } from "./source.js";

export interface Viewer {
  url: string;
  close(): void;
}

const MAX_ANSWER_BYTES = 1024 * 1024;
/** With any port, so that a tunnel works. Another name may be a page's own, pointed at loopback. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;
const STATUS_CODES: Record<string, number> = { forbidden: 403, not_found: 404, unknown_run: 404 };
const HEADERS = {
  "cache-control": "no-store",
  // The rest of the policy is in the page, which keeps it when it is a file.
  "content-security-policy": "frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

function checkCaller({ headers: { host = "", origin } }: IncomingMessage): void {
  if (LOOPBACK.test(host) && (origin === undefined || origin === `http://${host}`)) return;
  throw new DocketError("forbidden", "The viewer only answers its own page, on this machine.");
}

function refuse(message: string): never {
  throw new DocketError("invalid_request", message);
}

async function readDecision(request: IncomingMessage): Promise<Decision> {
  const { "content-type": type = "", "content-length": length } = request.headers;
  // No other site's form can send this type, and its scripts would have to ask first.
  if (!/^application\/json\b/i.test(type)) refuse("An answer must be sent as application/json.");
  if (!(Number(length) <= MAX_ANSWER_BYTES))
    refuse("An answer must state a length of at most 1 MB.");
  const body: unknown = await text(request)
    .then(parseExactJson)
    .catch((error) => refuse(`The request is not JSON: ${messageOf(error)}`));
  if (isObject(body) && typeof body.runId === "string" && typeof body.address === "string") {
    const { runId, address, value, retry } = body;
    if (value !== undefined) return { runId, address, value };
    if (retry === true) return { runId, address, retry };
  }
  return refuse("The request must have runId, address, and either value or retry.");
}

async function callApi(source: RunSource, request: IncomingMessage, url: URL): Promise<unknown> {
  switch (`${request.method} ${url.pathname}`) {
    case "GET /api/runs":
      return source.list();
    case "GET /api/run": {
      const cursor = Number(url.searchParams.get("cursor"));
      if (!Number.isSafeInteger(cursor) || cursor < 0) refuse("The cursor must be a whole number.");
      return packRun(await source.read(url.searchParams.get("id") ?? "", cursor), cursor === 0);
    }
    case "POST /api/answer":
      await source.answer(await readDecision(request));
      return {};
    default:
      throw new DocketError("not_found", "There is no such page.");
  }
}

function send(response: ServerResponse, status: number, type: string, body: string): void {
  response.writeHead(status, { ...HEADERS, "content-type": `${type}; charset=utf-8` }).end(body);
}

/** Port 0 is any that is free. */
export async function startViewer(source: RunSource, port: number): Promise<Viewer> {
  const page = viewerPage();
  const server = createServer(async (request, response) => {
    try {
      checkCaller(request);
      const url = new URL(request.url ?? "/", "http://localhost");
      if (request.method === "GET" && url.pathname === "/") send(response, 200, "text/html", page);
      else
        send(
          response,
          200,
          "application/json",
          JSON.stringify(await callApi(source, request, url)),
        );
    } catch (error) {
      const known = error instanceof DocketError;
      const body = {
        error: { code: known ? error.code : "internal_error", message: messageOf(error) },
      };
      const status = known ? (STATUS_CODES[error.code] ?? 400) : 500;
      send(response, status, "application/json", JSON.stringify(body));
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error) => {
    const cause = error.code === "EADDRINUSE" ? "it is in use" : messageOf(error);
    throw new DocketError("port_unavailable", `Cannot listen on port ${port}: ${cause}.`);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
