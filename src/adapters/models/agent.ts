// One turn of an agent's session, on any chat model.

import type { JsonSchema } from "../../base/json.js";
import { isObject, type Json, type JsonObject, toText } from "../../base/json.js";
import { redact } from "../../base/secrets.js";
import { CallError } from "../../protocol/call-error.js";
import type { AgentReply, AgentRequest, ToolCall } from "../../protocol/host.js";
import { validatorOf } from "../../schema/validation.js";
import { blameFiles, readAttachments, readerOf } from "./attachments.js";
import {
  type Chat,
  type ChatRequest,
  type ChatResponse,
  type Message,
  takesSchemaWithTools,
} from "./chat.js";
import { conversation, givenIn, memoOf } from "./conversation.js";
import { createDeltas } from "./deltas.js";
import { dialectOf } from "./dialect.js";
import { completeTurn } from "./empty-turn.js";
import { excerpt } from "./failures.js";
import { takesFilesInResults } from "./file-parts.js";
import { findJson, isUnparsedToolCall, parseJson } from "./reply-text.js";
import { toolSchema } from "./tool-schema.js";
import { withinContext } from "./trim-history.js";
import { wireNames } from "./wire-names.js";
import { asObject, withoutStandInNulls } from "./wire-schema.js";

type Offer = Pick<ChatRequest, "tools" | "schema">;

/** How a session's value is asked for, read from a reply, and shown again in later turns. */
interface Output {
  schema?: JsonObject;
  read(text: string): Json;
  write(value: Json): string;
}

function outputOf(out: JsonSchema | undefined): Output {
  if (out === undefined) return { read: (text) => text, write: toText };
  const { schema, wrapped } = asObject(out);
  return {
    schema,
    read(text) {
      const found = findJson(text);
      // As text it breaks `out`, so the engine sends it back for repair.
      if (found === undefined) return text;
      const isWrapper = wrapped && isObject(found) && Object.keys(found).join() === "value";
      return withoutStandInNulls(isWrapper ? (found.value as Json) : found, out);
    },
    write: (value) => toText(wrapped ? { value } : value),
  };
}

/** The schema is spelt out because many servers enforce one without showing it to the model. */
function systemMessages({ instructions, tools }: AgentRequest, schema?: JsonObject): Message[] {
  const opening = tools.length > 0 ? "When you need no more tools, reply" : "Reply";
  const format = `${opening} with nothing but a JSON object that fits this JSON Schema:`;
  const content = schema ? `${instructions}\n\n${format}\n${JSON.stringify(schema)}` : instructions;
  return content.trim() ? [{ role: "system", content }] : [];
}

function toolsOf({ tools }: AgentRequest, names: Map<string, string>): ChatRequest["tools"] {
  return tools.map(({ name, description, parameters = true }) => ({
    type: "function",
    name: names.get(name) ?? name,
    description,
    inputSchema: toolSchema(parameters),
  }));
}

function toolCallsOf(
  { content }: ChatResponse,
  { tools, history }: AgentRequest,
  names: Map<string, string>,
): ToolCall[] {
  const calls = content.filter((part) => part.type === "tool-call");
  return calls.map(({ toolCallId, toolName, input }, index) => {
    const tool = tools.find(({ name }) => names.get(name) === toolName);
    const args = input?.trim() ? (parseJson(input) ?? input) : {};
    // Some servers leave ids blank, or give every call the same one.
    const isOwnId =
      toolCallId && calls.findIndex((call) => call.toolCallId === toolCallId) === index;
    return {
      id: isOwnId ? toolCallId : `call_${history.length}_${index}`,
      name: tool?.name ?? toolName,
      args: withoutStandInNulls(args, tool?.parameters ?? true),
    };
  });
}

/** Whether the model has finished its work, but gave a value of the wrong shape. */
function isRepairing({ out, history }: AgentRequest): boolean {
  const reply = history.at(-1)?.reply;
  if (out === undefined || !reply || !("value" in reply)) return false;
  return validatorOf(out)(reply.value).length > 0;
}

/** A server that cannot have both gets the tools, and the schema only if it turns out to need it. */
function offerFor(chat: Chat, request: AgentRequest, both: Offer): Offer {
  if (request.tools.length === 0 || takesSchemaWithTools(chat)) return both;
  const { isClaude, family } = dialectOf(chat.model);
  // Claude's signed thinking holds only with its tools, and Bedrock takes no tool results without them.
  const keepsTools = isClaude || family === "bedrock" || !isRepairing(request);
  return keepsTools ? { tools: both.tools } : { schema: both.schema };
}

/** A value of the shape that was asked for is the answer, whatever it looks like. */
function isWholeValue(text: string, { out }: AgentRequest, { read }: Output): boolean {
  if (out === undefined || parseJson(text) === undefined) return false;
  return validatorOf(out)(read(text)).length === 0;
}

function unparsedCall(chat: Chat, { text, details }: ChatResponse): CallError {
  const message = `${chat.name} wrote a tool call as text, so the tool did not run. Its server needs a tool parser for this model's chat template: --jinja for llama-server, or --enable-auto-tool-choice and --tool-call-parser for vLLM. It said: ${excerpt(text, chat)}`;
  const rejected = redact(text, chat.secrets);
  return new CallError("invalid_reply", message, { usage: details.usage, rejected });
}

async function ask(chat: Chat, request: AgentRequest): Promise<AgentReply> {
  const { signal, onDelta, usageFirst } = request;
  const output = outputOf(request.out);
  const { schema, read, write } = output;
  const toolNames = wireNames(request.tools.map(({ name }) => name));
  const { isClaude, family } = dialectOf(chat.model);
  const reader = readerOf(chat);
  const attachments = await readAttachments(reader, givenIn(request), request);
  const wire = {
    toolNames,
    valueText: write,
    plainIds: isClaude || family === "bedrock",
    attachments: new Map(attachments),
    filesInResults: takesFilesInResults(chat.model),
  };
  const deltas = onDelta && createDeltas(chat.secrets, onDelta);
  const response = await completeTurn(chat, {
    prompt: [...systemMessages(request, schema), ...conversation(request, wire)],
    ...offerFor(chat, request, { tools: toolsOf(request, toolNames), schema }),
    cached: true,
    onText: deltas?.push,
    usageFirst,
    signal,
  }).catch((error) => {
    throw blameFiles(error, reader, attachments);
  });
  const { text, details, promptedAgain = false } = response;
  const toolCalls = toolCallsOf(response, request, toolNames);
  const mayBeCall = toolCalls.length === 0 && toolNames.size > 0;
  if (
    mayBeCall &&
    isUnparsedToolCall(text, [...toolNames.values()]) &&
    !isWholeValue(text, request, output)
  ) {
    throw unparsedCall(chat, response);
  }
  deltas?.end();
  const outcome = toolCalls.length > 0 ? { toolCalls } : { value: read(text) };
  return redact({ ...outcome, ...details, ...memoOf(response, promptedAgain) }, chat.secrets);
}

export function takeTurn(chat: Chat, request: AgentRequest): Promise<AgentReply> {
  return withinContext(chat, request, (trimmed) => ask(chat, trimmed));
}
