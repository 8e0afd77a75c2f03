// Embeddings from any server that has OpenAI's /embeddings route.
import { DocketError, messageOf } from "../../base/errors.js";
import { type Json, member, valueAt } from "../../base/json.js";
import type { Environment } from "../../base/secrets.js";
import type { Config } from "../../generated/config.js";
import type { Embed } from "../../learning/judge.js";
import { CallError } from "../../protocol/call-error.js";
import { httpFailure } from "./failures.js";
import { type Endpoint, findEndpoints } from "./providers.js";
import { RateLimit } from "./rate-limit.js";
import { parseJson } from "./reply-text.js";
import { createFetch, type Fetch } from "./transport.js";
import { usageOf } from "./usage.js";
import { wellFormed } from "./well-formed.js";

const HAS_THE_ROUTE = ["openai", "openai-responses", "openai-compatible"];

async function post(
  endpoint: Endpoint,
  texts: string[],
  fetch: Fetch,
  signal: AbortSignal,
): Promise<Json> {
  const { baseUrl, apiKey, headers, modelId } = endpoint;
  let response: Response;
  let text: string;
  try {
    response = await fetch(`${baseUrl.replace(/\/$/, "")}/embeddings`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${apiKey}`,
        "content-type": "application/json",
        ...headers,
      },
      body: JSON.stringify(wellFormed({ model: modelId, input: texts })),
      signal,
    });
    text = await response.text();
  } catch (error) {
    signal.throwIfAborted();
    // `fetch` says only "fetch failed", and keeps the reason in `cause`.
    throw httpFailure({ message: messageOf((error as Error).cause ?? error) }, endpoint);
  }
  const body = parseJson(text);
  if (response.ok && body !== undefined) return body;
  const fault = { status: response.status, headers: Object.fromEntries(response.headers), body };
  throw httpFailure({ ...fault, message: text }, endpoint);
}

function embeddingsIn(body: Json, count: number, { name }: Endpoint): number[][] {
  const data = member(body, "data");
  const indexOf = (entry: Json): number => Number(member(entry, "index") ?? 0);
  const entries = Array.isArray(data) ? data.toSorted((a, b) => indexOf(a) - indexOf(b)) : [];
  const embeddings = entries.map((entry) => member(entry, "embedding"));
  const isVector = (value: Json | undefined): value is number[] =>
    Array.isArray(value) && value.length > 0 && value.every(Number.isFinite);
  if (embeddings.length === count && embeddings.every(isVector)) return embeddings;
  throw new CallError("invalid_reply", `${name} did not give one embedding for each text.`);
}

export function configuredEmbeddings(config: Config, env: Environment): Embed {
  const fetch = createFetch(env, false);
  const limit = new RateLimit();
  return async (model, texts, signal = new AbortController().signal) => {
    // Never a fallback: another model's embeddings mean something else.
    const endpoint = findEndpoints(model, config, env)[0] as Endpoint;
    if (!HAS_THE_ROUTE.includes(endpoint.type)) {
      const message = `${endpoint.name} cannot give embeddings. Name a model of an OpenAI-compatible provider.`;
      throw new DocketError("unknown_model", message);
    }
    const body = await limit.run(signal, () => post(endpoint, texts, fetch, signal));
    const [input, costUsd] = ["prompt_tokens", "cost"].map((field) =>
      valueAt(body, ["usage", field]),
    );
    return {
      embeddings: embeddingsIn(body, texts.length, endpoint),
      usage: await usageOf({ input, output: 0, costUsd }, endpoint, [endpoint.modelId]),
    };
  };
}
