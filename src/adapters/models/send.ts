// Sending one request. The model's own `doGenerate` and `doStream` are called rather than the AI
// SDK's `generateText`, which would add a second layer of retries, repair tool calls that the engine
// must see, and send a model given by name to a hosted gateway.
import type { APICallError } from "ai";
import { redactMessage } from "../../base/secrets.js";
import { callOptions, EXTRAS, type Extra, extrasOf } from "./call-options.js";
import type { Chat, ChatRequest, CurrentModel, Generated } from "./chat.js";
import { failureOf } from "./endings.js";
import { WholeReply } from "./lenient-fetch.js";
import { readStream } from "./stream.js";

/** What is known of a model from its earlier requests. It lasts as long as the host. */
export class ModelNotes {
  /** Extras that its server has refused, and that a request then succeeded without. */
  readonly lacks = new Set<Extra>();
  readonly warned = new Set<string>();
  /** The size, in bytes, of the smallest request that overflowed its context. */
  overflowBytes = Number.POSITIVE_INFINITY;
}

async function generate(chat: Chat, request: ChatRequest, extras: Extra[]): Promise<Generated> {
  const model = chat.model as CurrentModel;
  const options = callOptions(chat, request, extras);
  if (!extras.includes("stream")) return model.doGenerate(options);
  try {
    const streamed = await readStream(model, options, request.onText);
    if (streamed) return streamed;
  } catch (error) {
    if (!(error instanceof WholeReply && chat.readWhole)) throw error;
    return ((await chat.readWhole(error.response)) as CurrentModel).doGenerate(options);
  }
  chat.notes.lacks.add("stream");
  return model.doGenerate(options);
}

/** Tells once of each setting of the user's that the SDK changed or left out. */
function reportWarnings(chat: Chat, { warnings = [] }: Generated): void {
  const { name, notes, options = {}, temperature } = chat;
  const settings = [...Object.keys(options), ...(temperature === undefined ? [] : ["temperature"])];
  const plain = (text: string): string => text.replaceAll("_", "").toLowerCase();
  for (const warning of warnings) {
    const { feature, details, message } = warning as Record<string, string | undefined>;
    const text = message ?? (details ? `${feature}: ${details}` : `${feature} is not supported.`);
    if (notes.warned.has(text) || !settings.some((it) => plain(text).includes(plain(it)))) continue;
    notes.warned.add(text);
    process.emitWarning(
      redactMessage(`A setting for ${name} was not sent as written. ${text}`, chat.secrets),
      "DocketWarning",
    );
  }
}

/** A request that is rejected for one of its extras costs nothing, and is sent again without it. */
export async function send(chat: Chat, request: ChatRequest): Promise<Generated> {
  const { lacks } = chat.notes;
  const wanted = extrasOf(chat, request).filter((extra) => !lacks.has(extra));
  const refused: Extra[] = [];
  for (;;) {
    const extras = wanted.filter((extra) => !refused.includes(extra));
    try {
      const generated = await generate(chat, request, extras);
      // That one schema was refused says nothing of the next.
      for (const extra of refused) if (extra !== "schema") lacks.add(extra);
      reportWarnings(chat, generated);
      return generated;
    } catch (error) {
      request.signal.throwIfAborted();
      const { statusCode = 0, responseBody = "" } = error as APICallError;
      const failure = failureOf(error, chat);
      // Some servers answer 500 to what they lack, but a failing stream is no reason to do without one.
      const blamed = extras.find(
        (extra) => EXTRAS[extra].test(responseBody) && (extra !== "stream" || statusCode < 500),
      );
      if (!blamed || statusCode < 400 || statusCode === 429) throw failure;
      refused.push(blamed);
    }
  }
}
