// Everything that happens in a run, as data. Observers get these, and the journal stores them.
// The list may grow, but no type or field ever changes its meaning.

import type { ErrorInfo } from "../base/errors.js";
import type { Json } from "../base/json.js";
import type { Budget, Node } from "../generated/workflow.js";
import type { Call, Reply } from "./calls.js";
import type { RunResult, Status } from "./outcome.js";
import type { TokenUsage } from "./usage.js";

export interface PatchOperation {
  op: "add" | "replace" | "remove";
  path: string;
  value?: Json;
}

/** `rejected`: an assertion inside sent its rejection to a verify further out. */
export type NodeStatus = Status | "rejected";

/** `node` is the node's label with its parents' (`child/find`): the same in every item and round. */
export type NodeEvent = { address: string; node: string } & (
  | {
      type: "node.start";
      label: string;
      kind: Node["node"];
      /** Set when its `when` could not be evaluated, so that it starts only to fail. */
      whenFailed?: true;
    }
  | { type: "node.skip"; label: string; kind: Node["node"] }
  | {
      type: "node.end";
      label: string;
      kind: Node["node"];
      status: NodeStatus;
      /** What the node itself wrote. The nodes of its body report their own writes. */
      patch: PatchOperation[];
      error?: ErrorInfo;
      /** Set when `failedAs` caught the error. */
      caught?: true;
    }
  | { type: "route"; chosen: string | null; taken: string; fallback: boolean; confidence?: number }
  /** Runs that Docket 0.1 stored have no `items`. */
  | { type: "map.start"; count: number; items?: Json[] }
  | { type: "item.end"; index: number; status: NodeStatus; error?: ErrorInfo }
  | { type: "loop.round"; round: number; done: boolean }
  | { type: "loop.waited"; round: number }
  /** `wakeAt` is in milliseconds since 1970. The node's end says that the wait is over. */
  | { type: "wait.start"; wakeAt: number }
  | { type: "review.start"; round: number }
  | { type: "check"; round: number; index: number; passed: boolean }
  | {
      type: "review";
      round: number;
      accepted: boolean;
      reasons: string[];
      /** The outer verify that the rejection went to. */
      returnTo?: string;
      /** Set when the rejection came from a verify inside the body, so that no checks ran here. */
      returned?: true;
    }
  /** A tool call that no host tool served (`task`, `eval`, or a bad call). `address` is the call's. */
  | { type: "tool.handled"; name: string; args: Json; value?: Json; error?: string }
);

/** Where a reply came from: the host, this run's journal, an earlier run, a person or a deadline. */
export type ReplySource = "host" | "replayed" | "reused" | "person" | "deadline";

interface FailedAttempt {
  error: ErrorInfo;
  usage?: TokenUsage;
  /** The reply that came but could not be used, such as a value that breaks its schema. */
  rejected?: Json;
}

export type CallEvent = { address: string } & (
  | {
      type: "call.start";
      call: Call;
      /** What `Host.resolveModel` said that the call goes to. */
      model?: string;
      /** For a tool: whether it may be run again when its outcome is unknown. */
      repeatable?: boolean;
    }
  /** A piece of an agent's text. It is provisional, as the attempt may fail, and is never stored. */
  | { type: "call.delta"; attempt: number; text: string }
  | ({ type: "call.retry"; attempt: number; waitMs: number } & FailedAttempt)
  | ({
      type: "call.end";
      kind: Call["kind"];
      source: ReplySource;
      durationMs: number;
    } & (
      | {
          status: "complete";
          reply: Reply;
          /** Who answered, if they said. */
          by?: string;
        }
      | ({ status: "failed" } & FailedAttempt)
      /** `waiting`: an open question, or a tool whose outcome is unknown. */
      | { status: "cancelled" | "waiting"; usage?: TokenUsage }
    ))
);

/** A run has one `run.start` and one `run.end` for each time that it is started or resumed. */
export type LifeEvent = { address: "" } & (
  | { type: "run.start"; runId: string; workflow: string; resumed: boolean; budget: Budget }
  | ({ type: "run.end" } & Omit<RunResult, "state">)
);

/** `time` is in milliseconds since 1970. */
export type RunEvent = (NodeEvent | CallEvent | LifeEvent) & { time: number };

export type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;
