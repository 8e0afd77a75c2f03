// Ollama drops the oldest messages of a request that outgrows its context, the state first, and says
// nothing. Only its own API can be told not to, so a long request is tried there first, for one token.
// Ollama keeps what it has read, so the real request does not read it again.
import { type Json, type JsonObject, listed, member, toText, valueAt } from "../../base/json.js";
import { httpFailure } from "./failures.js";
import type { Endpoint } from "./providers.js";
import { parseJson } from "./reply-text.js";
import type { Fetch } from "./transport.js";

/** A token is at least a byte, and Ollama's default context is at least this many tokens. */
const SURELY_FITS = 4096;

/** A message of a chat completion, as Ollama's own API takes it. */
function nativeMessage(message: Json): JsonObject {
  const content = member(message, "content") ?? "";
  const parts = listed(content);
  const images = parts.flatMap((part) => valueAt(part, ["image_url", "url"]) ?? []);
  return {
    role: member(message, "role") ?? "user",
    content: Array.isArray(content)
      ? parts.map((part) => member(part, "text") ?? "").join("")
      : content,
    thinking: member(message, "reasoning") ?? "",
    images: images.map((url) => toText(url).replace(/^data:[^,]*,/, "")),
    tool_calls: listed(member(message, "tool_calls")).map((call) => ({
      function: {
        name: valueAt(call, ["function", "name"]) ?? "",
        arguments: parseJson(toText(valueAt(call, ["function", "arguments"]) ?? "")) ?? {},
      },
    })),
  };
}

/** A `fetch` that throws `context_overflow` rather than send what Ollama would cut. */
export function withoutTruncation(base: Fetch, endpoint: Endpoint): Fetch {
  let hasOwnApi = true;
  return async (input, init) => {
    const sent = String(init?.body);
    if (!hasOwnApi || Buffer.byteLength(sent) <= SURELY_FITS) return base(input, init);
    const { model, messages, tools } = JSON.parse(sent);
    const trial = {
      model,
      messages: messages.map(nativeMessage),
      tools,
      stream: false,
      truncate: false,
      shift: false,
      options: { num_predict: 1 },
    };
    const address = `${endpoint.baseUrl.replace(/\/v1$/, "")}/api/chat`;
    const response = await base(address, { ...init, body: JSON.stringify(trial) });
    const message = await response.text();
    const body = parseJson(message);
    // A gateway in front of Ollama may serve only the compatible API.
    if (response.status === 404 && body === undefined) hasOwnApi = false;
    const failure = response.ok
      ? undefined
      : httpFailure({ status: response.status, body, message }, endpoint);
    if (failure?.code !== "context_overflow") return base(input, init);
    failure.message += " Ollama's context is set by OLLAMA_CONTEXT_LENGTH on its server.";
    throw failure;
  };
}
