// What the span of one call says about it.
import type { Attributes } from "@opentelemetry/api";
import { getOwn, type Json, toText } from "../base/json.js";
import type { AgentCall, Call, Reply } from "../protocol/calls.js";
import type { EventOf } from "../protocol/events.js";
import type { Turn } from "../protocol/host.js";
import { withProvider } from "../protocol/model-names.js";
import { replyDetailsOf } from "../runs/tree/entry.js";

type End = EventOf<"call.end">;

/** The providers that the conventions know by another name. */
const PROVIDER_NAMES = {
  azure: "azure.ai.openai",
  bedrock: "aws.bedrock",
  gemini: "gcp.gemini",
  google: "gcp.gemini",
  mistral: "mistral_ai",
  vertex: "gcp.vertex_ai",
  xai: "x_ai",
};

/** The conventions require a provider, also where a program's own host names none. */
export function splitModel(name: string | undefined): { provider: string; model?: string } {
  // Of a list of fallback models, the first is the one that was asked for.
  const [first = ""] = name?.split(", ") ?? [];
  const [, provider, model] = /^([^/]+)\/(.+)$/.exec(withProvider(first)) ?? [];
  if (provider === undefined) return { provider: "unknown", model: name };
  // What a host makes of a name such as `sonnet` is its own affair.
  return {
    provider: getOwn(PROVIDER_NAMES, provider) ?? provider,
    model: name?.includes("/") ? model : name,
  };
}

export function callAttributes(end: End): Attributes {
  const { model, usage } = replyDetailsOf(end);
  return {
    "docket.call.kind": end.kind,
    "docket.status": end.status,
    "docket.usage.cost_usd": usage?.costUsd ?? undefined,
    "gen_ai.response.model": model,
    "gen_ai.usage.input_tokens": usage?.inputTokens,
    "gen_ai.usage.cache_read.input_tokens": usage?.cachedInputTokens,
    "gen_ai.usage.output_tokens": usage?.outputTokens,
  };
}

const textPart = (value: Json): object => ({ type: "text", content: toText(value) });
const userMessage = (value: Json): object => ({ role: "user", parts: [textPart(value)] });

function assistantMessage(reply: Reply | Turn["reply"]): object {
  const parts =
    "toolCalls" in reply
      ? reply.toolCalls.map(({ id, name, args }) => ({
          type: "tool_call",
          id,
          name,
          arguments: args,
        }))
      : [textPart("answers" in reply ? reply.answers : "value" in reply ? reply.value : null)];
  return { role: "assistant", parts };
}

function responseTo(turn: Turn): object {
  if (!("results" in turn)) return userMessage("feedback" in turn ? turn.feedback : turn.state);
  const parts = turn.results.map((result) => ({
    type: "tool_call_response",
    id: result.id,
    response: "error" in result ? { error: result.error } : result.value,
  }));
  return { role: "tool", parts };
}

function conversationOf({ state, history }: AgentCall["request"]): object[] {
  const turns = history.flatMap((turn) => [assistantMessage(turn.reply), responseTo(turn)]);
  return [userMessage(state), ...turns];
}

/** What was said, which is only recorded when asked for. */
export function callContent(call: Exclude<Call, { kind: "ask" }>, end: End): Attributes {
  const reply = end.status === "complete" ? end.reply : undefined;
  if (call.kind === "tool") {
    return {
      "gen_ai.tool.call.arguments": JSON.stringify(call.request.args),
      "gen_ai.tool.call.result":
        reply && "value" in reply ? JSON.stringify(reply.value) : undefined,
    };
  }
  const [instructions, input] =
    call.kind === "agent"
      ? [call.request.instructions, conversationOf(call.request)]
      : [JSON.stringify(call.request.questions), [userMessage(call.request.state)]];
  const finish_reason = reply && "toolCalls" in reply ? "tool_call" : "stop";
  return {
    "gen_ai.system_instructions": JSON.stringify([textPart(instructions)]),
    "gen_ai.input.messages": JSON.stringify(input),
    "gen_ai.output.messages":
      reply && JSON.stringify([{ ...assistantMessage(reply), finish_reason }]),
  };
}
