// One call of an API: its redirects, and what each way of failing says about its outcome.
import { messageOf } from "../../base/errors.js";
import { type Json, toText } from "../../base/json.js";
import { shortened } from "../../base/printable.js";
import { redactMessage } from "../../base/secrets.js";
import { CallError, type CallErrorOptions } from "../../protocol/call-error.js";
import type { ToolContext } from "../../protocol/host.js";
import { adviceIfTooLong, readRetryAfter } from "../retry-after.js";
import { bodyOf } from "./api-body.js";
import { type ApiTarget, isWithin, type Query, urlOf } from "./api-target.js";

export interface ApiArguments {
  path: (string | number)[];
  query?: Query;
  accept?: number[];
  method?: string;
  body?: Json;
}

const MOST_REDIRECTS = 5;
const QUOTED_CHARACTERS = 1_000;
/** These ask for the same request again, so the server has not acted on it. */
const REPEATING_REDIRECTS = [307, 308];
const REDIRECTS = [301, 302, 303, ...REPEATING_REDIRECTS];
/** The errors of a connection that never carried a request. */
const NOT_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT|^UNABLE_TO_VERIFY/;

function requestOf(
  target: ApiTarget,
  method: string,
  body: Json | undefined,
  { idempotencyKey, signal }: ToolContext,
): RequestInit {
  const headers = new Headers(target.headers);
  // The key holds the node's label, which may be in any script.
  if (method !== "GET")
    headers.set("Idempotency-Key", idempotencyKey.replace(/[^!-~]|%/gu, encodeURIComponent));
  if (body !== undefined && !headers.has("Content-Type"))
    headers.set("Content-Type", "application/json");
  return { method, headers, body: JSON.stringify(body), redirect: "manual", signal };
}

export async function callApi(
  target: ApiTarget,
  { path, query, accept = [], method, body }: ApiArguments & { method: string },
  context: ToolContext,
): Promise<{ status: number; body: Json | File }> {
  const sends = method !== "GET";
  const subject = `${target.owner}, at ${method} /${path.join("/")},`;
  /** Set once a redirect has pointed to the result of a change. No later failure undoes that change. */
  let hasActed = false;

  function failure(problem: string, mayHaveActed: boolean, options?: CallErrorOptions): CallError {
    const message = redactMessage(`${subject} ${problem}`, target.secrets);
    const text = shortened(message, QUOTED_CHARACTERS);
    // The question that a person is asked, or advice, goes on after it.
    const sentence = text.trimEnd().replace(/[^.!?…]$/u, "$&.");
    if (sends && (mayHaveActed || hasActed)) return new CallError("outcome_unknown", sentence);
    const advice = adviceIfTooLong(options?.retryAfterMs);
    return advice
      ? new CallError("tool_error", `${sentence} ${advice}`, { ...options, retryable: false })
      : new CallError("tool_error", text, options);
  }

  async function send(url: URL): Promise<Response> {
    const request = hasActed
      ? requestOf(target, "GET", undefined, context)
      : requestOf(target, method, body, context);
    try {
      return await fetch(url, request);
    } catch (error) {
      context.signal.throwIfAborted();
      const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
      const why = messageOf(cause) || cause.code;
      throw NOT_CONNECTED.test(cause.code ?? "")
        ? failure(`could not be reached: ${why}.`, false, { retryable: true })
        : failure(`gave no answer: ${why}.`, true, { retryable: true });
    }
  }

  async function follow(url: URL, redirects: number): Promise<Response> {
    const response = await send(url);
    const { status, headers } = response;
    const location = headers.get("location");
    if (!REDIRECTS.includes(status) || accept.includes(status) || !location) return response;
    await response.body?.cancel().catch(() => {});
    hasActed ||= sends && !REPEATING_REDIRECTS.includes(status);
    const next = URL.canParse(location, url.href) ? new URL(location, url) : undefined;
    if (!next || !isWithin(target, next))
      throw failure(`answered ${status}, with a redirect out of its "baseUrl".`, false);
    if (redirects === MOST_REDIRECTS)
      throw failure(`redirected more than ${MOST_REDIRECTS} times.`, false);
    return follow(next, redirects + 1);
  }

  const response = await follow(urlOf(target, path, query), 0);
  const { status } = response;
  const given = await bodyOf(response, target.keys).catch((error) => {
    context.signal.throwIfAborted();
    throw failure(`answered ${status}, but could not be read: ${messageOf(error)}.`, true);
  });
  const isServerError = status >= 500;
  if (response.ok || (accept.includes(status) && !(sends && isServerError)))
    return { status, body: given };
  const said = given === null || given instanceof File ? "." : `: ${toText(given)}`;
  const problem = `answered ${status}${said}`;
  if (!isServerError && status !== 429) throw failure(problem, false);
  const retryAfterMs = readRetryAfter(response.headers.get("retry-after"));
  throw failure(problem, isServerError, { retryable: true, retryAfterMs });
}
