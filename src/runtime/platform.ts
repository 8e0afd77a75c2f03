import type { Json } from "../base/json.js";
import type { Cancellation } from "../engine/cancellation.js";
import type { Call, Reply } from "../protocol/calls.js";
import type { CodeRequest, CodeResult, ScriptSession } from "../protocol/sandbox.js";
import type { AttemptOptions } from "./responder.js";

/**
 * Where a port's work is really done: in this process, or by Temporal's workers. The ports, the
 * meter and the trace reach the clock, the event loop and the sandbox only through this.
 */
export interface Platform {
  runCode(request: CodeRequest, cancellation: Cancellation): Promise<CodeResult>;
  openScript(state: Json): ScriptSession;
  /**
   * Gives a valid reply, or throws `CallError`, `Cancelled`, `UnknownOutcome` or `FatalFailure`.
   * `cancellation` stops this call, for instance because an earlier branch failed.
   */
  performCall(call: Call, cancellation: Cancellation, options: AttemptOptions): Promise<Reply>;
  /** Throws as soon as it is cancelled. */
  sleep(ms: number, cancellation: Cancellation): Promise<void>;
  /** A promise to await when other work needs a turn, and nothing the rest of the time. */
  yieldIfBusy(): Promise<void> | undefined;
  /** Resolves once no microtask is left and the test holds. */
  settle(test: () => boolean): Promise<void>;
  /** Calls `ring` once the clock has reached `time`, unless the returned function is called first. */
  setAlarm(time: number, ring: () => void): () => void;
  /** As `setAlarm`, for when no microtask is left. It may wait up to `lingerMs` longer. */
  whenIdle(lingerMs: number, ring: () => void): () => void;
  /** In milliseconds, for durations. */
  now(): number;
}
