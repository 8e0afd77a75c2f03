// The AI SDK's model for an endpoint. Each provider's package takes over 100 ms to import, so only the
// one in use is loaded.
import { NO_KEY } from "./access.js";
import type { Chat, ChatModel } from "./chat.js";
import { lenient } from "./lenient-fetch.js";
import type { Endpoint } from "./providers.js";
import { ModelNotes } from "./send.js";
import type { Fetch } from "./transport.js";

/** The one protocol in which a stream's token counts are optional. */
const CHAT_COMPLETIONS: Endpoint["type"][] = ["openai", "openai-compatible"];

async function vertexModel(
  { modelId, baseUrl, apiKey, headers, cloud }: Endpoint,
  fetch: Fetch,
): Promise<ChatModel> {
  const { project, region, accessToken, keyFile } = cloud;
  const authClient = accessToken && { getAccessToken: async () => ({ token: accessToken }) };
  const googleAuthOptions = (authClient ? { authClient } : { keyFile }) as object;
  const settings = {
    baseURL: baseUrl || undefined,
    headers,
    fetch,
    project,
    location: region,
    googleAuthOptions,
  };
  if (modelId.startsWith("claude")) {
    return (await import("@ai-sdk/google-vertex/anthropic")).createVertexAnthropic(settings)(
      modelId,
    );
  }
  const { createVertex } = await import("@ai-sdk/google-vertex");
  return createVertex({ ...settings, apiKey: apiKey === NO_KEY ? "" : apiKey })(modelId);
}

async function modelAt(endpoint: Endpoint, fetch: Fetch): Promise<ChatModel> {
  const { type, modelId, baseUrl, apiKey, headers, cloud } = endpoint;
  const connection = { baseURL: baseUrl || undefined, apiKey, headers, fetch };
  switch (type) {
    case "anthropic":
      return (await import("@ai-sdk/anthropic")).createAnthropic(connection)(modelId);
    case "openai":
      return (await import("@ai-sdk/openai")).createOpenAI(connection).chat(modelId);
    case "openai-responses":
      return (await import("@ai-sdk/openai")).createOpenAI(connection).responses(modelId);
    case "azure":
      return (await import("@ai-sdk/azure")).createAzure(connection).responses(modelId);
    case "gemini":
      return (await import("@ai-sdk/google")).createGoogleGenerativeAI(connection)(modelId);
    case "vertex":
      return vertexModel(endpoint, fetch);
    case "bedrock": {
      const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
      return createAmazonBedrock({
        ...connection,
        ...cloud,
        apiKey: apiKey === NO_KEY ? "" : apiKey,
      })(modelId);
    }
    default: {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      return createOpenAICompatible({
        ...connection,
        baseURL: baseUrl,
        // This package can do without a key.
        apiKey: apiKey === NO_KEY ? undefined : apiKey,
        name: "compatible",
        supportsStructuredOutputs: true,
        includeUsage: true,
      })(modelId);
    }
  }
}

/** What a session needs to be resumed from the journal alone, whatever the provider still holds. */
function statelessOptions({ type }: Endpoint): Chat["options"] {
  return type === "openai-responses" || type === "azure" ? { store: false } : {};
}

export async function connect(endpoint: Endpoint, fetch: Fetch): Promise<Chat> {
  return {
    ...endpoint,
    mayNotCountStreams: !endpoint.isHosted && CHAT_COMPLETIONS.includes(endpoint.type),
    notes: new ModelNotes(),
    options: { ...statelessOptions(endpoint), ...endpoint.options },
    model: await modelAt(endpoint, lenient(fetch)),
    readWhole: (response) => modelAt(endpoint, async () => response),
  };
}
