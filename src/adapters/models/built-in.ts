// The providers that need no entry in the config.
import { getOwn } from "../../base/json.js";
import type { Provider } from "../../generated/config.js";

export type ProviderType = NonNullable<Provider["type"]>;

export interface BuiltIn {
  type?: ProviderType;
  /** Absent where the address depends on the account or the region. */
  baseUrl?: string;
  /** Its variables are `<prefix>_API_KEY` and `<prefix>_BASE_URL`. */
  prefix: string;
  isLocal?: true;
  /** The model that the provider's name alone stands for. */
  model?: string;
  /** Its id in the table of prices. */
  vendor?: string;
  /** A provider of this name with its own `baseUrl` and another type, or none, is not this one. */
  yieldsName?: true;
}

export const OPENAI_URL = "https://api.openai.com/v1";

export const BUILT_IN: Record<string, BuiltIn> = {
  openai: { type: "openai", baseUrl: OPENAI_URL, prefix: "OPENAI", vendor: "openai" },
  anthropic: {
    type: "anthropic",
    baseUrl: "https://api.anthropic.com",
    prefix: "ANTHROPIC",
    vendor: "anthropic",
  },
  typesafe: {
    type: "system-one",
    baseUrl: "https://api.typesafe.ai",
    prefix: "TYPESAFE",
    model: "jev-latest",
    vendor: "typesafe",
  },
  openrouter: {
    baseUrl: "https://openrouter.ai/api/v1",
    prefix: "OPENROUTER",
    vendor: "openrouter",
  },
  gemini: {
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    prefix: "GEMINI",
    vendor: "google",
  },
  google: {
    type: "gemini",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta",
    prefix: "GEMINI",
    vendor: "google",
    yieldsName: true,
  },
  azure: { type: "azure", prefix: "AZURE", vendor: "azure", yieldsName: true },
  bedrock: { type: "bedrock", prefix: "BEDROCK", vendor: "aws", yieldsName: true },
  vertex: { type: "vertex", prefix: "GOOGLE_VERTEX", vendor: "google", yieldsName: true },
  ollama: { baseUrl: "http://127.0.0.1:11434", prefix: "OLLAMA", isLocal: true },
  "llama.cpp": {
    baseUrl: "http://127.0.0.1:8080",
    prefix: "LLAMA_CPP",
    isLocal: true,
    model: "default",
  },
  vllm: { baseUrl: "http://127.0.0.1:8000", prefix: "VLLM", isLocal: true },
};

/** The service whose protocol a type is. */
export function homeOf(type: ProviderType | undefined): BuiltIn | undefined {
  if (type === undefined) return undefined;
  const own = type === "openai-responses" ? "openai" : type;
  return Object.values(BUILT_IN).find((builtIn) => builtIn.type === own);
}

/** A new name with only a type is that type's own service. */
export function builtInOf(name: string, { type, baseUrl }: Provider = {}): BuiltIn | undefined {
  const named = getOwn(BUILT_IN, name);
  const isTaken = named?.yieldsName && (type ? type !== named.type : baseUrl);
  if (named && !isTaken) return named;
  return baseUrl ? undefined : homeOf(type);
}
