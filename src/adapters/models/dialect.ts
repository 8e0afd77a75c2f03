// What differs between the AI SDK's providers, beyond what the SDK evens out.
import type { ChatModel } from "./chat.js";

export interface Dialect {
  family: "openai" | "anthropic" | "google" | "bedrock" | "other";
  /** The key under which the model looks for its provider's options. */
  optionsKey: string;
  /** Whose built-in prices apply, going by the provider's package. */
  vendor?: string;
  isResponsesApi: boolean;
  /** Claude keeps its rules through any gateway. */
  isClaude: boolean;
}

/** By the start of a model's `provider`. */
const KNOWN: [start: string, family: Dialect["family"], optionsKey: string, vendor: string][] = [
  ["openai.", "openai", "openai", "openai"],
  ["azure.chat", "openai", "openai", "azure"],
  ["azure.", "openai", "azure", "azure"],
  ["anthropic.", "anthropic", "anthropic", "anthropic"],
  ["vertex.anthropic.", "anthropic", "anthropic", "google"],
  ["bedrock.anthropic.", "anthropic", "anthropic", "aws"],
  ["google.vertex.", "google", "vertex", "google"],
  ["google.", "google", "google", "google"],
  ["amazon-bedrock.", "bedrock", "bedrock", "aws"],
];

export function dialectOf({ provider, modelId }: ChatModel): Dialect {
  const [, family = "other", optionsKey = provider.split(".")[0] ?? "", vendor] =
    KNOWN.find(([start]) => `${provider}.`.startsWith(start)) ?? [];
  return {
    family,
    optionsKey,
    vendor,
    isResponsesApi: provider.endsWith(".responses"),
    isClaude: family === "anthropic" || /(^|[/.])claude-/.test(modelId),
  };
}
