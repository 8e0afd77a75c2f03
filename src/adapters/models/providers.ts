// From a model's name to the server, key and settings that it is called with.
import { milliseconds } from "../../base/duration.js";
import { DocketError } from "../../base/errors.js";
import { getOwn, type JsonObject } from "../../base/json.js";
import type { Environment } from "../../base/secrets.js";
import type { Config } from "../../generated/config.js";
import { checkInstalled } from "../optional-package.js";
import { type Access, accessTo } from "./access.js";
import { problemWithModel, withoutAliases } from "./aliases.js";
import { BUILT_IN, builtInOf, homeOf, OPENAI_URL, type ProviderType } from "./built-in.js";
import type { ChatSettings } from "./chat.js";
import type { Server } from "./failures.js";
import type { Listing } from "./prices.js";

export interface Endpoint extends Server, ChatSettings, Access {
  providerName: string;
  type: ProviderType;
  /** Whether an agent's turns go to OpenAI's Responses API, although `type` is `openai`. */
  agentsUseResponses: boolean;
  isOllama: boolean;
  /** Whether it is a built-in hosted service, at its own address. */
  isHosted: boolean;
  modelId: string;
  listing: Listing;
  timeoutMs?: number;
}

/** The optional peers, in the last major versions that run on Node 20. */
const PACKAGES: Partial<Record<ProviderType, string>> = {
  azure: "@ai-sdk/azure@3",
  bedrock: "@ai-sdk/amazon-bedrock@4",
  gemini: "@ai-sdk/google@3",
  vertex: "@ai-sdk/google-vertex@4",
};

function priceOf(name: string, provider: string, config: Config): Endpoint["price"] {
  const { prices = {} } = config;
  const key = Object.keys(prices).find((priced) => withoutAliases(priced, config).includes(name));
  return getOwn(prices, name) ?? getOwn(prices, key ?? provider);
}

function endpointOf(model: string, config: Config, env: Environment): Endpoint {
  const [providerName = "", ...path] = model.split("/");
  const provider = getOwn(config.providers, providerName) ?? {};
  const builtIn = builtInOf(providerName, provider);
  const modelId = path.join("/") || (builtIn?.model ?? "");
  const name = `${providerName}/${modelId}`;
  const type = provider.type ?? builtIn?.type ?? "openai-compatible";
  const access = accessTo({ name, providerName, type, provider, builtIn, env });
  const needed = PACKAGES[type];
  if (needed) checkInstalled(needed, `The model ${name}`);
  const vendor = (builtIn ?? homeOf(type))?.vendor;
  return {
    // The settings that need no reading are taken over as they are.
    ...provider,
    ...access,
    name,
    providerName,
    type,
    modelId,
    agentsUseResponses:
      provider.type === undefined && type === "openai" && access.baseUrl === OPENAI_URL,
    isHosted: !builtIn?.isLocal && access.baseUrl === builtIn?.baseUrl,
    isOllama: builtIn === BUILT_IN.ollama || access.baseUrl.endsWith(":11434/v1"),
    listing: builtIn?.isLocal ? {} : { vendor: vendor ?? providerName, baseUrl: access.baseUrl },
    timeoutMs: provider.timeout === undefined ? undefined : milliseconds(provider.timeout),
    options: provider.options as JsonObject | undefined,
    price: priceOf(name, providerName, config),
  };
}

/**
 * The model that a name stands for, and then its fallbacks. Throws a `DocketError` that says what to
 * set, if any of them cannot be called.
 */
export function findEndpoints(written: string, config: Config, env: Environment): Endpoint[] {
  const problem = problemWithModel(written, config);
  if (problem) throw new DocketError("unknown_model", problem);
  return withoutAliases(written, config).map((model) => endpointOf(model, config, env));
}
