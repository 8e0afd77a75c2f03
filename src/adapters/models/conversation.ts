// A session's history as chat messages, and the memo that lets a turn be sent back as it came.

import {
  isObject,
  type Json,
  type JsonObject,
  member,
  toJson,
  toText,
  valueAt,
} from "../../base/json.js";
import type { AgentRequest, ToolResult, Turn } from "../../protocol/host.js";
import { type Attachment, type Attachments, captionOf, takeAttachments } from "./attachments.js";
import type { ChatResponse, Message } from "./chat.js";
import { type ResultOutput, resultParts, userParts } from "./file-parts.js";
import { isCommentary } from "./reply-text.js";
import { wellFormed } from "./well-formed.js";

type Part = Extract<Message, { role: "assistant" }>["content"][number];
type ProviderOptions = Message["providerOptions"];

/** What a provider needs back from a turn, beyond the reply itself. */
interface Memo {
  /** The turn's parts in order. A tool call is only a placeholder, filled in from the reply. */
  parts?: { type: Part["type"]; text?: string; providerOptions?: ProviderOptions }[];
  /** OpenRouter's signed reasoning, which the AI SDK does not carry. */
  reasoningDetails?: Json;
  /** Set where the server's field for reasoning is not the `reasoning_content` that the SDK sends. */
  reasoningField?: "reasoning";
  /** Set if the model said nothing at first, and gave this reply to `PROMPT_AGAIN`. */
  promptedAgain?: true;
}

/** For a model that ends its turn with no text after its tools' results. */
export const PROMPT_AGAIN = "Please continue, and give your answer.";

/** How the session's names and values are written for this provider. */
interface Wire {
  toolNames: Map<string, string>;
  valueText(value: Json): string;
  /** Whether the ids of tool calls may hold only letters, digits, `_` and `-`. */
  plainIds: boolean;
  /** The files that are still to be placed in a message. */
  attachments: Attachments;
  filesInResults: boolean;
}

/** JSON would spell out half of a surrogate pair, so it is mended first. */
const textOf = (value: Json): string => toText(wellFormed(value));

/** Gemini's signatures arrive under the provider's name, but are only sent from under "google". */
function optionsFrom(metadata: ProviderOptions): ProviderOptions {
  const google = Object.values(metadata ?? {}).find((entry) => entry.thoughtSignature);
  return google ? { google, ...metadata } : metadata;
}

export function memoOf({ content, body }: ChatResponse, promptedAgain: boolean): { memo?: Json } {
  const message = valueAt(body, ["choices", 0, "message"]);
  const callsTools = content.some((part) => part.type === "tool-call");
  const parts = content.flatMap((part): NonNullable<Memo["parts"]> => {
    const providerOptions = optionsFrom(part.providerMetadata);
    if (part.type === "tool-call") return [{ type: part.type, providerOptions }];
    // Without tool calls, the text is the reply's value.
    const isKept =
      part.type === "reasoning" ||
      (part.type === "text" && (callsTools || isCommentary(part)) && part.text.trim());
    return isKept ? [{ type: part.type, text: part.text, providerOptions }] : [];
  });
  const memo: Memo = {
    parts: parts.some((part) => part.text || part.providerOptions) ? parts : undefined,
    reasoningDetails: member(message, "reasoning_details") ?? undefined,
    reasoningField:
      member(message, "reasoning") && !member(message, "reasoning_content")
        ? "reasoning"
        : undefined,
    promptedAgain: promptedAgain || undefined,
  };
  return Object.values(memo).some(Boolean) ? { memo: toJson(memo) } : {};
}

const memoIn = ({ reply }: Turn): Memo => (isObject(reply.memo) ? reply.memo : {});

function assistantMessage(turn: Turn, { toolNames, valueText }: Wire): Message {
  const { reply } = turn;
  const { parts = [], reasoningDetails, reasoningField } = memoIn(turn);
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
  const thoughts = reasoningField ? parts.filter(({ type }) => type === "reasoning") : [];
  const remembered = parts
    .filter((part) => !thoughts.includes(part))
    .map((part) => (part.type === "tool-call" ? { ...pending.shift(), ...part } : part));
  const fields = {
    ...(reasoningDetails && { reasoning_details: reasoningDetails }),
    ...(reasoningField && { [reasoningField]: thoughts.map(({ text }) => text).join("") }),
  };
  return {
    role: "assistant",
    content: [...(remembered as Part[]), ...pending],
    ...(Object.keys(fields).length > 0 && { providerOptions: { openaiCompatible: fields } }),
  };
}

function resultMessages(results: ToolResult[], wire: Wire): Message[] {
  const following: Attachment[] = [];
  function outputOf(result: ToolResult): ResultOutput {
    if ("error" in result) return { type: "error-text", value: `Error: ${result.error}` };
    const text = textOf(result.value);
    const attached = takeAttachments(wire.attachments, result.value);
    if (attached.length > 0 && wire.filesInResults)
      return { type: "content", value: [{ type: "text", text }, ...resultParts(attached)] };
    following.push(...attached.filter((one) => "bytes" in one));
    const texts = attached.filter((one) => "text" in one).map(captionOf);
    return { type: "text", value: [text, ...texts].join("\n\n") };
  }
  const message: Message = {
    role: "tool",
    content: results.map((result) => ({
      type: "tool-result",
      toolCallId: result.id,
      toolName: wire.toolNames.get(result.name) ?? result.name,
      output: outputOf(result),
    })),
  };
  if (following.length === 0) return [message];
  return [message, userMessage("These files are part of the tools' results.", following)];
}

export function userMessage(said: Json, attached: Attachment[] = []): Message {
  // Providers reject a blank message.
  const text = textOf(said);
  return {
    role: "user",
    content: [
      { type: "text", text: text.trim() ? text : JSON.stringify(said) },
      ...userParts(attached),
    ],
  };
}

function answerTo(turn: Turn, wire: Wire): Message[] {
  if ("results" in turn) return resultMessages(turn.results, wire);
  if ("feedback" in turn) return [userMessage(turn.feedback)];
  const said = `A new round has begun. The state is now:\n${textOf(turn.state)}`;
  return [userMessage(said, takeAttachments(wire.attachments, turn.state))];
}

/** What a model is given in a session. A file that it only names in a reply is not attached. */
export function givenIn({ state, history }: AgentRequest): unknown {
  return [state, history.map(({ reply, ...given }) => given)];
}

/** Local servers count their ids from 0 in every turn, but an id must occur once in a request. */
function withUniqueIds(history: Turn[], { plainIds }: Wire): Turn[] {
  const taken = new Set<string>();
  function unique(id: string): string {
    const stem = plainIds ? id.replace(/[^\w-]/g, "_") : id;
    let free = stem;
    for (let count = 2; taken.has(free); count++) free = `${stem}_${count}`;
    taken.add(free);
    return free;
  }
  return history.map((turn) => {
    if (!("results" in turn && "toolCalls" in turn.reply)) return turn;
    const toolCalls = turn.reply.toolCalls.map((call) => ({ ...call, id: unique(call.id) }));
    // Results come in the order of their calls.
    const results = turn.results.map((result, at) => ({
      ...result,
      id: toolCalls[at]?.id ?? result.id,
    }));
    return { reply: { ...turn.reply, toolCalls }, results };
  });
}

export function conversation({ state, history }: AgentRequest, wire: Wire): Message[] {
  const opening = userMessage(state, takeAttachments(wire.attachments, state));
  const turns = withUniqueIds(history, wire).flatMap((turn) => [
    ...(memoIn(turn).promptedAgain ? [userMessage(PROMPT_AGAIN)] : []),
    assistantMessage(turn, wire),
    ...answerTo(turn, wire),
  ]);
  return [opening, ...turns];
}
