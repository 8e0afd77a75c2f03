// One request to a chat model. The model's own `doGenerate` is called rather than the AI SDK's
// `generateText`, which would add a second layer of retries, repair tool calls that the engine
// must see, and send a model given by name to a hosted gateway.
import type { APICallError, LanguageModel } from "ai";
import { DocketError, messageOf } from "../../base/errors.js";
import { type Json, type JsonObject, valueAt } from "../../base/json.js";
import { keysIn } from "../../base/secrets.js";
import type { Price } from "../../generated/config.js";
import { CallError } from "../../protocol/call-error.js";
import type { TokenUsage } from "../../protocol/usage.js";
import { excerpt, httpFailure, type Server } from "./failures.js";
import { parseJson, withoutThoughts } from "./reply-text.js";
import { usageOf } from "./usage.js";
import { strictForm } from "./wire-schema.js";

/** A model object from any AI SDK provider. */
export type ChatModel = Exclude<LanguageModel, string>;
type CurrentModel = Extract<ChatModel, { specificationVersion: "v3" }>;
type CallOptions = Parameters<CurrentModel["doGenerate"]>[0];
type Generated = Awaited<ReturnType<CurrentModel["doGenerate"]>>;
export type Message = CallOptions["prompt"][number];

export interface ChatSettings {
  maxOutputTokens?: number;
  temperature?: number;
  /** The AI SDK's options for this model's provider, such as `reasoningEffort`. */
  options?: JsonObject;
  price?: Price;
}

/** A model that is ready to be called. */
export interface Chat extends Server, ChatSettings {
  model: ChatModel;
}

export interface ChatRequest {
  prompt: Message[];
  tools?: CallOptions["tools"];
  /** The object that the server should hold the reply to. */
  schema?: JsonObject;
  /** Asks for the likeliest reply, and for the probabilities of its tokens. */
  measured?: boolean;
  signal: AbortSignal;
}

export interface ChatResponse extends Pick<Generated, "content" | "providerMetadata"> {
  /** Without the model's thoughts. */
  text: string;
  /** The server's response as it came. */
  body: Json | undefined;
  details: { model: string; usage: TokenUsage };
}

const TOP_LOGPROBS = 20;

/** What a request can do without, and how a server that lacks it says so. */
const EXTRAS = {
  logprobs: /logprob/i,
  temperature: /temperature/i,
  schema: /response_format|output_config|json[ _]schema|grammar|structured output/i,
};
type Extra = keyof typeof EXTRAS;

/** A library user's model, whose key can only be guessed at. */
export function chatWith(model: ChatModel, settings: ChatSettings = {}): Chat {
  if (typeof model?.doGenerate !== "function") {
    const message = 'Pass a model object from an AI SDK provider, such as openai("gpt-5").';
    throw new DocketError("unknown_model", message);
  }
  return { ...settings, model, name: model.modelId, secrets: keysIn(process.env) };
}

/** The key under which a model looks for its provider's options. */
function familyOf({ model }: Chat): string {
  return model.provider.split(".")[0] ?? "";
}

/** Elsewhere a schema becomes a grammar for the whole reply, which leaves no way to call a tool. */
export function takesSchemaWithTools(chat: Chat): boolean {
  return ["openai", "azure", "anthropic"].includes(familyOf(chat));
}

function callOptions(chat: Chat, request: ChatRequest, lacking: readonly Extra[]): CallOptions {
  const family = familyOf(chat);
  const wanted = lacking.includes("schema") ? undefined : request.schema;
  const strict = wanted && strictForm(wanted);
  const options: JsonObject = {};
  if (family === "anthropic") {
    if (wanted && !strict) options.structuredOutputMode = "jsonTool";
  } else {
    if (wanted) options.strictJsonSchema = strict !== undefined;
    if (request.measured && !lacking.includes("logprobs")) {
      const raw = { logprobs: true, top_logprobs: TOP_LOGPROBS };
      Object.assign(
        options,
        ["openai", "azure"].includes(family) ? { logprobs: TOP_LOGPROBS } : raw,
      );
    }
  }
  // Anthropic allows optional properties, and its provider removes what it does not allow.
  const schema = family === "anthropic" ? wanted : (strict ?? wanted);
  const isGreedy = request.measured && !lacking.includes("temperature");
  return {
    prompt: request.prompt,
    ...(request.tools?.length && { tools: request.tools, toolChoice: { type: "auto" } }),
    ...(schema && { responseFormat: { type: "json", name: "reply", schema } }),
    maxOutputTokens: chat.maxOutputTokens,
    temperature: chat.temperature ?? (isGreedy ? 0 : undefined),
    providerOptions: { [family]: { ...options, ...chat.options } },
    abortSignal: request.signal,
  };
}

function failureOf(error: unknown, chat: Chat): CallError {
  const { name, statusCode, responseHeaders, responseBody, isRetryable } = error as APICallError;
  const message = messageOf(error);
  if (name === "AI_LoadAPIKeyError") {
    return new CallError("bad_key", excerpt(message, chat), { retryable: false });
  }
  if (/did not contain any choices/.test(message)) return emptyReply(chat);
  if (name !== "AI_APICallError") {
    return new CallError("provider_error", `${chat.name} failed: ${excerpt(message, chat)}`);
  }
  // A connection that breaks in the middle of a response has already sent its 200.
  const status = isRetryable && statusCode === 200 ? undefined : statusCode;
  const body = parseJson(responseBody ?? "");
  const said = body === undefined && responseBody ? responseBody : message;
  return httpFailure({ status, headers: responseHeaders, body, message: said }, chat);
}

function emptyReply({ name }: Chat, usage?: TokenUsage): CallError {
  return new CallError("empty_reply", `${name} sent no text and no tool call.`, { usage });
}

/** A request that is rejected for one of its extras costs nothing, and is sent again without it. */
async function send(chat: Chat, request: ChatRequest, lacking: Extra[] = []): Promise<Generated> {
  try {
    return await (chat.model as CurrentModel).doGenerate(callOptions(chat, request, lacking));
  } catch (error) {
    request.signal.throwIfAborted();
    const { statusCode = 0, responseBody = "" } = error as APICallError;
    const failure = failureOf(error, chat);
    const asked = { logprobs: request.measured, temperature: request.measured, ...request };
    const extra = (Object.keys(EXTRAS) as Extra[]).find(
      (name) => asked[name] && !lacking.includes(name) && EXTRAS[name].test(responseBody),
    );
    if (!extra || statusCode < 400 || statusCode === 429) throw failure;
    return send(chat, request, [...lacking, extra]);
  }
}

/** Throws unless the model finished a reply that has something in it. */
function checkEnding(chat: Chat, { finishReason }: Generated, response: ChatResponse): void {
  const { name, maxOutputTokens } = chat;
  const { text, content, body, details } = response;
  const final = { retryable: false, usage: details.usage };
  // Models of the AI SDK's previous version give the reason, and their counts, as plain values.
  const reason = finishReason.unified ?? finishReason;
  if (finishReason.raw === "model_context_window_exceeded") {
    const message = `${name} ran out of context in the middle of its reply. Show it less state, or use a model with a larger context.`;
    throw new CallError("context_overflow", message, final);
  }
  if (reason === "length") {
    const advice = maxOutputTokens
      ? `Raise the provider's maxOutputTokens, which is ${maxOutputTokens}.`
      : "Set a higher maxOutputTokens for the provider, or give its server a larger context.";
    const message = `The reply of ${name} was cut off at the token limit. ${advice}`;
    throw new CallError("truncated", message, final);
  }
  if (reason === "content-filter" || valueAt(body, ["choices", 0, "message", "refusal"])) {
    const why = text.trim() ? `: ${excerpt(text, chat)}` : ".";
    throw new CallError("refused", `${name} refused to answer${why}`, final);
  }
  if (reason === "error" || finishReason.raw === "error") {
    const message = `The server of ${name} failed in the middle of its reply.`;
    throw new CallError("provider_unavailable", message, { ...final, retryable: true });
  }
  if (!text.trim() && !content.some((part) => part.type === "tool-call")) {
    throw emptyReply(chat, details.usage);
  }
}

export async function complete(chat: Chat, request: ChatRequest): Promise<ChatResponse> {
  const generated = await send(chat, request);
  const { content, providerMetadata } = generated;
  const { inputTokens, outputTokens } = generated.usage;
  const body = generated.response?.body as Json | undefined;
  const counts = {
    input: inputTokens?.total ?? inputTokens,
    output: outputTokens?.total ?? outputTokens,
    cachedInput: inputTokens?.cacheRead,
    costUsd: valueAt(body, ["usage", "cost"]),
  };
  const model = generated.response?.modelId || chat.model.modelId;
  const texts = content.flatMap((part) => (part.type === "text" ? [part.text] : []));
  const text = withoutThoughts(texts.join(""));
  const details = { model, usage: usageOf(counts, chat.price) };
  const response = { content, providerMetadata, text, body, details };
  checkEnding(chat, generated, response);
  return response;
}
