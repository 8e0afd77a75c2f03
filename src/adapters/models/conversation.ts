// A session's history as chat messages, and the memo that lets a turn be sent back as it came.

import { isObject, type Json, type JsonObject, toJson, toText, valueAt } from "../../base/json.js";
import type { AgentRequest, ToolResult, Turn } from "../../protocol/host.js";
import type { ChatResponse, Message } from "./chat.js";

type Part = Extract<Message, { role: "assistant" }>["content"][number];
type ProviderOptions = Message["providerOptions"];

/** What a provider needs back from a turn, beyond the reply itself. */
interface Memo {
  /** The turn's parts in order. A tool call is only a placeholder, filled in from the reply. */
  parts?: { type: Part["type"]; text?: string; providerOptions?: ProviderOptions }[];
  /** OpenRouter's signed reasoning, which the AI SDK does not carry. */
  reasoningDetails?: Json;
}

/** How the session's names and values are written for this provider. */
export interface Wire {
  toolNames: Map<string, string>;
  valueText(value: Json): string;
}

/** Gemini's signatures arrive under the provider's name, but are only sent from under "google". */
function optionsFrom(metadata: ProviderOptions): ProviderOptions {
  const google = Object.values(metadata ?? {}).find((entry) => entry.thoughtSignature);
  return google ? { google, ...metadata } : metadata;
}

export function memoOf({ content, body }: ChatResponse): { memo?: Json } {
  const callsTools = content.some((part) => part.type === "tool-call");
  const parts = content.flatMap((part): NonNullable<Memo["parts"]> => {
    const providerOptions = optionsFrom(part.providerMetadata);
    if (part.type === "tool-call") return [{ type: part.type, providerOptions }];
    // Without tool calls, the text is the reply's value.
    const isKept =
      part.type === "reasoning" || (part.type === "text" && callsTools && part.text.trim());
    return isKept ? [{ type: part.type, text: part.text, providerOptions }] : [];
  });
  const memo: Memo = {
    parts: parts.some((part) => part.text || part.providerOptions) ? parts : undefined,
    reasoningDetails: valueAt(body, ["choices", 0, "message", "reasoning_details"]) ?? undefined,
  };
  return memo.parts || memo.reasoningDetails ? { memo: toJson(memo) } : {};
}

function assistantMessage({ reply }: Turn, { toolNames, valueText }: Wire): Message {
  const { parts, reasoningDetails } = (isObject(reply.memo) ? reply.memo : {}) as Memo;
  const pending: Part[] =
    "toolCalls" in reply
      ? reply.toolCalls.map(({ id, name, args }) => ({
          type: "tool-call",
          toolCallId: id,
          toolName: toolNames.get(name) ?? name,
          // Servers reject a history with broken arguments. The call's result says what was wrong.
          input: isObject(args) ? args : ({} as JsonObject),
        }))
      : [{ type: "text", text: valueText(reply.value) }];
  const remembered = (parts ?? []).map((part) =>
    part.type === "tool-call" ? { ...pending.shift(), ...part } : part,
  );
  return {
    role: "assistant",
    content: [...(remembered as Part[]), ...pending],
    ...(reasoningDetails && {
      providerOptions: { openaiCompatible: { reasoning_details: reasoningDetails } },
    }),
  };
}

function resultsMessage(results: ToolResult[], { toolNames }: Wire): Message {
  return {
    role: "tool",
    content: results.map((result) => ({
      type: "tool-result",
      toolCallId: result.id,
      toolName: toolNames.get(result.name) ?? result.name,
      output:
        "error" in result
          ? { type: "error-text", value: `Error: ${result.error}` }
          : { type: "text", value: toText(result.value) },
    })),
  };
}

export function userMessage(said: Json): Message {
  // Providers reject a blank message.
  const text = toText(said).trim() ? toText(said) : JSON.stringify(said);
  return { role: "user", content: [{ type: "text", text }] };
}

function answerTo(turn: Turn, wire: Wire): Message {
  if ("results" in turn) return resultsMessage(turn.results, wire);
  if ("feedback" in turn) return userMessage(turn.feedback);
  return userMessage(`A new round has begun. The state is now:\n${toText(turn.state)}`);
}

export function conversation({ state, history }: AgentRequest, wire: Wire): Message[] {
  const turns = history.flatMap((turn) => [assistantMessage(turn, wire), answerTo(turn, wire)]);
  return [userMessage(state), ...turns];
}
