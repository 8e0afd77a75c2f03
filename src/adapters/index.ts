// `docket/adapters`: the built-in parts of a host. Each loads its SDK when it is first called.
// They are defined here so that users' compilers never read an SDK's declarations, which need `skipLibCheck`.
import type { AgentReply, AgentRequest, JudgeReply, JudgeRequest } from "../protocol/host.js";
import { takeTurn } from "./models/agent.js";
import { type ChatModel, chatWith } from "./models/chat.js";
import { askChat } from "./models/chat-judge.js";
import { type Endpoint, findEndpoints } from "./models/providers.js";
import type { AiSdkModel, ChatSettings, SystemOneSettings } from "./models/settings.js";
import { askSystemOne } from "./models/system-one.js";
import { createFetch } from "./models/transport.js";

export type { Config } from "../generated/config.js";
export { type HostOptions, type OpenHost, openHost } from "./host.js";
export type { ChatSettings, SystemOneSettings };

/** A host's `agent` that sends every turn to one AI SDK model. */
export function chatAgent(
  model: AiSdkModel,
  settings?: ChatSettings,
): (request: AgentRequest) => Promise<AgentReply> {
  const chat = chatWith(model as ChatModel, settings);
  return (request) => takeTurn(chat, request);
}

/** A host's `judge` that puts every request to one AI SDK model. */
export function chatJudge(
  model: AiSdkModel,
  settings?: ChatSettings,
): (request: JudgeRequest) => Promise<JudgeReply> {
  const chat = chatWith(model as ChatModel, settings);
  return (request) => askChat(chat, request);
}

/** A host's `judge` on a System One server. */
export function systemOneJudge({
  model,
  apiKey = process.env.TYPESAFE_API_KEY,
  baseUrl = process.env.TYPESAFE_BASE_URL,
  price,
}: SystemOneSettings = {}): (request: JudgeRequest) => Promise<JudgeReply> {
  const env = { TYPESAFE_API_KEY: apiKey, TYPESAFE_BASE_URL: baseUrl };
  const endpoint = { ...(findEndpoints("typesafe", {}, env)[0] as Endpoint), price };
  const fetch = createFetch(process.env, false);
  return (request) => {
    const modelId = (request.model ?? model ?? endpoint.modelId).replace(/^typesafe\//, "");
    return askSystemOne({ ...endpoint, modelId, name: modelId }, request, fetch);
  };
}
export { type LearnedJudgeOptions, learnedJudge } from "../learning/judge.js";
