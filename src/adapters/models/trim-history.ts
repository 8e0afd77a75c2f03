// `trimHistory`: leaving a session's oldest tool results out of what the model is sent.
import { CallError } from "../../protocol/call-error.js";
import type { AgentRequest, ToolResult, Turn } from "../../protocol/host.js";
import type { Chat } from "./chat.js";
import { listedContextSize } from "./prices.js";

/** On the low side, as JSON and code take more tokens than prose. */
const BYTES_PER_TOKEN = 3;
const LEFT_OUT =
  "[This result was left out to keep the conversation within the context. Call the tool again if you need it.]";

const sizeOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

async function roomOf(chat: Chat): Promise<number> {
  const { contextSize, listing, model, maxOutputTokens = 0, notes } = chat;
  const tokens =
    contextSize ?? (await listedContextSize(listing, model.modelId)) ?? Number.POSITIVE_INFINITY;
  const forPrompt = Math.max(tokens / 2, Math.min(tokens * 0.9, tokens - maxOutputTokens));
  return Math.min(forPrompt * BYTES_PER_TOKEN, notes.overflowBytes * 0.75);
}

/** The latest turn's results stay, as the model has yet to read them. */
function leaveOut(history: Turn[], bytes: number): Turn[] {
  let left = bytes;
  function shorten(result: ToolResult): ToolResult {
    const note = { id: result.id, name: result.name, value: LEFT_OUT };
    const saved = left > 0 ? sizeOf(result) - sizeOf(note) : 0;
    if (saved <= 0) return result;
    left -= saved;
    return note;
  }
  return history.map((turn, index) =>
    "results" in turn && index < history.length - 1
      ? { ...turn, results: turn.results.map(shorten) }
      : turn,
  );
}

/**
 * Asks with as much of the history as fits. Sizes are estimates, and a local model's context may be
 * unknown, so a request that still overflows is sent again with less.
 */
export async function withinContext<Reply>(
  chat: Chat,
  request: AgentRequest,
  ask: (request: AgentRequest) => Promise<Reply>,
): Promise<Reply> {
  if (!chat.trimHistory) return ask(request);
  const { instructions, state, out, tools } = request;
  const sizeWith = (history: Turn[]): number => sizeOf([instructions, state, out, tools, history]);
  const whole = sizeWith(request.history);
  const least = sizeWith(leaveOut(request.history, whole));
  for (;;) {
    const room = await roomOf(chat);
    // Trimming in large steps keeps the start of the prompt, and so its cache, the same for many turns.
    const step = room / 4;
    const history =
      whole > room
        ? leaveOut(request.history, Math.ceil((whole - room) / step) * step)
        : request.history;
    try {
      return await ask({ ...request, history });
    } catch (error) {
      const size = sizeWith(history);
      // An overflow that was paid for must stay on record.
      const isFree =
        error instanceof CallError && error.code === "context_overflow" && !error.options.usage;
      if (!isFree || size === least) throw error;
      chat.notes.overflowBytes = Math.min(chat.notes.overflowBytes, size);
    }
  }
}
