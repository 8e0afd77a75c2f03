// What a program gives the built-in adapters. These types are public, so they import no SDK's.
import type { JsonObject } from "../../base/json.js";
import type { Price } from "../../generated/config.js";

/** A model object from any AI SDK provider, such as `openai("gpt-5")`. */
export interface AiSdkModel {
  readonly specificationVersion: string;
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
}

export interface ChatSettings {
  maxOutputTokens?: number;
  temperature?: number;
  /** The AI SDK's options for this model's provider, such as `reasoningEffort`. */
  options?: JsonObject;
  price?: Price;
  /** Whether an agent's replies are streamed. Default for a model that a program passes: false. */
  stream?: boolean;
  /** Whether to ask for prompt caching where it must be asked for. Default: true. */
  cache?: boolean;
  /** Whether a session that would outgrow the context has its oldest tool results left out. */
  trimHistory?: boolean;
  /** In tokens, for `trimHistory`. Default: the built-in size of the model's context. */
  contextSize?: number;
}

export interface SystemOneSettings {
  /** For requests that name none. Default: `jev-latest`. */
  model?: string;
  /** Default: `TYPESAFE_API_KEY`. */
  apiKey?: string;
  /** Default: `TYPESAFE_BASE_URL`, else TypeSafe's own. */
  baseUrl?: string;
  price?: Price;
}
