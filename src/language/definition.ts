// A workflow once it is loaded: plain JSON that needs no file. Referenced files, children and agents
// are inlined, and every block is a list. The journal stores this form, so it may only ever grow.
import type { Position } from "../base/diagnostic.js";
import type { Json, JsonSchema } from "../base/json.js";
import type * as Written from "../generated/workflow.js";
import type { SchemaReference } from "../schema/references.js";
import type { Examples } from "./examples.js";

export interface Definition {
  name: string;
  description?: string;
  schemas: Record<string, JsonSchema>;
  input?: SchemaReference;
  output?: SchemaReference;
  result?: Json;
  agents: Record<string, AgentDefinition>;
  budget?: Written.Budget;
  steps: Node[];
}

/** A Markdown agent, with its tools under Docket's names. */
export interface AgentDefinition {
  name: string;
  description?: string;
  instructions: string;
  tools: string[];
  /** The exceptions to the patterns among `tools`. */
  disallowedTools?: string[];
  model?: string;
  lifetime?: "task" | "workflow";
  maxTurns?: number;
}

type Loaded<N, Changes = unknown> = Omit<N, keyof Changes | "when" | "metadata"> &
  Changes & { when?: string; position: Position };

export interface Assertion extends Omit<Written.Assertion, "assert"> {
  assert: string;
  position: Position;
}

export type Check = Assertion | Node;

export interface Review extends Omit<Written.VerifyClause, "checks"> {
  checks: Check[];
}

export interface Branch {
  criteria?: string;
  body: Node[];
  position: Position;
}

/** `codeLines[n]` is where line `n` of the code (from 0) starts in its file. */
export type CodeNode = Loaded<Written.CodeNode, { code: string; codeLines: Position[] }>;
export type JudgeNode = Loaded<Written.JudgeNode, { examples?: Examples }>;
export type AgentNode = Loaded<Written.AgentNode, { instructions?: string; verify?: Review }>;
export type RouterNode = Loaded<
  Written.RouterNode,
  {
    branches: Record<string, Branch>;
    instructions?: string;
    examples?: Examples;
    unsure?: { below: number; branch: string };
    otherwise?: string;
  }
>;
export type ParallelNode = Loaded<Written.ParallelNode, { branches: Node[][] }>;
export type VerifyNode = Loaded<Written.VerifyNode, { body: Node[]; checks: Check[] }>;
export type MapNode = Loaded<Written.MapNode, { body: Node[] }>;
export type LoopNode = Loaded<Written.LoopNode, { body: Node[]; until: string }>;
export type GroupNode = Loaded<Written.GroupNode, { body: Node[] }>;
export type EscalateNode = Loaded<Written.EscalateNode>;
export type AskNode = Loaded<Written.AskNode>;
export type ToolNode = Loaded<Written.ToolNode>;
export type WorkflowNode = Loaded<Written.WorkflowNode, { workflow: Definition }>;
export type PickNode = Loaded<Written.PickNode, { instructions: string }>;
export type SiftNode = Loaded<Written.SiftNode>;
export type ScriptNode = Loaded<Written.ScriptNode, { source: string }>;
export type WaitNode = Loaded<Written.WaitNode>;
export type EndNode = Loaded<Written.EndNode>;

/**
 * Stands for a node that has errors, so that the rest of its workflow can still be checked. No
 * workflow that loads holds one. `label` is empty if the node has none. With `as` it writes that key,
 * and without, it may have been meant to write any.
 */
export type InvalidNode = Loaded<
  Pick<Written.CodeNode, "label" | "as" | "requires" | "failedAs">,
  { node: "invalid" }
>;

export type Node =
  | InvalidNode
  | CodeNode
  | JudgeNode
  | AgentNode
  | RouterNode
  | ParallelNode
  | VerifyNode
  | MapNode
  | LoopNode
  | GroupNode
  | EscalateNode
  | AskNode
  | ToolNode
  | WorkflowNode
  | PickNode
  | SiftNode
  | ScriptNode
  | WaitNode
  | EndNode;

export const DEFAULTS = {
  maxTurns: 20,
  maxToolCalls: 100,
  maxReviews: 2,
  /** How often a value that breaks `out` goes back to the model. */
  repairs: 2,
  threshold: 0.5,
  /** For map items, and also for a sift's batches and an agent's tasks. */
  concurrency: 8,
  batch: 20,
  itemAs: "item",
  feedbackAs: "feedback",
} as const;
