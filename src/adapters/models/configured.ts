// The judge and the agent that a config describes: each request goes to the model that it names.

import { DocketError } from "../../base/errors.js";
import type { Environment } from "../../base/secrets.js";
import { createSlots } from "../../base/semaphore.js";
import type { Config } from "../../generated/config.js";
import type { Host, Models } from "../../protocol/host.js";
import { readAttachments, readerOf } from "./attachments.js";
import { ConfiguredModel } from "./configured-model.js";
import { withFallback } from "./fallback.js";
import { type Endpoint, findEndpoints } from "./providers.js";
import { RateLimit } from "./rate-limit.js";

const HOW_TO_NAME = {
  agent: "Pass --model provider/model, set models.agent in docket.config.yaml",
  judge: "Pass --judge or --model provider/model, set models.judge in docket.config.yaml",
};

/** `overrides` are the run's. The runtime applies them; here they only fill in missing defaults. */
export function configuredModels(
  config: Config,
  env: Environment,
  overrides: Models = {},
): Required<Omit<Host, "tools" | "interpreters">> {
  const inSlot = createSlots(config.concurrency ?? Number.POSITIVE_INFINITY);
  const agent = overrides.agent ?? config.models?.agent;
  const lastResort = env.TYPESAFE_API_KEY ? "typesafe" : undefined;
  const defaults = { agent, judge: overrides.judge ?? config.models?.judge ?? agent ?? lastResort };

  const limits = new Map<string, RateLimit>();
  const known = new Map<string, ConfiguredModel>();
  const lists = new Map<string, ConfiguredModel[]>();

  function modelAt(endpoint: Endpoint, index: number, list: Endpoint[]): ConfiguredModel {
    const { name, providerName } = endpoint;
    // A fallback on the same provider is there because its limit is its own, so it waits for no other.
    const isSibling = list.slice(0, index).some((it) => it.providerName === providerName);
    const limited = isSibling ? name : providerName;
    const limit = limits.get(limited) ?? new RateLimit();
    limits.set(limited, limit);
    const key = `${limited} ${name}`;
    const model = known.get(key) ?? new ConfiguredModel(endpoint, limit, env);
    known.set(key, model);
    return model;
  }

  /** The model that a request goes to, and then its fallbacks. */
  function modelsFor(kind: keyof Models, model = defaults[kind]): ConfiguredModel[] {
    if (model === undefined) {
      const message = `No ${kind} model is set. ${HOW_TO_NAME[kind]}, or supply an adapter with --host.`;
      throw new DocketError("missing_adapter", message);
    }
    const models = lists.get(model) ?? findEndpoints(model, config, env).map(modelAt);
    lists.set(model, models);
    const judge = models.find(({ endpoint }) => endpoint.type === "system-one");
    if (kind === "agent" && judge) {
      const message = `${judge.endpoint.name} can only judge, and an agent needs a chat model. Name it with --judge or models.judge.`;
      throw new DocketError("unknown_model", message);
    }
    return models;
  }

  return {
    resolveModel: (kind, model) =>
      modelsFor(kind, model)
        .map(({ endpoint }) => endpoint.name)
        .join(", "),
    async checkFile(kind, model, file, readFile) {
      const [{ endpoint }] = modelsFor(kind, model) as [ConfiguredModel];
      await readAttachments(readerOf(endpoint), file, { readFile });
    },
    async agent(request) {
      const models = modelsFor("agent", request.model);
      return inSlot(request.signal, () =>
        withFallback(models, request, (it, asked) => it.agent(asked)),
      );
    },
    async judge(request) {
      const models = modelsFor("judge", request.model);
      return inSlot(request.signal, () =>
        withFallback(models, request, (it, asked) => it.judge(asked)),
      );
    },
  };
}
