// Sending one request. The model's own `doGenerate` and `doStream` are called rather than the AI
// SDK's `generateText`, which would add a second layer of retries, repair tool calls that the engine
// must see, and send a model given by name to a hosted gateway.
import type { APICallError } from "ai";
import { callOptions, EXTRAS, type Extra, extrasOf } from "./call-options.js";
import type { CallOptions, Chat, ChatRequest, CurrentModel, Generated } from "./chat.js";
import { warnOfDropped, watchOptions } from "./dropped-settings.js";
import { failureOf } from "./endings.js";
import { rereaderOf, WholeReply } from "./lenient-fetch.js";
import { BrokenStream, readStream } from "./stream.js";

/** What is known of a model from its earlier requests. It lasts as long as the host. */
export class ModelNotes {
  /** Extras that its server has refused, and that a request then succeeded without. */
  readonly lacks = new Set<Extra>();
  readonly warned = new Set<string>();
  /** Whether any stream has come whole. */
  hasStreamed = false;
  /** How many streams were closed with no reason before that. */
  unfinishedStreams = 0;
  /** Whether its last stream had token counts. */
  countsStreams?: boolean;
  /** The size, in bytes, of the smallest request that overflowed its context. */
  overflowBytes = Number.POSITIVE_INFINITY;
}

async function generateWhole(model: CurrentModel, options: CallOptions): Promise<Generated> {
  try {
    return await model.doGenerate(options);
  } catch (error) {
    const rereader = await rereaderOf(error);
    if (!rereader) throw error;
    return rereader.doGenerate({ prompt: [] });
  }
}

function noteCounts(chat: Chat, { usage }: Generated): void {
  const { name, notes, stream, mayNotCountStreams } = chat;
  if (stream || !mayNotCountStreams || notes.countsStreams === false) return;
  notes.countsStreams = usage.outputTokens.total !== undefined;
  if (notes.countsStreams) return;
  const message = `${name} streamed a reply without token counts, so its later replies are not streamed. To have every reply counted, set stream: false on its provider.`;
  process.emitWarning(message, "DocketWarning");
}

async function generateStreamed(
  chat: Chat,
  options: CallOptions,
  { onText }: ChatRequest,
): Promise<Generated> {
  const { model, notes, readWhole } = chat;
  try {
    const streamed = await readStream(model as CurrentModel, options, onText);
    if (streamed) {
      notes.hasStreamed = true;
      noteCounts(chat, streamed);
      return streamed;
    }
  } catch (error) {
    if (error instanceof WholeReply && readWhole) {
      return ((await readWhole(error.response)) as CurrentModel).doGenerate(options);
    }
    // Some servers never say why a stream ends, so that none of theirs can be told from a broken one.
    const isUnfinished = error instanceof BrokenStream && !error.isFromServer && !notes.hasStreamed;
    if (isUnfinished && ++notes.unfinishedStreams >= 2) notes.lacks.add("stream");
    throw error;
  }
  notes.lacks.add("stream");
  return generateWhole(model as CurrentModel, options);
}

async function generate(chat: Chat, request: ChatRequest, extras: Extra[]): Promise<Generated> {
  const { options, unread } = watchOptions(callOptions(chat, request, extras));
  const generated = await (extras.includes("stream")
    ? generateStreamed(chat, options, request)
    : generateWhole(chat.model as CurrentModel, options));
  warnOfDropped(chat, generated, unread);
  return generated;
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
