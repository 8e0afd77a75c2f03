// Calls and replies as plain data: what the engine asks of its port, and what the journal keeps.

import type { Json, JsonSchema } from "../base/json.js";
import type { Retry } from "../generated/workflow.js";
import type { AgentReply, AgentRequest, JudgeReply, JudgeRequest, ToolDefinition } from "./host.js";
import type { Count, TokenUsage } from "./usage.js";

type Body<Request> = Omit<
  Request,
  "address" | "label" | "signal" | "runId" | "onDelta" | "usageFirst" | "readFile" | "timeoutMs"
>;

interface CallBase {
  address: string;
  label: string;
  /** The label of the node that the call belongs to, with its parents' (`child/find`). */
  node: string;
  /** The address of that node. Tool calls and delegates' turns lie below their agent's. */
  nodeAddress: string;
  /** Whether `failedAs`, `itemErrorsAs` or a model catches this call's error. If so, it is final. */
  caught: boolean;
  timeout?: string;
  retry?: Retry;
  /** A value that breaks this schema fails the call, so that a retry or a resume asks again. */
  demands?: JsonSchema;
}

export interface JudgeCall extends CallBase {
  kind: "judge";
  request: Body<JudgeRequest>;
}

export interface AgentCall extends CallBase {
  kind: "agent";
  request: Body<AgentRequest>;
  /** Set on the turns of an agent that another one started. */
  delegated?: true;
}

export interface HostToolCall extends CallBase {
  kind: "tool";
  /** For a script node, `tool` is the interpreter's name and `args` is the script's input. */
  request: { tool: string; args: Json; source?: string };
  /** Set on a script node's call, which says for itself whether it is repeatable. */
  script?: { repeatable: boolean };
}

export interface AskCall extends CallBase {
  kind: "ask";
  request: { question: string; state?: Json; out: JsonSchema };
  /** How long the question stays open. */
  deadline?: string;
  /** Set when it asks whether this tool may run. Edited arguments must fit its `parameters`. */
  approves?: Omit<ToolDefinition, "description">;
}

export type Call = JudgeCall | AgentCall | HostToolCall | AskCall;

interface Replies {
  judge: JudgeReply;
  agent: AgentReply;
  /** `shown`: what the model that made the call gets in place of the value. */
  tool: { value: Json; shown?: Json; usage?: TokenUsage };
  ask: { value: Json } | { deadline: true };
}

export type Reply<C extends Call = Call> = Replies[C["kind"]];

interface CallTraits<C> {
  answeredBy: "model" | "tool" | "person";
  /**
   * Whether making it again does no harm. Without this it is made once, unless its tool says that it
   * is repeatable.
   */
  repeatable?: true;
  /** The fields of `usage` that it adds one to. */
  counts(call: C): Count[];
  /** The error code for an adapter or a tool that throws without giving one. */
  errorCode: string;
}

export const CALL_TRAITS: { [C in Call as C["kind"]]: CallTraits<C> } = {
  judge: {
    answeredBy: "model",
    repeatable: true,
    counts: () => ["judgeRequests"],
    errorCode: "adapter_error",
  },
  agent: {
    answeredBy: "model",
    repeatable: true,
    counts: ({ request }) =>
      request.history.length === 0 ? ["agentSessions", "agentTurns"] : ["agentTurns"],
    errorCode: "adapter_error",
  },
  tool: { answeredBy: "tool", counts: () => ["toolCalls"], errorCode: "tool_error" },
  ask: { answeredBy: "person", repeatable: true, counts: () => [], errorCode: "adapter_error" },
};

export function countsOf(call: Call): Count[] {
  return (CALL_TRAITS[call.kind] as CallTraits<Call>).counts(call);
}

/** Whether a call, or the event of its end, is a judge's or an agent's. */
export function asksModel<T extends Pick<Call, "kind">>(
  call: T,
): call is T & { kind: "agent" | "judge" } {
  return CALL_TRAITS[call.kind].answeredBy === "model";
}

/** What a reply cost. A model's always cost something, even if it does not say what. */
export function usageOf(call: Pick<Call, "kind">, reply: Reply): TokenUsage | undefined {
  const { usage } = reply as { usage?: TokenUsage };
  if (asksModel(call)) return usage ?? {};
  return call.kind === "tool" ? usage : undefined;
}
