// Responses that are good, but that the AI SDK would fail to read.
import type { APICallError } from "ai";
import { isObject, type Json, member, valueAt } from "../../base/json.js";
import type { CurrentModel } from "./chat.js";
import { parseJson } from "./reply-text.js";
import type { Fetch } from "./transport.js";

/** Thrown where a stream was asked for and the reply came in one piece. It is paid for, so it is read. */
export class WholeReply extends Error {
  override name = "WholeReply";

  constructor(readonly response: Response) {
    super("The server did not stream its reply.");
  }
}

/** Local servers may send a tool call's arguments as an object, or as null, in place of JSON text. */
function withTextArguments(json: string): string {
  const body = json.includes('"tool_calls"') ? parseJson(json) : undefined;
  const message = valueAt(body, ["choices", 0, "message"]);
  const calls = valueAt(message ?? valueAt(body, ["choices", 0, "delta"]), ["tool_calls"]);
  if (!Array.isArray(calls)) return json;
  for (const called of calls.map((call: Json) => valueAt(call, ["function"]))) {
    if (!isObject(called) || typeof called.arguments === "string") continue;
    called.arguments = (called.arguments ?? null) === null ? "" : JSON.stringify(called.arguments);
  }
  return JSON.stringify(body);
}

/**
 * A program's own model has its own `fetch`, so such a completion is only seen in the error that it
 * causes. Gives a model that answers with the mended completion, and sends nothing.
 */
export async function rereaderOf(error: unknown): Promise<CurrentModel | undefined> {
  const { statusCode, responseBody = "", url } = (error ?? {}) as APICallError;
  if (statusCode !== 200) return undefined;
  const mended = withTextArguments(responseBody);
  if (mended === responseBody || mended === JSON.stringify(parseJson(responseBody)))
    return undefined;
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  const fetch = async (): Promise<Response> => new Response(mended);
  return createOpenAICompatible({ name: "compatible", baseURL: url, fetch })("");
}

function mendEvents(): TransformStream<string, string> {
  let partial = "";
  const mend = (line: string): string =>
    line.startsWith("data:") ? `data:${withTextArguments(line.slice("data:".length))}` : line;
  return new TransformStream({
    transform(chunk, controller) {
      const lines = (partial + chunk).split("\n");
      partial = lines.pop() ?? "";
      controller.enqueue(lines.map((line) => `${mend(line)}\n`).join(""));
    },
    flush: (controller) => controller.enqueue(mend(partial)),
  });
}

/**
 * llama-server closes the connection after a stream although it says keep-alive, and the next request
 * would be lost on it. Without TLS, a new connection costs next to nothing.
 */
function withOwnConnection(init: RequestInit | undefined): RequestInit {
  const headers = Object.fromEntries(new Headers(init?.headers));
  return { ...init, headers: { ...headers, connection: "close" } };
}

/** A `fetch` for a chat model, whose successful responses the AI SDK can read. */
export function lenient(base: Fetch): Fetch {
  return async (input, init) => {
    const askedForStream = member(parseJson(String(init?.body)), "stream") === true;
    const isPlain = String(input).startsWith("http:");
    const response = await base(input, askedForStream && isPlain ? withOwnConnection(init) : init);
    const { ok, status, headers, body } = response;
    const isCompletion = String(input).endsWith("/chat/completions");
    if (!ok || !body || !(isCompletion || askedForStream)) return response;
    const like = { status, headers: Object.fromEntries(headers) };
    if (headers.get("content-type")?.includes("event-stream")) {
      if (!isCompletion) return response;
      const events = body.pipeThrough(new TextDecoderStream()).pipeThrough(mendEvents());
      return new Response(events.pipeThrough(new TextEncoderStream()), like);
    }
    const text = await response.text();
    if (/^\s*(data|event):/.test(text)) return new Response(text, { status });
    const whole = new Response(isCompletion ? withTextArguments(text) : text, like);
    if (askedForStream) throw new WholeReply(whole);
    return whole;
  };
}
