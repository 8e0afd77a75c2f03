// From a model's name to the server, key and settings that it is called with.
import { DocketError } from "../../base/errors.js";
import { getOwn, type JsonObject, mapValues } from "../../base/json.js";
import { type Environment, keysIn, valuesIn } from "../../base/secrets.js";
import { didYouMean, listOf, quote } from "../../base/wording.js";
import type { Config, Provider } from "../../generated/config.js";
import { withProvider } from "../../protocol/model-names.js";
import { expand } from "../variables.js";
import type { ChatSettings } from "./chat.js";
import type { Server } from "./failures.js";

export interface Endpoint extends Server, ChatSettings {
  type: NonNullable<Provider["type"]>;
  modelId: string;
  baseUrl: string;
  apiKey: string;
  headers: Record<string, string>;
}

interface BuiltIn {
  type?: Provider["type"];
  baseUrl: string;
  /** Its variables are `<prefix>_API_KEY` and `<prefix>_BASE_URL`. */
  prefix: string;
  isLocal?: true;
  /** The model that the provider's name alone stands for. */
  model?: string;
}

const BUILT_IN: Record<string, BuiltIn> = {
  openai: { type: "openai", baseUrl: "https://api.openai.com/v1", prefix: "OPENAI" },
  anthropic: { type: "anthropic", baseUrl: "https://api.anthropic.com", prefix: "ANTHROPIC" },
  typesafe: {
    type: "system-one",
    baseUrl: "https://api.typesafe.ai",
    prefix: "TYPESAFE",
    model: "jev-latest",
  },
  openrouter: { baseUrl: "https://openrouter.ai/api/v1", prefix: "OPENROUTER" },
  gemini: { baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai", prefix: "GEMINI" },
  ollama: { baseUrl: "http://127.0.0.1:11434", prefix: "OLLAMA", isLocal: true },
  "llama.cpp": {
    baseUrl: "http://127.0.0.1:8080",
    prefix: "LLAMA_CPP",
    isLocal: true,
    model: "default",
  },
  vllm: { baseUrl: "http://127.0.0.1:8000", prefix: "VLLM", isLocal: true },
};

/** The service that a provider of each type is, unless it has an address of its own. */
const HOME_OF_TYPE: Record<string, string> = {
  openai: "openai",
  "openai-responses": "openai",
  anthropic: "anthropic",
  "system-one": "typesafe",
};

/** Sent where no key is set. Given none, an SDK would send its own service's key to any server. */
export const NO_KEY = "none";

export function builtInOf(name: string, provider: Provider = {}): BuiltIn | undefined {
  const home = provider.baseUrl ? undefined : HOME_OF_TYPE[provider.type ?? ""];
  return getOwn(BUILT_IN, name) ?? getOwn(BUILT_IN, home ?? "");
}

/** A name with its aliases followed. In a circle of them, the result is still an alias. */
function withoutAliases(name: string, { aliases }: Config): string {
  const seen = new Set<string>();
  let current = name;
  while (!seen.has(current)) {
    seen.add(current);
    current = getOwn(aliases, current) ?? current;
  }
  return Object.hasOwn(aliases ?? {}, current) ? current : withProvider(current);
}

/** What keeps a name from meaning a model, if anything. */
export function problemWithModel(written: string, config: Config): string | undefined {
  const name = withoutAliases(written, config);
  const [provider = "", ...model] = name.split("/");
  const providers = [
    ...new Set([...Object.keys(config.providers ?? {}), ...Object.keys(BUILT_IN)]),
  ];
  if (Object.hasOwn(config.aliases ?? {}, name)) {
    return `The alias ${quote(written)} leads back to itself.`;
  }
  if (providers.includes(provider)) {
    const usual = builtInOf(provider, getOwn(config.providers, provider))?.model;
    return model.join("/") || usual
      ? undefined
      : `${quote(name)} names no model: write ${provider}/<model>.`;
  }
  if (model.length > 0) {
    const hint =
      didYouMean(provider, providers) ||
      ` The providers are ${listOf(providers, "and")}; docket.config.yaml can add others.`;
    return `The model ${quote(name)} has the unknown provider ${quote(provider)}.${hint}`;
  }
  const hint =
    didYouMean(name, Object.keys(config.aliases ?? {})) ||
    ` Write provider/model, or add it to docket.config.yaml: aliases: { ${name}: <provider>/<model> }.`;
  return `The model ${quote(name)} is neither provider/model nor an alias.${hint}`;
}

/** Some clients want `/v1` in the address and others add it, so people write it both ways. */
function normalUrl(address: string, type: Endpoint["type"], provider: string): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    const message = `The base URL of the provider ${quote(provider)} must start with http:// or https://, and hold no password or query.`;
    throw new DocketError("invalid_config", message);
  }
  const base = url.href.replace(/\/+$/, "");
  const root = base.replace(/\/v1$/, "");
  if (type === "system-one") return root;
  return type === "anthropic" || url.pathname === "/" ? `${root}/v1` : base;
}

function priceOf(name: string, provider: string, config: Config): Endpoint["price"] {
  const { prices = {} } = config;
  const key = Object.keys(prices).find((priced) => withoutAliases(priced, config) === name);
  return getOwn(prices, name) ?? getOwn(prices, key ?? provider);
}

type Access = Pick<Endpoint, "apiKey" | "headers" | "keyVariable" | "secrets">;

function accessTo(name: string, provider: Provider, env: Environment, builtIn?: BuiltIn): Access {
  const keyVariable = provider.apiKeyEnv ?? (builtIn && `${builtIn.prefix}_API_KEY`);
  const key = getOwn(env, keyVariable ?? "")?.trim();
  if (keyVariable && !key && (provider.apiKeyEnv || !builtIn?.isLocal)) {
    const message = `The model ${name} needs a key. Set ${keyVariable} in the environment or in .env.`;
    throw new DocketError("missing_key", message);
  }
  const own = keyVariable && key ? { [keyVariable]: key } : {};
  const used: Environment = {};
  const headers = mapValues(provider.headers ?? {}, (value) =>
    expand(value, env, `The model ${name}`, used).trim(),
  );
  // `fetch` would refuse such a value with a message that quotes it.
  const unsendable = Object.entries({ ...own, ...headers }).find(([, value]) =>
    /[^ -~]/.test(value),
  );
  if (unsendable) {
    const message = `${unsendable[0]} holds a line break or another character that HTTP cannot carry.`;
    throw new DocketError("invalid_config", message);
  }
  const secrets = new Map([...keysIn(headers), ...keysIn(used), ...valuesIn(own)]);
  return { apiKey: key || NO_KEY, headers, keyVariable, secrets };
}

/** Throws a `DocketError` that says what to set, if the model cannot be called. */
export function findEndpoint(written: string, config: Config, env: Environment): Endpoint {
  const problem = problemWithModel(written, config);
  if (problem) throw new DocketError("unknown_model", problem);
  const [providerName = "", ...path] = withoutAliases(written, config).split("/");
  const provider = getOwn(config.providers, providerName) ?? {};
  const builtIn = builtInOf(providerName, provider);
  const modelId = path.join("/") || (builtIn?.model ?? "");
  const name = `${providerName}/${modelId}`;
  const type = provider.type ?? builtIn?.type ?? "openai-compatible";
  const address = provider.baseUrl
    ? expand(provider.baseUrl, env, `The model ${name}`, {})
    : builtIn && (env[`${builtIn.prefix}_BASE_URL`]?.trim() || builtIn.baseUrl);
  return {
    name,
    type,
    modelId,
    baseUrl: normalUrl(address ?? "", type, providerName),
    ...accessTo(name, provider, env, builtIn),
    maxOutputTokens: provider.maxOutputTokens,
    temperature: provider.temperature,
    options: provider.options as JsonObject | undefined,
    price: priceOf(name, providerName, config),
  };
}
