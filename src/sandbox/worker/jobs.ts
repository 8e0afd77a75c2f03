// The messages between the main thread and a worker thread. Data crosses as JSON text.
import type { Json } from "../../base/json.js";
import type { TaskResult } from "../../protocol/sandbox.js";

/** A script's text, or the JSON of a task's result. */
export type ScriptStep = { start: string } | { settle: string };

export type Job =
  | { type: "code"; code: string; state: string; version: number }
  /** Makes a session's machine, and takes the steps that it has taken on another thread. */
  | { type: "open"; session: number; state: string; version: number; steps: ScriptStep[] }
  | { type: "step"; session: number; step: ScriptStep }
  /** The only job with no reply. */
  | { type: "forget"; session: number };

export type JobReply = "ready" | { json: string; elapsedMs: number };

export interface StepResult {
  tasks: Json[];
  /** Set once the script has ended or was stopped. */
  result?: TaskResult;
  /** Whether the session's machine can no longer be used. */
  isLost?: boolean;
}
