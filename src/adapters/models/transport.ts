// The HTTP under a configured provider: proxies, long waits, and replies that the SDK cannot read.
import type { Dispatcher } from "undici";
import { DocketError, messageOf } from "../../base/errors.js";
import { isObject, type Json, valueAt } from "../../base/json.js";
import type { Environment } from "../../base/secrets.js";
import { parseJson } from "./reply-text.js";

export type Fetch = typeof globalThis.fetch;

/** How long Node's own `fetch` lets a server be silent. */
export const USUAL_SILENCE_MS = 300_000;

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** `NO_PROXY` lists hosts, each with its subdomains and perhaps a port, or is `*`. */
function isExempt({ hostname, port, protocol }: URL, noProxy: string): boolean {
  const withPort = `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
  const entries = noProxy.toLowerCase().match(/[^\s,]+/g) ?? [];
  return entries.some((entry) => {
    const suffix = `.${entry.replace(/^\*?\./, "")}`;
    return entry === "*" || [hostname, withPort].some((host) => `.${host}`.endsWith(suffix));
  });
}

/** Unlike undici's `EnvHttpProxyAgent`, this reads `.env` too, and leaves local servers alone. */
function proxyFor(url: URL, env: Environment): string | undefined {
  const read = (name: string): string | undefined => (env[name] || env[name.toUpperCase()])?.trim();
  if (LOOPBACK.test(url.hostname) || isExempt(url, read("no_proxy") ?? "")) return undefined;
  const proxy = (url.protocol === "https:" && read("https_proxy")) || read("http_proxy");
  if (!proxy) return undefined;
  const address = proxy.includes("://") ? proxy : `http://${proxy}`;
  if (URL.canParse(address) && /^https?:/i.test(address)) return address;
  // Not quoted, as it may hold a password.
  throw new DocketError(
    "invalid_config",
    "HTTPS_PROXY and HTTP_PROXY must be http:// or https:// addresses.",
  );
}

const rootCause = (error: Error): Error =>
  error.cause instanceof Error ? rootCause(error.cause) : error;

/** With `isPatient`, a silent server is waited for until the request's signal aborts. */
export function createFetch(env: Environment, isPatient: boolean): Fetch {
  const dispatchers = new Map<string, Dispatcher>();
  return async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : input);
    const proxy = proxyFor(url, env);
    if (!proxy && !isPatient) return fetch(input, init);
    const undici = await import("undici");
    const key = `${url.protocol}${proxy}`;
    const limits = isPatient ? { headersTimeout: 0, bodyTimeout: 0 } : {};
    // Many proxies allow a tunnel only for HTTPS.
    const dispatcher =
      dispatchers.get(key) ??
      (proxy
        ? new undici.ProxyAgent({ uri: proxy, proxyTunnel: url.protocol === "https:", ...limits })
        : new undici.Agent(limits));
    dispatchers.set(key, dispatcher);
    try {
      return (await undici.fetch(url, { ...(init as object), dispatcher })) as unknown as Response;
    } catch (error) {
      if (!proxy || !(error instanceof TypeError)) throw error;
      const reason = `through the proxy ${new URL(proxy).host}: ${messageOf(rootCause(error))}`;
      throw new TypeError(error.message, { cause: new Error(reason) });
    }
  };
}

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

/** A `fetch` for a chat model, whose successful responses the AI SDK can read. */
export function lenient(base: Fetch): Fetch {
  return async (input, init) => {
    const response = await base(input, init);
    const { ok, status, headers, body } = response;
    if (!ok || !body) return response;
    const type = headers.get("content-type") ?? "";
    const isCompletion = String(input).endsWith("/chat/completions");
    const like = { status, headers: Object.fromEntries(headers) };
    const askedForStream = /"stream":true[,}]/.test(String(init?.body));
    if (askedForStream && !/json|html/.test(type)) {
      if (!isCompletion) return response;
      const text = body.pipeThrough(new TextDecoderStream()).pipeThrough(mendEvents());
      return new Response(text.pipeThrough(new TextEncoderStream()), like);
    }
    const whole = isCompletion
      ? new Response(withTextArguments(await response.text()), like)
      : response;
    if (askedForStream) throw new WholeReply(whole);
    return whole;
  };
}
