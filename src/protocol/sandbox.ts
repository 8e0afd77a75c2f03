// What the engine asks of the sandbox, as plain data, so that it can cross to another process.
import type { Json, JsonObject } from "../base/json.js";

/** What the sandbox needs of the engine's `Cancellation`. Cancelled code stops at once, and throws. */
export interface CancelSignal {
  onCancel(listener: () => void): () => void;
  throwIfCancelled(): void;
}

/**
 * A resume runs code again, so a run keeps the built-ins that it started with. Raise it with any
 * change to what code gives. Version 2 added `URL`, `URLSearchParams` and locales.
 */
export const SANDBOX_VERSION = 2;

/** The runs of version 1 do not state it. */
export const sandboxVersionOf = (run: { sandboxVersion?: number }): number =>
  run.sandboxVersion ?? 1;

export interface CodeRequest {
  /** A JavaScript expression whose value is a function of the state. */
  code: string;
  /** Only the keys that the code reads, when that can be told from its text. */
  state: JsonObject;
  /** Default: `SANDBOX_VERSION`. */
  version?: number;
}

export interface CodeError {
  code: "code_error" | "code_timeout" | "code_memory";
  message: string;
  /** Within the code's own text, from 1. */
  line?: number;
  column?: number;
}

export type CodeResult = { value: Json } | { error: CodeError };

export type TaskResult = { value: Json } | { error: string };

export interface ScriptProgress {
  /** The argument of each `task()` call that the script made in this step, in order. */
  tasks: Json[];
  /** Set once the script has ended and every task that it started is settled. */
  result?: TaskResult;
}

/**
 * The sandbox behind one agent session's `eval` tool. It is a pure function of the steps given to
 * it, so replaying them brings back the same variables.
 */
export interface ScriptSession {
  /** Starts a script, once the one before it has a result. */
  start(code: string, cancellation?: CancelSignal): Promise<ScriptProgress>;
  /** Settles the oldest task that is still open, and runs the script as far as it can go. */
  settle(result: TaskResult, cancellation?: CancelSignal): Promise<ScriptProgress>;
  close(): void;
}

/** Ends the error of a script that passed a limit. Journals hold it, so it may not be reworded. */
export const SANDBOX_RESTARTED =
  "The sandbox was restarted, so the variables of all scripts so far are lost.";

/** Whether a script ended at a limit, which depends on the machine and loses its variables. */
export function passedLimit(result: { value?: Json; error?: string } | undefined): boolean {
  return result?.error?.endsWith(SANDBOX_RESTARTED) ?? false;
}
