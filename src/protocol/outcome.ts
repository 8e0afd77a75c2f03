import type { ErrorInfo } from "../base/errors.js";
import type { Json, JsonObject, JsonSchema } from "../base/json.js";
import type { Usage } from "./usage.js";

export type Status = "complete" | "escalated" | "waiting" | "failed" | "cancelled";

/** Whether a run with this status has nothing left to do. */
export function isFinished(status: string | undefined): boolean {
  return status === "complete" || status === "escalated";
}

/** Whether a run with this status can never go on. */
export function hasEnded(status: string): boolean {
  return isFinished(status) || status === "terminated";
}

/** Whether a run failed because its journal did. */
export function isStoreFailure(error: ErrorInfo | undefined): boolean {
  return error?.code.startsWith("store_") ?? false;
}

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
  /** Set when it asks whether an agent's tool call may run. */
  approval?: true;
  /** With a deadline: when it was first asked, and when it expires. In milliseconds since 1970. */
  askedAt?: number;
  dueAt?: number;
}

interface Details<Output> {
  output: Output;
  escalation: Escalation;
  questions: OpenQuestion[];
  /** When a waiting run can go on without an answer, in milliseconds since 1970. */
  wakeAt: number;
  error: ErrorInfo;
}

/** The detail that goes with the status is certain. The others can still be read, as optional. */
type EndedAs<S extends Status, Certain extends keyof Details<Output>, Output> = {
  status: S;
  state: JsonObject;
} & Pick<Details<Output>, Certain> &
  Partial<Omit<Details<Output>, Certain>>;

/** How a walk of the workflow ended. */
export type Outcome<Output = Json> =
  | EndedAs<"complete", "output", Output>
  | EndedAs<"escalated", "escalation", Output>
  | EndedAs<"waiting", "questions", Output>
  | EndedAs<"failed", "error", Output>
  | EndedAs<"cancelled", never, Output>;

export type RunResult<Output = Json> = Outcome<Output> & {
  runId: string;
  usage: Usage;
  /** Set on a cancelled run that was ended for good. */
  terminated?: true;
};
