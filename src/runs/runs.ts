// The run service, as its users see it. The local journal and Temporal each have one implementation.
import type { Json, JsonObject } from "../base/json.js";
import type { Budget } from "../generated/workflow.js";
import type { RunPage, RunQuery, RunSummary } from "../journal/listing.js";
import type { QuestionPage, QuestionQuery } from "../journal/questions.js";
import type { Workflow } from "../language/workflow.js";
import type { RunEvent } from "../protocol/events.js";
import type { Models } from "../protocol/host.js";
import type { Escalation, OpenQuestion, RunResult } from "../protocol/outcome.js";
import type { RunHeader } from "../protocol/run-record.js";
import type { Decisions } from "../runtime/questions.js";

export const DEFAULT_MAX_LIVE_RUNS = 5_000;

export interface StartOptions {
  /** The same id with the same workflow and input gives the same run, and starts nothing. */
  runId?: string;
  /** Texts to find the run by. */
  tags?: string[];
  /** Replaces the workflow's limits, field by field. `Infinity` lifts one. */
  budget?: Budget;
  /** Replace every node's own models. */
  models?: Models;
}

export interface Started {
  runId: string;
  /** False if the run was there already. */
  created: boolean;
}

export interface RunDetails extends RunSummary {
  input: JsonObject;
  /** Those that are open now, also while the run is running. */
  questions: OpenQuestion[];
  output?: Json;
  escalation?: Escalation;
}

/** How a run stopped. */
export type RunStop =
  | RunResult
  | (Omit<Extract<RunResult, { status: "cancelled" }>, "status"> & { status: "terminated" });

export function toRunStop(result: RunResult): RunStop {
  const { terminated, ...stop } = result;
  return (terminated ? { ...stop, status: "terminated" } : result) as RunStop;
}

/** `sequence` counts a run's stored events from 1. A `call.delta` is not stored, and has none. */
export type FollowedEvent = RunEvent & { sequence?: number };

export interface FollowOptions {
  /** The `sequence` of the last event that the caller already has. */
  after?: number;
  /** Ends the iteration. The run goes on. */
  signal?: AbortSignal;
}

/** A run's stored record, from a cursor on. Large values are shared, so none may be changed. */
export interface RecordPage {
  header: RunHeader;
  /** Never ahead of the events. */
  status: RunSummary["status"];
  events: RunEvent[];
  /** What to ask with next time. It is no `sequence`. */
  cursor: number;
}

/** Every method refuses with a `DocketError`. The service's own codes are in `errors.ts`. */
export interface Runs {
  /** Returns once the run is stored. */
  start(
    workflow: Workflow<unknown, unknown>,
    input?: unknown,
    options?: StartOptions,
  ): Promise<Started>;
  /**
   * Returns once the answers are checked and stored, all or none, whether the run is running or
   * has stopped. The same answer again is accepted, and changes nothing.
   */
  answer(runId: string, decisions: Decisions): Promise<void>;
  /** Goes on with a run that has stopped, such as one that failed. Returns once that is stored. */
  resume(runId: string, options?: { budget?: Budget }): Promise<void>;
  /** The result when the run next stops, or at once if it has. `signal` rejects only this wait. */
  result(runId: string, options?: { signal?: AbortSignal }): Promise<RunStop>;
  get(runId: string): Promise<RunDetails>;
  /** Newest first. */
  list(query?: RunQuery): Promise<RunPage>;
  /** The open questions, of running runs too. */
  questions(query?: QuestionQuery): Promise<QuestionPage>;
  /**
   * The stored events, and then each new one. It goes on while the run runs or waits, and ends
   * when the run stops in any other way or the service closes. A slow reader holds up nothing.
   */
  follow(runId: string, options?: FollowOptions): AsyncIterable<FollowedEvent>;
  /** For showing a run. The cursor 0 is its start. */
  read(runId: string, cursor?: number): Promise<RecordPage>;
  /** Ends a run for good, and returns once it has stopped. Doing so again changes nothing. */
  terminate(runId: string): Promise<void>;
  /** Lets calls in flight finish, starts no more, and parks the runs for the next service. */
  close(): Promise<void>;
}
