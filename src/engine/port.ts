import type { Call, Reply } from "../language/calls.js";
import type { NodeEvent } from "../language/events.js";
import type { Models, ToolDefinition } from "../language/host.js";
import type { Json } from "../language/json.js";
import type { CodeRequest, CodeResult, ScriptSession } from "../language/sandbox-contract.js";
import type { Cancellation } from "./cancellation.js";

/** A loop's pause after a round. `ms` is 0 without `every`: a chance to let other work run. */
export interface Wait {
  address: string;
  round: number;
  ms: number;
}

/** The engine's only way to the world. Given the same answers, it asks the same things again. */
export interface Port {
  /**
   * Gives a reply of the right shape, which is never changed afterwards. Otherwise it throws a
   * `Failure` with no address, `Waiting` or `Cancelled`.
   */
  call<C extends Call>(call: C, cancellation: Cancellation): Promise<Reply<C>>;
  runCode(request: CodeRequest): Promise<CodeResult>;
  openScript(state: Json): ScriptSession;
  wait(wait: Wait, cancellation: Cancellation): Promise<void>;
  /** Called before a round of checks. Throws if the budget has no room for it. */
  countReview(address: string, round: number): void;
  /** Absent when nobody listens, which spares the engine from building events. */
  emit?(event: NodeEvent): void;
  /** How the host describes a tool. */
  describeTool(name: string): ToolDefinition;
  models: Models;
  /** Whether to make one call at a time, in document order. */
  serial: boolean;
}
