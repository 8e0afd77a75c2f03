// The judge and the agent that a config describes: each request goes to the model that it names.
// The adapters are imported on first use, as every command with a host starts here.
import { DocketError } from "../../base/errors.js";
import type { Environment } from "../../base/secrets.js";
import { createSlots } from "../../base/semaphore.js";
import type { Config } from "../../generated/config.js";
import type { Host, Models } from "../../protocol/host.js";
import { connect } from "./connect.js";
import { type Endpoint, findEndpoint } from "./providers.js";

const HOW_TO_NAME = {
  agent: "Pass --model provider/model, set models.agent in docket.config.yaml",
  judge: "Pass --judge or --model provider/model, set models.judge in docket.config.yaml",
};

/** `overrides` are the run's. The runtime applies them; here they only fill in missing defaults. */
export function configuredModels(
  config: Config,
  env: Environment,
  overrides: Models = {},
): Required<Omit<Host, "tools">> {
  const inSlot = createSlots(config.concurrency ?? Number.POSITIVE_INFINITY);
  const agent = overrides.agent ?? config.models?.agent;
  const lastResort = env.TYPESAFE_API_KEY ? "typesafe" : undefined;
  const defaults = { agent, judge: overrides.judge ?? config.models?.judge ?? agent ?? lastResort };

  function endpointFor(kind: keyof Models, model = defaults[kind]): Endpoint {
    if (model === undefined) {
      const message = `No ${kind} model is set. ${HOW_TO_NAME[kind]}, or supply an adapter with --host.`;
      throw new DocketError("missing_adapter", message);
    }
    const endpoint = findEndpoint(model, config, env);
    if (kind === "agent" && endpoint.type === "system-one") {
      const message = `${endpoint.name} can only judge, and an agent needs a chat model. Name it with --judge or models.judge.`;
      throw new DocketError("unknown_model", message);
    }
    return endpoint;
  }

  return {
    resolveModel: (kind, model) => endpointFor(kind, model).name,
    async agent(request) {
      const { takeTurn } = await import("./agent.js");
      const chat = await connect(endpointFor("agent", request.model));
      return inSlot(request.signal, () => takeTurn(chat, request));
    },
    async judge(request) {
      const endpoint = endpointFor("judge", request.model);
      if (endpoint.type === "system-one") {
        const { askSystemOne } = await import("./system-one.js");
        return inSlot(request.signal, () => askSystemOne(endpoint, request));
      }
      const { askChat } = await import("./chat-judge.js");
      const chat = await connect(endpoint);
      return inSlot(request.signal, () => askChat(chat, request));
    },
  };
}
