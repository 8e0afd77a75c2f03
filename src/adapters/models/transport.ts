// The HTTP under a configured provider: proxies and long waits.
import type { Dispatcher } from "undici";
import { DocketError, messageOf } from "../../base/errors.js";
import type { Environment } from "../../base/secrets.js";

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
