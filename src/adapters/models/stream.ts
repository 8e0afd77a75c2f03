// A streamed reply, put together into what `doGenerate` would have given.
import { isObject, type Json, type JsonObject, valueAt } from "../../base/json.js";
import type { CallOptions, CurrentModel, Generated } from "./chat.js";
import { isCommentary } from "./reply-text.js";

type Stream = Awaited<ReturnType<CurrentModel["doStream"]>>["stream"];
type StreamPart = Stream extends ReadableStream<infer Part> ? Part : never;
type Block = Extract<Generated["content"][number], { type: "text" | "reasoning" }>;

/** The stream ended before the reply did. `cause` is the server's error, if it sent one. */
export class BrokenStream extends Error {
  override name = "BrokenStream";

  /** Whether `cause` is the server's, and not the SDK's complaint about what it read. */
  get isFromServer(): boolean {
    return this.cause !== undefined && !(this.cause instanceof Error);
  }
}

/** What the SDK does not carry over from the chunks of a chat completion. */
class RawMessage {
  readonly #fields: JsonObject = {};
  readonly #details: JsonObject[] = [];
  #usage: Json = null;

  /** In the shape of a whole completion. */
  get body(): Json {
    const details = this.#details.length > 0 && { reasoning_details: this.#details };
    return { choices: [{ message: { ...this.#fields, ...details } }], usage: this.#usage };
  }

  add(chunk: Json): void {
    this.#usage = valueAt(chunk, ["usage"]) ?? this.#usage;
    const delta = valueAt(chunk, ["choices", 0, "delta"]);
    if (!isObject(delta)) return;
    for (const field of ["refusal", "reasoning", "reasoning_content"]) {
      const piece = delta[field];
      if (piece && typeof piece === "string")
        this.#fields[field] = `${this.#fields[field] ?? ""}${piece}`;
    }
    for (const detail of [delta.reasoning_details].flat())
      if (isObject(detail)) this.#addDetail(detail);
  }

  /** OpenRouter sends a block of reasoning in pieces, and its signature last. */
  #addDetail(piece: JsonObject): void {
    const last = this.#details.at(-1);
    const field = piece.type === "reasoning.summary" ? "summary" : "text";
    if (!last || piece.data || last.type !== piece.type || last.index !== piece.index) {
      this.#details.push({ ...piece });
      return;
    }
    const given = Object.entries(piece).filter(([, value]) => value);
    Object.assign(last, Object.fromEntries(given), {
      [field]: `${last[field] ?? ""}${piece[field] ?? ""}`,
    });
  }
}

class Content {
  readonly parts: Generated["content"] = [];
  readonly #open = new Map<string, Block>();

  /** Gives the text that the part adds to the answer. */
  add(part: Extract<StreamPart, { type: `${Block["type"]}-${string}` }>): string {
    const type = part.type.startsWith("text") ? "text" : "reasoning";
    const key = `${type} ${part.id}`;
    let block = this.#open.get(key);
    if (!block) {
      block = { type, text: "" } as Block;
      this.#open.set(key, block);
      this.parts.push(block);
    }
    for (const [provider, fields] of Object.entries(part.providerMetadata ?? {})) {
      const merged = { ...block.providerMetadata?.[provider], ...fields };
      block.providerMetadata = { ...block.providerMetadata, [provider]: merged };
    }
    if (part.type.endsWith("-end")) this.#open.delete(key);
    const delta = "delta" in part ? part.delta : "";
    block.text += delta;
    return type === "text" && !isCommentary(block) ? delta : "";
  }
}

/** Gives undefined if the server sent no events at all, as one does that cannot stream. */
export async function readStream(
  model: CurrentModel,
  options: CallOptions,
  onText?: (text: string) => void,
): Promise<Generated | undefined> {
  const { stream, response } = await model.doStream({ ...options, includeRawChunks: true });
  const parts = stream as unknown as AsyncIterable<StreamPart>;
  if (response?.headers?.["content-type"]?.includes("application/json")) {
    await stream.cancel();
    return undefined;
  }
  const content = new Content();
  const raw = new RawMessage();
  let warnings: Generated["warnings"] = [];
  let modelId: string | undefined;
  let finish: Extract<StreamPart, { type: "finish" }> | undefined;
  for await (const part of parts) {
    switch (part.type) {
      case "stream-start":
        warnings = part.warnings;
        break;
      case "response-metadata":
        modelId = part.modelId || modelId;
        break;
      case "raw":
        raw.add(part.rawValue as Json);
        break;
      case "text-start":
      case "text-delta":
      case "text-end":
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end": {
        const text = content.add(part);
        if (text) onText?.(text);
        break;
      }
      case "tool-call":
        content.parts.push(part);
        break;
      case "error":
        throw new BrokenStream("The server sent an error.", { cause: part.error });
      case "finish":
        finish = part;
    }
  }
  // Most packages report a finish whenever the connection closes, but with no reason from the server.
  const reason = finish?.finishReason;
  if (!finish || (reason?.raw === undefined && reason?.unified === "other")) {
    throw new BrokenStream("The stream ended before the reply did.");
  }
  const { finishReason, usage, providerMetadata } = finish;
  return {
    content: content.parts,
    finishReason,
    usage,
    providerMetadata,
    warnings,
    response: { modelId, body: raw.body },
  };
}
