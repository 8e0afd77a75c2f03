import type { Call } from "../language/calls.js";
import type { AgentRequest, Host, JudgeRequest } from "../language/host.js";
import { copy, getOwn } from "../language/json.js";
import { checkHost } from "./requirements.js";
import type { Attempt, Responder } from "./responder.js";

/** A copy, so that no adapter can change the state or a later request. */
function requestFor<Request>({ address, label, request }: Call, attempt: Attempt): Request {
  const own = {
    address,
    label,
    get signal() {
      return attempt.signal;
    },
  };
  return Object.assign(own, copy(request)) as Request;
}

async function runTool(
  host: Host,
  call: Call & { kind: "tool" },
  attempt: Attempt,
): Promise<unknown> {
  const value = await getOwn(host.tools, call.request.tool)?.run(copy(call.request.args), {
    address: call.address,
    idempotencyKey: attempt.idempotencyKey,
    get signal() {
      return attempt.signal;
    },
  });
  return { value: value ?? null };
}

export function hostResponder(host: Host): Responder {
  return {
    check: (definition, models) => checkHost(host, definition, models),
    tool: (name) => getOwn(host.tools, name),
    modelOf(call) {
      if (call.kind !== "agent" && call.kind !== "judge") return undefined;
      return host.resolveModel?.(call.kind, call.request.model) ?? call.request.model;
    },
    respond(call, attempt) {
      switch (call.kind) {
        case "judge":
          return host.judge?.(requestFor<JudgeRequest>(call, attempt));
        case "agent":
          return host.agent?.(requestFor<AgentRequest>(call, attempt));
        case "tool":
          return runTool(host, call, attempt);
        case "ask":
          return undefined;
      }
    },
  };
}
