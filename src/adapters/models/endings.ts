// How a request to a chat model can end without a usable reply.
import type { APICallError } from "ai";
import { messageOf } from "../../base/errors.js";
import { type Json, member, valueAt } from "../../base/json.js";
import { streamRedactor } from "../../base/secrets.js";
import { CallError, type CallErrorOptions } from "../../protocol/call-error.js";
import type { TokenUsage } from "../../protocol/usage.js";
import type { Chat, ChatResponse, Generated } from "./chat.js";
import { excerpt, httpFailure, OVERFLOW_ADVICE } from "./failures.js";
import { parseJson } from "./reply-text.js";
import { BrokenStream } from "./stream.js";

function emptyReply({ name }: Chat, usage?: TokenUsage): CallError {
  return new CallError("empty_reply", `${name} sent no text and no tool call.`, { usage });
}

/** An error inside a stream has no HTTP status, so it gets the one that its kind would have had. */
function statusOf(error: Json): number {
  const stated = [member(error, "code"), member(error, "statusCode")].find(
    (code) => typeof code === "number" && code >= 400,
  );
  if (stated) return stated as number;
  const words = JSON.stringify(error);
  if (/rate_limit|throttl/i.test(words)) return 429;
  return /invalid_request|invalid_prompt|validationException/i.test(words) ? 400 : 500;
}

function streamFailure({ message, cause, isFromServer }: BrokenStream, chat: Chat): CallError {
  if (!isFromServer) {
    const detail = excerpt(cause ? messageOf(cause) : message, chat);
    return new CallError(
      "provider_unavailable",
      `The reply of ${chat.name} broke off. (${detail})`,
      { retryable: true },
    );
  }
  const sent = cause as Json;
  const error = valueAt(sent, ["response", "error"]) ?? member(sent, "error") ?? sent;
  return httpFailure({ status: statusOf(error), body: { error }, message }, chat);
}

/** What an AI SDK model threw, as a failure of the call. */
export function failureOf(error: unknown, chat: Chat): CallError {
  if (error instanceof CallError) return error;
  if (error instanceof BrokenStream) return streamFailure(error, chat);
  const { name, statusCode, responseHeaders, responseBody, isRetryable, cause } =
    error as APICallError;
  const message = messageOf(error);
  if (name === "AI_LoadAPIKeyError" || /load the default credentials|invalid_grant/.test(message)) {
    return new CallError("bad_key", excerpt(message, chat), { retryable: false });
  }
  if (/did not contain any choices/.test(message)) return emptyReply(chat);
  // This is how `fetch` reports a connection that is lost in the middle of a response.
  if (message === "terminated") return httpFailure({ message: messageOf(cause ?? error) }, chat);
  if (name !== "AI_APICallError") {
    return new CallError("provider_error", `${chat.name} failed: ${excerpt(message, chat)}`);
  }
  // Such a connection has already sent its 200.
  const status = isRetryable && statusCode === 200 ? undefined : statusCode;
  const body = parseJson(responseBody ?? "");
  const said = body === undefined && responseBody ? responseBody : message;
  return httpFailure({ status, headers: responseHeaders, body, message: said }, chat);
}

/** Throws unless the model finished a reply that has something in it. */
export function checkEnding(chat: Chat, { finishReason }: Generated, response: ChatResponse): void {
  const { name, maxOutputTokens } = chat;
  const { text, content, body, details } = response;
  const final = (): CallErrorOptions => ({
    retryable: false,
    usage: details.usage,
    // Like a stream that broke off, the text may end in half of a key.
    rejected: streamRedactor(chat.secrets).push(text) || undefined,
  });
  // Models of the AI SDK's previous version give the reason, and their counts, as plain values.
  const reason = finishReason.unified ?? finishReason;
  if (finishReason.raw === "model_context_window_exceeded") {
    const message = `${name} ran out of context in the middle of its reply. ${OVERFLOW_ADVICE}`;
    throw new CallError("context_overflow", message, final());
  }
  if (reason === "length") {
    const advice = maxOutputTokens
      ? `Raise the provider's maxOutputTokens, which is ${maxOutputTokens}.`
      : "Set a higher maxOutputTokens for the provider, or give its server a larger context.";
    const message = `The reply of ${name} was cut off at the token limit. ${advice}`;
    throw new CallError("truncated", message, final());
  }
  if (reason === "content-filter" || valueAt(body, ["choices", 0, "message", "refusal"])) {
    const why = text.trim() ? `: ${excerpt(text, chat)}` : ".";
    throw new CallError("refused", `${name} refused to answer${why}`, final());
  }
  if (reason === "error" || finishReason.raw === "error") {
    const message = `The server of ${name} failed in the middle of its reply.`;
    throw new CallError("provider_unavailable", message, { ...final(), retryable: true });
  }
  if (!text.trim() && !content.some((part) => part.type === "tool-call")) {
    throw emptyReply(chat, details.usage);
  }
}
