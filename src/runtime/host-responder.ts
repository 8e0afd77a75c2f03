import { milliseconds } from "../base/duration.js";
import { copy, getOwn } from "../base/json.js";
import type { Call, HostToolCall } from "../protocol/calls.js";
import { asksModel } from "../protocol/calls.js";
import type { AgentRequest, Host, JudgeRequest, ToolContext } from "../protocol/host.js";
import { toolNames, toolOf } from "./host-tools.js";
import { readScriptJson } from "./replies.js";
import { checkHost } from "./requirements.js";
import type { Attempt, Responder } from "./responder.js";

/**
 * Few adapters read their `signal`, so it is made on demand. All instances share its getter: one
 * written in an object literal would cost more than the rest of a call.
 */
class WithSignal {
  static readonly #SIGNAL = {
    enumerable: true,
    configurable: true,
    get(this: WithSignal): AbortSignal {
      return this.#attempt.signal;
    },
    // An adapter that wraps another may put a signal of its own there.
    set(this: WithSignal, value: AbortSignal): void {
      Object.defineProperty(this, "signal", { value, writable: true });
    },
  };

  declare readonly signal: AbortSignal;
  readonly #attempt: Attempt;

  constructor(attempt: Attempt) {
    this.#attempt = attempt;
    // An own property, so that `{ ...request }` keeps it.
    Object.defineProperty(this, "signal", WithSignal.#SIGNAL);
  }
}

/** A copy, so that no adapter can change the state or a later request. */
function requestFor<Request>(
  { address, label, request, timeout }: Call,
  attempt: Attempt,
): Request {
  const { runId, onDelta } = attempt;
  const live = { address, label, runId, onDelta };
  const limit = timeout === undefined ? undefined : { timeoutMs: milliseconds(timeout) };
  return Object.assign(new WithSignal(attempt), live, limit, copy(request)) as Request;
}

function contextFor({ address }: Call, attempt: Attempt): ToolContext {
  const { runId = "", idempotencyKey, toolUsage } = attempt;
  const addUsage = (usage: unknown): void => toolUsage?.add(usage);
  return Object.assign(new WithSignal(attempt), { runId, address, idempotencyKey, addUsage });
}

async function runTool(host: Host, call: HostToolCall, attempt: Attempt): Promise<unknown> {
  const { tool, args } = call.request;
  const context = contextFor(call, attempt);
  let shown: string | undefined;
  if (call.address !== call.nodeAddress) {
    context.showModel = (text) => {
      shown = text;
    };
  }
  const value = await toolOf(host, tool)?.run(copy(args), context);
  return { value: value ?? null, ...(shown !== undefined && { shown }) };
}

async function runScript(host: Host, call: HostToolCall, attempt: Attempt): Promise<unknown> {
  const { tool, args, source = "" } = call.request;
  const interpreter = getOwn(host.interpreters, tool);
  const output = await interpreter?.({ source, state: copy(args) }, contextFor(call, attempt));
  return { value: call.demands === undefined ? output : readScriptJson(call, output ?? "") };
}

export function hostResponder(host: Host): Responder {
  return {
    check: (definition, models) => checkHost(host, definition, models),
    tool: (name) => toolOf(host, name),
    toolNames: () => toolNames(host),
    modelOf(call) {
      if (!asksModel(call)) return undefined;
      return host.resolveModel?.(call.kind, call.request.model) ?? call.request.model;
    },
    respond(call, attempt) {
      switch (call.kind) {
        case "judge":
          return host.judge?.(requestFor<JudgeRequest>(call, attempt));
        case "agent":
          return host.agent?.(requestFor<AgentRequest>(call, attempt));
        case "tool":
          return (call.script ? runScript : runTool)(host, call, attempt);
        case "ask":
          return undefined;
      }
    },
  };
}
