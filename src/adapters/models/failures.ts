// What a model server's failure means, and whether to try again. The runtime does the retrying.

import { type Json, toText, valueAt } from "../../base/json.js";
import { shortened } from "../../base/printable.js";
import type { Hidden } from "../../base/secrets.js";
import { redactMessage } from "../../base/secrets.js";
import { CallError } from "../../protocol/call-error.js";
import { adviceIfTooLong, readRetryAfter } from "../retry-after.js";
import { parseJson } from "./reply-text.js";

/** Who was called, for messages. */
export interface Server {
  /** The model, as the user wrote it. */
  name: string;
  /** The environment variable that its key came from. */
  keyVariable?: string;
  secrets: Hidden;
}

/** A request that brought no usable response. With no `status`, nothing answered at all. */
interface HttpFault {
  status?: number;
  headers?: Record<string, string>;
  body?: Json;
  message: string;
}

const LONGEST_DETAIL = 500;
export const OVERFLOW_ADVICE =
  "Show it less state, use a model with a larger context, or set trimHistory: true on its provider to leave out an agent's oldest tool results.";
const OVERFLOW =
  /context[ _](length|window|size|limit)|(prompt|input) is too long|too many (input )?tokens|token count.*exceeds|maximum model length|request_too_large/i;
// Gemini answers a bad key with 400.
const BAD_KEY = /api[ _]key[ _](not valid|invalid|expired)|(invalid|incorrect|valid) api key/i;
/** A 403 may also be about a region, a model, a filter or a firewall. */
const BLAMES_KEY =
  /(invalid|incorrect|expired|missing|bad|leaked).{0,30}(key|token|credential)|(key|token|credential).{0,50}(invalid|not valid|expired|missing|leaked)|signature|authenticat/i;

/** What a server said, safe to store and short enough to read. */
export function excerpt(said: string, { secrets }: Server): string {
  const text = redactMessage(said, secrets).replace(/\s+/g, " ").trim();
  return shortened(text, LONGEST_DETAIL);
}

function retryAfterMs({ headers = {} }: HttpFault, error: Json | undefined): number | undefined {
  // Gemini gives it in the body, as a `RetryInfo`.
  const [delay] = [valueAt(error, ["details"])]
    .flat()
    .flatMap((it) => valueAt(it, ["retryDelay"]) ?? []);
  const wait = [
    Number.parseFloat(headers["retry-after-ms"] ?? ""),
    readRetryAfter(headers["retry-after"]),
    Number.parseFloat(String(delay)) * 1000,
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}

/** OpenRouter's own message is only "Provider returned error". */
function upstreamReason(error: Json | undefined): string {
  const raw = valueAt(error, ["metadata", "raw"]) ?? valueAt(error, ["metadata", "reasons"]);
  if (raw === undefined || raw === null) return "";
  const body = typeof raw === "string" ? parseJson(raw) : raw;
  return `: ${toText(valueAt(body, ["error", "message"]) ?? raw)}`;
}

export function httpFailure(fault: HttpFault, server: Server): CallError {
  const { name, keyVariable } = server;
  const error = valueAt(fault.body, ["error"]) ?? valueAt(fault.body, [0, "error"]);
  const said =
    toText(valueAt(error, ["message"]) ?? error ?? fault.message) + upstreamReason(error);
  const everything = `${said} ${toText(fault.body ?? "")}`;
  // OpenRouter reports an upstream failure inside a 200.
  const inner = valueAt(error, ["code"]);
  const status = fault.status === 200 && typeof inner === "number" ? inner : fault.status;

  function failure(code: string, sentence: string, retryable?: boolean): CallError {
    const detail = `${status === undefined ? "" : `HTTP ${status}: `}${excerpt(said, server)}`;
    const wait = retryable ? retryAfterMs(fault, error) : undefined;
    const advice = adviceIfTooLong(wait);
    if (!advice) {
      return new CallError(code, `${sentence} (${detail})`, { retryable, retryAfterMs: wait });
    }
    return new CallError(code, `${sentence} ${advice} (${detail})`, {
      retryable: false,
      retryAfterMs: wait,
    });
  }

  // Node stops waiting after five minutes. The model may still be writing, and charging for it.
  if (status === undefined && /Headers Timeout/.test(said)) {
    const sentence = `${name} did not reply within five minutes. Ask for less, or set a longer timeout on the node or the provider.`;
    return failure("provider_unavailable", sentence);
  }
  if (status === undefined) {
    return failure("provider_unavailable", `Cannot reach the server of ${name}.`, true);
  }
  if (status === 403 && /flagged|moderation/i.test(everything)) {
    return failure("refused", `${name} refused to answer.`, false);
  }
  if (status === 403 && !BLAMES_KEY.test(everything)) {
    return failure("provider_error", `The server of ${name} denied access.`, false);
  }
  if (status === 401 || status === 403 || (status === 400 && BAD_KEY.test(everything))) {
    const advice = keyVariable ? ` Check ${keyVariable}.` : "";
    return failure("bad_key", `The server of ${name} did not accept the key.${advice}`, false);
  }
  if (status === 402 || everything.includes("insufficient_quota")) {
    return failure("provider_error", `The account for ${name} has no credit left.`, false);
  }
  if (status === 429) {
    // No wait helps a request that is larger than a whole minute's allowance.
    return failure(
      "rate_limited",
      `${name} is over its rate limit.`,
      !/request too large/i.test(said),
    );
  }
  if (status === 413 || OVERFLOW.test(everything)) {
    const sentence = `The request does not fit the context of ${name}. ${OVERFLOW_ADVICE}`;
    return failure("context_overflow", sentence, false);
  }
  if (status === 408 || status >= 500) {
    return failure("provider_unavailable", `The server of ${name} failed.`, true);
  }
  if (status < 300) {
    return failure("invalid_reply", `The server of ${name} sent something that is not a reply.`);
  }
  if (/content_filter|content_policy/.test(String(inner))) {
    return failure("refused", `${name} refused to answer.`, false);
  }
  return failure("provider_error", `The server of ${name} rejected the request.`, false);
}
