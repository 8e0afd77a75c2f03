import type { Environment } from "../base/secrets.js";
import type { Cancellation } from "../engine/cancellation.js";
import type { Port, Timer } from "../engine/port.js";
import { Cancelled } from "../engine/stops.js";
import type { Definition } from "../language/definition.js";
import type { CallError } from "../protocol/call-error.js";
import type { Call } from "../protocol/calls.js";
import { CALL_TRAITS } from "../protocol/calls.js";
import type { Models, Tool } from "../protocol/host.js";
import type { RunHeader } from "../protocol/run-record.js";
import type { TokenUsage } from "../protocol/usage.js";
import type { ToolUsage } from "./tool-usage.js";

/** What one attempt at a call is given. Making `signal` is costly, so it is a getter. */
export interface Attempt {
  readonly signal: AbortSignal;
  idempotencyKey: string;
  runId?: string;
  onDelta?(delta: { text: string }): void;
  usageFirst?: boolean;
  toolUsage?: ToolUsage;
}

/** Where one run keeps its files, each under the SHA-256 of its bytes. */
export interface RunFiles {
  /** Stores the bytes, which the run then holds, and gives their hash. */
  putFile(bytes: Uint8Array): Promise<string>;
  /** Whether this run holds it, whatever else the store has. */
  hasFile(hash: string): boolean;
  /** Only for a file that the run holds. */
  readFile(hash: string): Promise<Uint8Array>;
}

/** Whatever answers a run's calls: a host, or a scenario's scripted replies. */
export interface Responder {
  /** Throws a `DocketError` if some node, on any branch, needs what is not here. */
  check(definition: Definition, models: Models): void;
  /** Throws a `DocketError` if a later node's model cannot take a file of the input. */
  checkInputFiles?(
    run: Pick<RunHeader, "definition" | "models" | "input">,
    files: RunFiles,
  ): Promise<void>;
  tool(name: string): Omit<Tool, "run"> | undefined;
  toolNames(): string[];
  /** The model that the call would go to, if that is known. */
  modelOf(call: Call): string | undefined;
  /** One attempt. The reply is not trusted. An `ask` gives undefined when it must wait for a person. */
  respond(call: Call, attempt: Attempt, files?: RunFiles): unknown;
  /** Where the host got its keys, which no error may show. Default: the process's variables. */
  environment?: Environment;
  /** Scripted replies come one call at a time, in document order, with no waits or timeouts. */
  scripted?: {
    /** Tells the script that the journal answered a call, so that its lists keep their place. */
    skip(call: Call): void;
    /** Whether the branch stops at this wait, which otherwise ends at once. */
    stopsAt?(timer: Timer): boolean;
    beforeNode?: Port["beforeNode"];
  };
}

/** A tool that is not repeatable was cut off, so nobody knows whether it did its work. */
export class UnknownOutcome {
  constructor(
    readonly cause: string,
    readonly usage?: TokenUsage,
  ) {}
}

/** A repeatable call was cancelled. `usage` is what its tool had reported by then. */
export class CancelledCall extends Cancelled {
  constructor(readonly usage?: TokenUsage) {
    super();
  }
}

/** What all the calls of a run have in common. */
export interface AttemptOptions {
  responder: Responder;
  runId: string;
  /** Stops the whole run. Only this aborts a tool that is not repeatable. */
  outside: Cancellation;
  onRetry(call: Call, attempt: number, error: CallError, waitMs: number): void;
  onDelta?(call: Call, attempt: number, text: string): void;
  /** As in a request. Default: true. */
  usageFirst?: boolean;
}

export function isRepeatable(call: Call, responder: Responder): boolean {
  if (CALL_TRAITS[call.kind].repeatable) return true;
  if (call.kind === "tool" && call.script) return call.script.repeatable;
  return call.kind === "tool" && responder.tool(call.request.tool)?.repeatable === true;
}
