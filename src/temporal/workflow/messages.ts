// What a workflow and its shards send each other, and the engine's stops as data.
import { defineSignal } from "@temporalio/workflow";
import { type ErrorInfo, Failure } from "../../base/errors.js";
import type { Json, JsonObject } from "../../base/json.js";
import type { ItemOutcome, Slice } from "../../engine/port.js";
import {
  Cancelled,
  Escalated,
  endingOf,
  FatalFailure,
  isCatchable,
  Returned,
  Waiting,
} from "../../engine/stops.js";
import type { Budget } from "../../generated/workflow.js";
import type { EventOf, RunEvent } from "../../protocol/events.js";
import type { Models } from "../../protocol/host.js";
import type { Escalation, OpenQuestion } from "../../protocol/outcome.js";
import type { Usage } from "../../protocol/usage.js";
import type { Catalogue, Script } from "../protocol.js";

/** What every walk of a run has in common, in whichever workflow. */
export interface Setting {
  runId: string;
  models: Models;
  sandboxVersion?: number;
  catalogue: Catalogue;
  script?: Script;
}

/** What one walk starts with. */
export interface Orders {
  budget: Budget;
  /** All that the whole run has used so far. */
  used: Usage;
  answers: EventOf<"call.end">[];
  retry: string[];
  /** The error that the whole run's last walk ended with. */
  reported?: ErrorInfo;
  /** The workers' host as it is now, if that was looked up again. */
  catalogue?: Catalogue;
  /** For a shard: when `answers` were gathered. A question due after that may have one on its way. */
  gatheredAt?: number;
  /** The slice is given up, so a shard only carries out the answers and retries. */
  abandoned?: true;
}

export interface ShardStart {
  setting: Setting;
  slice: Omit<Slice, "state" | "node">;
  state: JsonObject;
  orders: Orders;
}

export type SliceEnding =
  | { items: ({ value: Json } | { error: ErrorInfo })[] }
  | { escalation: Escalation }
  | { questions: OpenQuestion[]; wakeAt?: number }
  | { returned: { target: string; reasons: string[] } }
  | { error: ErrorInfo; fatal: boolean }
  | { cancelled: true };

export interface ShardReport {
  ending: SliceEnding;
  used: Usage;
  /** The events of the calls that have not been settled. */
  open: RunEvent[];
  /** A question for each side effect whose outcome is unknown, whatever the ending. */
  unknown?: OpenQuestion[];
  /** Whether another walk could end otherwise. If so, the shard waits for orders. */
  resumable: boolean;
}

export const walkAgain = defineSignal<[Orders]>("walkAgain");
/** An answer that was given while the shard walks. Its parent sends it again if it is not taken. */
export const lateAnswer = defineSignal<[EventOf<"call.end">]>("lateAnswer");
/** Only a stop of the whole run aborts a tool that is not repeatable. */
export const stopWalk = defineSignal<[{ wholeRun: boolean }]>("stopWalk");
/** A piece of a report's JSON text. */
export const reportPart =
  defineSignal<[{ workflowId: string; text: string; last: boolean }]>("reportPart");

export function packItems(outcomes: ItemOutcome[]): SliceEnding {
  return {
    items: outcomes.map((value) => (value instanceof Failure ? { error: value.info } : { value })),
  };
}

export function packStop(thrown: unknown): SliceEnding {
  if (thrown instanceof Escalated) return { escalation: thrown.escalation };
  if (thrown instanceof Waiting) return { questions: thrown.questions, wakeAt: thrown.wakeAt };
  if (thrown instanceof Returned) return { returned: thrown };
  const { error } = endingOf(thrown);
  return error ? { error, fatal: !isCatchable(thrown) } : { cancelled: true };
}

/** Gives the items' outcomes, or throws what stopped them. */
export function unpack(ending: SliceEnding): ItemOutcome[] {
  const failure = ({ code, message, address }: ErrorInfo, fatal = false): Failure =>
    new (fatal ? FatalFailure : Failure)(code, message, address || undefined);
  if ("items" in ending)
    return ending.items.map((item) => ("error" in item ? failure(item.error) : item.value));
  if ("escalation" in ending) throw new Escalated(ending.escalation);
  if ("questions" in ending) throw new Waiting(ending.questions, ending.wakeAt);
  if ("returned" in ending) throw new Returned(ending.returned.target, ending.returned.reasons);
  throw "error" in ending ? failure(ending.error, ending.fatal) : new Cancelled();
}
