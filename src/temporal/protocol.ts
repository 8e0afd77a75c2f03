// What clients, workflow code and activities send each other. Histories keep it, so it may only grow.

import type { ErrorInfo } from "../base/errors.js";
import type { Json } from "../base/json.js";
import type { Budget } from "../generated/workflow.js";
import type { CallErrorOptions } from "../protocol/call-error.js";
import type { Call, Reply } from "../protocol/calls.js";
import type { RunEvent } from "../protocol/events.js";
import type { Models, Tool } from "../protocol/host.js";
import type { OpenQuestion, RunResult } from "../protocol/outcome.js";
import type { RunHeader } from "../protocol/run-record.js";
import type { CodeRequest, CodeResult, ScriptProgress, TaskResult } from "../protocol/sandbox.js";
import type { TokenUsage } from "../protocol/usage.js";
import type { GivenAnswer } from "../runs/errors.js";
import type { Decisions } from "../runtime/questions.js";
import type { Scenario } from "../scenarios/scenario-file.js";

export const DEFAULT_TASK_QUEUE = "docket";
export const RUN_WORKFLOW = "docketRun";
export const SHARD_WORKFLOW = "docketShard";

export const RESUME_UPDATE = "resume";
export const ANSWER_UPDATE = "answer";
export const TERMINATE_SIGNAL = "terminate";
export const STANDING_QUERY = "standing";
export const REFUSAL_QUERY = "refusal";
export const STOP_SIGNAL = "stop";
export const FEED_QUERY = "feed";
export const EVENTS_QUERY = "events";
export const SESSION_QUERY = "session";
export const INPUT_QUERY = "input";

export type Script = Pick<Scenario, "replies" | "inherited" | "tools">;

export interface RunStart {
  header: RunHeader;
  budget: Budget;
  /** Takes the place of the workers' host. */
  script?: Script;
  /** Set when the starter's signal had already aborted, so that no call is made. */
  stopped?: boolean;
  /** Set when payloads are encrypted. The message of a Temporal failure is no payload. */
  encrypted?: true;
}

/** What a list of workflows tells of a run. `ending` is absent during a walk. */
export interface Memo {
  workflow: string;
  tags?: string[];
  ending?: Pick<RunResult, "status" | "usage" | "questions" | "error" | "wakeAt" | "terminated">;
}

export interface ResumeRequest extends Decisions {
  /** JSON has no `Infinity`, so null lifts a limit. */
  budget?: Record<string, number | null>;
}

/** Why a run does not take some answers. */
export type Refusal = Problem & { answer?: GivenAnswer };

/** `cursor` is where the latest walk starts in the feed. */
export interface Standing {
  cursor: Cursor;
  questions: OpenQuestion[];
}

/** A place in a run's feed: a line, and a character in it. */
export type Cursor = [line: number, offset: number];

export type FeedLine = RunEvent | { type: "result"; result: RunResult };

export interface FeedPage {
  /** JSON lines, of which the first and the last may be partial. */
  text: string;
  next: Cursor;
}

/** `shard`: that shard's events, up to the end of its next walk, belong here. */
export type LogEntry = FeedLine | { type: "shard"; workflowId: string };

/** What workflow code knows of the workers' host. */
export interface Catalogue {
  tools: Record<string, Omit<Tool, "run">>;
  models: { kind: keyof Models; asked?: string; resolved?: string }[];
}

export type Problem = Omit<ErrorInfo, "address">;
export type AttemptError = Problem & Pick<CallErrorOptions, "usage" | "rejected">;

/** An agent's session that is too long to send whole at each turn. */
export interface LongSession {
  /** Unique within its Temporal workflow. */
  id: number;
  /** The length of the whole request's `history`, and roughly that request's size. */
  turns: number;
  bytes: number;
}

export interface CallJob {
  runId: string;
  call: Call;
  repeatable: boolean;
  /** If set, the call's request holds at most the latest turn, and `SESSION_QUERY` gives the rest. */
  session?: LongSession;
  /** As in an agent's request. */
  usageFirst?: boolean;
  scripted?: { script: Script; taken: [key: string, count: number][] };
}

export type CallEnding =
  | { reply: Reply }
  | { error: AttemptError }
  | { fatal: Problem }
  | { unknown: string; usage?: TokenUsage }
  | { cancelled: true; usage?: TokenUsage };

export interface CallReport {
  retries: { error: AttemptError; waitMs: number }[];
  ending: CallEnding;
}

export type ScriptStep = { start: string } | { settle: TaskResult };

export interface ScriptJob {
  sessionId: string;
  state: Json;
  /** Of the sandbox. */
  version: number;
  /** Every step of the session so far, so that any worker can take it over. */
  steps: ScriptStep[];
}

/** `slow`: it was given up after `patienceMs`. */
export type SandboxReport<Result> = Result | { fatal: Problem } | { slow: true };

/** Stands for an input that `INPUT_QUERY` gives. */
export interface LargeInput {
  inputId: number;
}

/** What an agent has written so far, as its activity's heartbeats carry it. */
export interface Writing {
  address: string;
  attempt: number;
  /** Of the whole text, and its last characters. */
  length: number;
  tail: string;
}

export interface Activities {
  /** `isNew`: no call has been made yet. */
  checkHost(header: RunHeader, isNew?: boolean): Promise<Catalogue | { refused: Problem }>;
  performCall(job: CallJob): Promise<CallReport>;
  runCode(
    request: CodeRequest | LargeInput,
    patienceMs?: number,
  ): Promise<SandboxReport<CodeResult>>;
  runScript(
    job: ScriptJob | LargeInput,
    patienceMs?: number,
  ): Promise<SandboxReport<ScriptProgress>>;
}
