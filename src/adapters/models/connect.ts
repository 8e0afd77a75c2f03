// Each provider's package takes over 100 ms to import, so only the one in use is loaded.
import type { Chat, ChatModel } from "./chat.js";
import { type Endpoint, NO_KEY } from "./providers.js";

async function modelAt(endpoint: Endpoint): Promise<ChatModel> {
  const { type, modelId, baseUrl, apiKey, headers } = endpoint;
  const connection = { baseURL: baseUrl, apiKey, headers };
  if (type === "anthropic") {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    return createAnthropic(connection)(modelId);
  }
  if (type === "openai" || type === "openai-responses") {
    const openai = (await import("@ai-sdk/openai")).createOpenAI(connection);
    return type === "openai" ? openai.chat(modelId) : openai.responses(modelId);
  }
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({
    ...connection,
    // This package alone can do without a key.
    apiKey: apiKey === NO_KEY ? undefined : apiKey,
    name: "compatible",
    supportsStructuredOutputs: true,
  })(modelId);
}

export async function connect(endpoint: Endpoint): Promise<Chat> {
  // A session must be resumable from the journal alone, whatever the provider still holds.
  const stateless = endpoint.type === "openai-responses" && { store: false };
  const options = { ...stateless, ...endpoint.options };
  return { ...endpoint, options, model: await modelAt(endpoint) };
}
