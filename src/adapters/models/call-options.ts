// A request in the form that one provider's model takes.
import { isObject, type Json, type JsonObject } from "../../base/json.js";
import type { CallOptions, Chat, ChatRequest, Message } from "./chat.js";
import { type Dialect, dialectOf } from "./dialect.js";
import { wellFormed } from "./well-formed.js";
import { strictForm } from "./wire-schema.js";

const TOP_LOGPROBS = 20;

/** What a request can do without, and how a server that lacks it says so. */
export const EXTRAS = {
  logprobs: /logprob/i,
  temperature: /temperature/i,
  schema:
    /response_?(format|schema)|output_?config|json[ _]schema|grammar|structured output|tool_choice forces/i,
  reasoning: /reasoning_content|(property|field|key) \W*(messages\.[\w.]+\.)?reasoning\b/i,
  encryptedReasoning: /encrypted content is not supported/i,
  cache: /cache_control|cachePoint|prompt caching/i,
  stream: /\bstream(ing|_options)?\b|ResponseStream/i,
};
export type Extra = keyof typeof EXTRAS;

function wantsStream(chat: Chat, { onText, usageFirst }: ChatRequest): boolean {
  const { stream, model, mayNotCountStreams, notes } = chat;
  if (stream === false) return false;
  // Anthropic may drop a long request that is not streamed.
  if (dialectOf(model).family === "anthropic") return true;
  if (!onText) return false;
  return stream === true || !mayNotCountStreams || (notes.countsStreams ?? !usageFirst);
}

/** The extras that this request would like. */
export function extrasOf(chat: Chat, request: ChatRequest): Extra[] {
  const { measured, schema, prompt, cached } = request;
  const wanted: Record<Extra, unknown> = {
    logprobs: measured,
    temperature: measured,
    schema,
    reasoning: prompt.some(({ role }) => role === "assistant"),
    // The SDK asks for this by a model's name, but a deployment may have any.
    encryptedReasoning: chat.type === "azure",
    cache: cached && chat.cache !== false && !chat.options?.cacheControl,
    stream: wantsStream(chat, request),
  };
  return (Object.keys(EXTRAS) as Extra[]).filter((extra) => wanted[extra]);
}

/**
 * Marks where Claude's cache should end: after the instructions, which all of a node's sessions share,
 * and after this turn's and the last turn's messages, unless the session is to have one turn only.
 */
function withCachePoints(
  { prompt, tools }: ChatRequest,
  mark: Message["providerOptions"],
): Message[] {
  const said = prompt.filter(({ role }) => role === "user" || role === "tool");
  const latest = tools?.length || said.length > 1 ? said.slice(-2) : [];
  return prompt.map((message) =>
    message.role === "system" || latest.includes(message)
      ? { ...message, providerOptions: { ...message.providerOptions, ...mark } }
      : message,
  );
}

function withoutReasoning(message: Message): Message {
  if (message.role !== "assistant") return message;
  return { role: "assistant", content: message.content.filter(({ type }) => type !== "reasoning") };
}

function promptFor(chat: Chat, request: ChatRequest, extras: Extra[]): Message[] {
  const { family, isClaude } = dialectOf(chat.model);
  let { prompt } = request;
  if (extras.includes("cache") && family === "anthropic") {
    prompt = withCachePoints(request, { anthropic: { cacheControl: { type: "ephemeral" } } });
  } else if (extras.includes("cache") && family === "bedrock" && isClaude) {
    prompt = withCachePoints(request, { bedrock: { cachePoint: { type: "default" } } });
  }
  return extras.includes("reasoning") ? prompt : prompt.map(withoutReasoning);
}

/** The options whose own keys are also the SDK's, and not the user's. */
const NESTED_OPTIONS = ["thinking", "thinkingConfig", "reasoningConfig"];

/** The SDK drops `budget_tokens` in silence, though that is how the provider's own docs spell it. */
function inCamelCase(options: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(options).map(([written, value]): [string, Json] => {
      const key = written.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
      return [key, NESTED_OPTIONS.includes(key) && isObject(value) ? inCamelCase(value) : value];
    }),
  );
}

function logprobOptions({ family }: Dialect): JsonObject {
  if (family === "openai") return { logprobs: TOP_LOGPROBS };
  return family === "other" ? { logprobs: true, top_logprobs: TOP_LOGPROBS } : {};
}

export function callOptions(chat: Chat, request: ChatRequest, extras: Extra[]): CallOptions {
  const dialect = dialectOf(chat.model);
  const { family, optionsKey, isResponsesApi, isClaude } = dialect;
  const wanted = extras.includes("schema") ? request.schema : undefined;
  const strict = wanted && strictForm(wanted);
  const needsStrictForm = family === "openai" || family === "other";
  const options: JsonObject = extras.includes("logprobs") ? logprobOptions(dialect) : {};
  if (extras.includes("encryptedReasoning")) options.include = ["reasoning.encrypted_content"];
  if (wanted && needsStrictForm) options.strictJsonSchema = strict !== undefined;
  if (wanted && !strict && family === "anthropic") options.structuredOutputMode = "jsonTool";
  // With it, Anthropic would send a tool's arguments without checking that they are JSON.
  if (extras.includes("stream") && family === "anthropic") options.toolStreaming = false;
  // OpenRouter places the cache point by itself.
  const mayGoOn = Boolean(request.tools?.length) || request.prompt.length > 2;
  if (extras.includes("cache") && isClaude && chat.listing.vendor === "openrouter" && mayGoOn) {
    options.cache_control = { type: "ephemeral" };
  }
  // The other providers allow optional properties, and their packages remove what they do not allow.
  const schema = needsStrictForm ? (strict ?? wanted) : wanted;
  // The Responses API would otherwise make every optional argument a required one.
  const tools = request.tools?.map((tool) => (isResponsesApi ? { ...tool, strict: false } : tool));
  const own = family === "other" ? chat.options : inCamelCase(chat.options ?? {});
  return {
    ...wellFormed({
      prompt: promptFor(chat, request, extras),
      ...(tools?.length && { tools, toolChoice: { type: "auto" as const } }),
      ...(schema && { responseFormat: { type: "json" as const, name: "reply", schema } }),
    }),
    maxOutputTokens: chat.maxOutputTokens,
    temperature: chat.temperature ?? (extras.includes("temperature") ? 0 : undefined),
    providerOptions: { [optionsKey]: { ...options, ...own } },
    abortSignal: request.signal,
  };
}
