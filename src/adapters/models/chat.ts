// One request to a chat model, and its reply in the same form whichever provider gave it.
import type { LanguageModel } from "ai";
import { DocketError } from "../../base/errors.js";
import { type Json, type JsonObject, valueAt } from "../../base/json.js";
import { keysIn } from "../../base/secrets.js";
import type { TokenUsage } from "../../protocol/usage.js";
import type { ProviderType } from "./built-in.js";
import { dialectOf } from "./dialect.js";
import { checkEnding } from "./endings.js";
import type { Server } from "./failures.js";
import type { Listing } from "./prices.js";
import { answerText } from "./reply-text.js";
import { ModelNotes, send } from "./send.js";
import type { ChatSettings } from "./settings.js";
import { usageOf } from "./usage.js";

export type { ChatSettings };

/** A model object from any AI SDK provider. */
export type ChatModel = Exclude<LanguageModel, string>;
export type CurrentModel = Extract<ChatModel, { specificationVersion: "v3" }>;
export type CallOptions = Parameters<CurrentModel["doGenerate"]>[0];
export type Generated = Awaited<ReturnType<CurrentModel["doGenerate"]>>;
export type Message = CallOptions["prompt"][number];

/** A model that is ready to be called. */
export interface Chat extends Server, ChatSettings {
  model: ChatModel;
  listing: Listing;
  /** Absent for a model that a program passes. */
  type?: ProviderType;
  isOllama?: boolean;
  /** Set for a server of Chat Completions that is not known to count the tokens of a stream. */
  mayNotCountStreams?: boolean;
  notes: ModelNotes;
  /** Gives a model that takes this response as its server's, and sends nothing. */
  readWhole?(response: Response): Promise<ChatModel>;
}

export interface ChatRequest {
  prompt: Message[];
  tools?: Extract<NonNullable<CallOptions["tools"]>[number], { type: "function" }>[];
  /** The object that the server should hold the reply to. */
  schema?: JsonObject;
  /** Asks for the likeliest reply, and for the probabilities of its tokens. */
  measured?: boolean;
  /** Asks that the prompt be cached, as later requests will begin like it. */
  cached?: boolean;
  /** Asks for a stream. Gets the reply's text as it comes, with any thoughts and keys still in it. */
  onText?(text: string): void;
  /** Asks for no stream, after all, if it might come without token counts. */
  usageFirst?: boolean;
  signal: AbortSignal;
}

export interface ChatResponse extends Pick<Generated, "content" | "providerMetadata"> {
  /** Without the model's thoughts and commentary. */
  text: string;
  /** The server's response as it came or, for a stream, the parts of it that the SDK leaves out. */
  body: Json | undefined;
  details: { model: string; usage: TokenUsage };
}

/** A library user's model, whose key can only be guessed at. */
export function chatWith(model: ChatModel, settings: ChatSettings = {}): Chat {
  if (typeof model?.doGenerate !== "function") {
    const message = 'Pass a model object from an AI SDK provider, such as openai("gpt-5").';
    throw new DocketError("unknown_model", message);
  }
  return {
    ...settings,
    // Its middleware may guard only `doGenerate`, and its server may have no stream.
    stream: settings.stream ?? false,
    model,
    name: model.modelId,
    secrets: keysIn(process.env),
    listing: { vendor: dialectOf(model).vendor },
    notes: new ModelNotes(),
  };
}

/** Elsewhere a schema becomes a grammar for the whole reply, which leaves no way to call a tool. */
export function takesSchemaWithTools({ model }: Chat): boolean {
  return ["openai", "anthropic"].includes(dialectOf(model).family);
}

function usageIn({ usage, response }: Generated, chat: Chat, model: string): Promise<TokenUsage> {
  const { inputTokens, outputTokens } = usage;
  const raw = (valueAt(response?.body as Json, ["usage"]) ?? usage.raw) as Json;
  const input = inputTokens?.total ?? inputTokens;
  const output = outputTokens?.total ?? outputTokens;
  // Gemini's compatible endpoint counts thinking only in the total.
  const rest = Number(valueAt(raw, ["total_tokens"])) - Number(valueAt(raw, ["prompt_tokens"]));
  const counts = {
    input,
    output: rest > Number(output) ? rest : output,
    cacheRead: inputTokens?.cacheRead,
    cacheWrite:
      inputTokens?.cacheWrite ?? valueAt(raw, ["prompt_tokens_details", "cache_write_tokens"]),
    cacheWriteForAnHour: valueAt(usage.raw as Json, [
      "cache_creation",
      "ephemeral_1h_input_tokens",
    ]),
    costUsd: valueAt(raw, ["cost"]),
  };
  return usageOf(counts, chat, [model, chat.model.modelId]);
}

export async function complete(chat: Chat, request: ChatRequest): Promise<ChatResponse> {
  const generated = await send(chat, request);
  const { content, providerMetadata } = generated;
  const body = generated.response?.body as Json | undefined;
  const model = generated.response?.modelId || chat.model.modelId;
  const details = { model, usage: await usageIn(generated, chat, model) };
  const response = { content, providerMetadata, text: answerText(content), body, details };
  checkEnding(chat, generated, response);
  return response;
}
