import type { ErrorInfo } from "../base/errors.js";
import type { Json, JsonObject, JsonSchema } from "../base/json.js";
import type { Usage } from "./usage.js";

export type Status = "complete" | "escalated" | "waiting" | "failed" | "cancelled";

export interface Escalation {
  address: string;
  label: string;
  kind?: string;
  reason: string;
  /** The state of the scope that escalated, such as one map item's. */
  state: JsonObject;
}

export interface OpenQuestion {
  address: string;
  label: string;
  question: string;
  state?: Json;
  out: JsonSchema;
  /** Set when the question is what became of this tool call. A retry also settles it. */
  tool?: string;
}

/** How a walk of the workflow ended. */
export interface Outcome<Output = Json> {
  status: Status;
  state: JsonObject;
  output?: Output;
  escalation?: Escalation;
  questions?: OpenQuestion[];
  error?: ErrorInfo;
}

export interface RunResult<Output = Json> extends Outcome<Output> {
  runId: string;
  usage: Usage;
}
