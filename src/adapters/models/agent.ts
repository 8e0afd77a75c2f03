// One turn of an agent's session, on any chat model.

import type { JsonSchema } from "../../base/json.js";
import { isObject, type Json, type JsonObject, toText } from "../../base/json.js";
import { redact } from "../../base/secrets.js";
import type { AgentReply, AgentRequest, ToolCall } from "../../protocol/host.js";
import { validatorOf } from "../../schema/validation.js";
import {
  type Chat,
  type ChatModel,
  type ChatRequest,
  type ChatResponse,
  type ChatSettings,
  chatWith,
  complete,
  type Message,
  takesSchemaWithTools,
} from "./chat.js";
import { conversation, memoOf } from "./conversation.js";
import { findJson, parseJson } from "./reply-text.js";
import { wireNames } from "./wire-names.js";
import { asObject, inlined, withoutStandInNulls } from "./wire-schema.js";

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
    inputSchema: { type: "object", properties: {}, ...inlined(parameters) },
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

export async function takeTurn(chat: Chat, request: AgentRequest): Promise<AgentReply> {
  const { schema, read, write } = outputOf(request.out);
  const toolNames = wireNames(request.tools.map(({ name }) => name));
  const prompt = [
    ...systemMessages(request, schema),
    ...conversation(request, { toolNames, valueText: write }),
  ];
  const tools = toolsOf(request, toolNames);
  // A server that cannot have both gets the tools, and the schema only if it turns out to need it.
  const takesBoth = request.tools.length === 0 || takesSchemaWithTools(chat);
  const offer = takesBoth ? { tools, schema } : isRepairing(request) ? { schema } : { tools };
  const response = await complete(chat, { prompt, ...offer, signal: request.signal });
  const toolCalls = toolCallsOf(response, request, toolNames);
  const outcome = toolCalls.length > 0 ? { toolCalls } : { value: read(response.text) };
  return redact({ ...outcome, ...response.details, ...memoOf(response) }, chat.secrets);
}

/** A host's `agent` that sends every turn to one AI SDK model. */
export function chatAgent(
  model: ChatModel,
  settings?: ChatSettings,
): (request: AgentRequest) => Promise<AgentReply> {
  const chat = chatWith(model, settings);
  return (request) => takeTurn(chat, request);
}
