// The contract between Docket and the program that supplies its models and tools.

import type { FileReference } from "../base/file-reference.js";
import type { Json, JsonSchema } from "../base/json.js";
import type { Answer } from "../language/answers.js";
import type { Example } from "../language/examples.js";
import type { Question } from "../language/questions.js";
import type { TokenUsage } from "./usage.js";

/** Adapters keep no state and are not trusted: they get copies, and every reply is validated. */
export interface Host {
  // `unknown`, because TypeScript takes no value of an interface type as `Json`.
  judge?(request: JudgeRequest): Promise<JudgeReply<unknown>>;
  agent?(request: AgentRequest): Promise<AgentReply<unknown>>;
  tools?: Record<string, Tool>;
  /** What runs script nodes, by the name in their `with`. */
  interpreters?: Record<string, Interpreter>;
  /**
   * The model that a request naming `model` (or none) would go to, after defaults and aliases.
   * Reuse compares it, so a changed default is paid for again. Throwing refuses the run before its
   * first call, which is the place to report an unknown provider or a missing key.
   */
  resolveModel?(kind: "agent" | "judge", model: string | undefined): string | undefined;
  /** Throws a `CallError` if that model is known not to take the file, so that a run can be refused in time. */
  checkFile?(
    kind: "agent" | "judge",
    model: string | undefined,
    file: FileReference,
    readFile: (file: FileReference) => Promise<File>,
  ): void | Promise<void>;
}

/** Models that replace every node's own for one run. */
export interface Models {
  agent?: string;
  judge?: string;
}

interface Request {
  address: string;
  /** The node's label; for a delegate, its agent's name. */
  label: string;
  model?: string;
  signal: AbortSignal;
  // A run always sets the next three. They are optional for programs that call an adapter themselves.
  runId?: string;
  /** Shows observers the next piece of an agent's text. It has no effect on the reply. */
  onDelta?(delta: { text: string }): void;
  /** Set if a budget depends on the reply's `usage`, or nobody would see its text arrive. */
  usageFirst?: boolean;
  /** The bytes of a file in `state` or `history`. */
  readFile?(file: FileReference): Promise<File>;
  /** The node's `timeout`, if it has one. `signal` aborts when it has passed. */
  timeoutMs?: number;
}

export interface ReplyDetails {
  /** The model that really answered. */
  model?: string;
  usage?: TokenUsage;
  /** The adapter's own notes. They are journaled, and an agent gets them back in `history`. */
  memo?: Json;
}

export interface JudgeRequest extends Request {
  state: Json;
  questions: Record<string, Question>;
  /** Set if the node has `examples`. With `nearest`, the most alike is last. */
  examples?: Example[];
}

/** `value` holds plain answers by question id, taken as certain. */
export type JudgeReply<Value = Json> = ReplyDetails &
  ({ answers: Record<string, Answer> } | { value: Value });

export interface ToolDefinition {
  name: string;
  description?: string;
  parameters?: JsonSchema;
}

export interface ToolCall {
  id: string;
  name: string;
  /** An adapter passes on arguments that are not JSON as their raw text; the model is told. */
  args: Json;
}

export type ToolResult = { id: string; name: string } & ({ value: Json } | { error: string });

/** An earlier turn of a session: what the model replied, and what it got back. */
export type Turn = { reply: { memo?: Json } & ({ value: Json } | { toolCalls: ToolCall[] }) } & (
  | { results: ToolResult[] }
  | { feedback: string }
  | { state: Json }
);

export interface AgentRequest extends Request {
  /** The name of the Markdown agent, if the session has one. */
  agent?: string;
  instructions: string;
  /** What the session started with. Later rounds of a kept session arrive in `history`. */
  state: Json;
  /** A self-contained schema. Absent when the value is text. */
  out?: JsonSchema;
  tools: ToolDefinition[];
  history: Turn[];
}

export type AgentReply<Value = Json> = ReplyDetails &
  ({ value: Value } | { toolCalls: ToolCall[] });

export interface ToolContext {
  runId: string;
  address: string;
  /** The same for every attempt at this call, in this process or a later one. */
  idempotencyKey: string;
  /** Set when a model made the call. It is then shown this text, and these files, in place of what `run` returns. */
  showModel?(text: string, files?: File[]): void;
  /** The bytes of a file that the run was handed, or that one of its tools gave. */
  readFile(file: FileReference): Promise<File>;
  signal: AbortSignal;
  /** Adds to the run's usage, whether or not the call then succeeds. It counts until the call ends. */
  addUsage(usage: { costUsd: number; inputTokens?: number; outputTokens?: number }): void;
}

/** Runs a script on its input, and gives all that it printed. */
export type Interpreter = (
  script: { source: string; state: Json },
  context: ToolContext,
) => Promise<string>;

export interface Tool {
  description?: string;
  parameters?: JsonSchema;
  /** Whether running it twice does no harm. If not, an unknown outcome waits for a person. */
  repeatable?: boolean;
  // biome-ignore lint/suspicious/noExplicitAny: each tool declares the arguments that its `parameters` guarantee
  run(args: any, context: ToolContext): unknown;
}
