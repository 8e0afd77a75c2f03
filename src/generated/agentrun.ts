// Generated from schemas/agentrun.schema.json by `npm run generate`. Do not edit.

/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Text".
 */
export type Text = string;
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Fields".
 */
export type Fields = import("../base/json.js").JsonObject;
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Node".
 */
export type Node =
  | Chain
  | Code
  | Agent
  | Report
  | TextArtifact
  | Judge
  | Route
  | Pick
  | Sift
  | Parallel
  | Each
  | Loop
  | Escalate
  | ToolCall
  | Child;
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Json".
 */
export type Json = import("../base/json.js").Json;
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "State".
 */
export type State = import("../base/json.js").JsonObject | string;
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Texts".
 */
export type Texts = Text[];
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Key".
 */
export type Key = string;
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Count".
 */
export type Count = number;
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Probability".
 */
export type Probability = number;
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Seconds".
 */
export type Seconds = number;
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Predicate".
 */
export type Predicate = Equals | OneOf | Plain | Threshold | NoNewItems | HasType | Not | Ask | QuoteMissing;

/**
 * The structure of an AgentRun v2 document, as far as Docket reads it.
 */
export interface AgentRunDocument {
  $schema?: string;
  v: 2;
  name: Text;
  description?: string;
  metadata?: Fields;
  schemas: {
    [k: string]: import("../base/json.js").JsonObject | boolean;
  };
  input?: {
    schemaId: Text;
  };
  output: {
    schemaId: Text;
    path?: string;
  };
  root: Node;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Verify".
 */
export interface Verify {
  out: Text;
  state?: State;
  maxDrives?: Count;
  override?: {
    below?: Probability;
  };
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Poll".
 */
export interface Poll {
  until: Predicate;
  fail_when?: Predicate;
  interval_s: Seconds;
  deadline_s: Seconds;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Chain".
 */
export interface Chain {
  node: "chain";
  label?: Text;
  metadata?: Fields;
  steps: Node[];
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Code".
 */
export interface Code {
  node: "code";
  label: Text;
  metadata?: Fields;
  code: Text;
  as?: Key;
  requires?: Texts;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Agent".
 */
export interface Agent {
  node: "agent" | "decide" | "extract";
  label: Text;
  metadata?: Fields;
  instructions: Text;
  state?: State;
  requires?: Texts;
  tools?: Texts;
  verify?: Verify;
  max_turns?: Count;
  effort?: string;
  thinking?: Json;
  tier?: string;
  budget_usd?: number;
  sopSection?: Json;
  context?: Json;
  images?: Json;
  out: Text;
  as?: Key;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Report".
 */
export interface Report {
  node: "report";
  label: Text;
  metadata?: Fields;
  instructions: Text;
  state?: State;
  requires?: Texts;
  tools?: Texts;
  verify?: Verify;
  max_turns?: Count;
  effort?: string;
  thinking?: Json;
  tier?: string;
  budget_usd?: number;
  sopSection?: Json;
  context?: Json;
  images?: Json;
}
/**
 * One of any other type is refused, whatever its fields.
 *
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Artifact".
 */
export interface Artifact {
  node: "artifact";
  type: Text;
  [k: string]: unknown;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Judge".
 */
export interface Judge {
  node: "judge";
  label: Text;
  metadata?: Fields;
  state?: State;
  out: Text;
  as?: Key;
  requires?: Texts;
  provider?: Text;
  model?: Text;
  timeoutMs?: number;
  evidence?: Json;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Route".
 */
export interface Route {
  node: "route";
  label: Text;
  metadata?: Fields;
  branches: {
    [k: string]: {
      criteria?: string;
      body: Node;
    };
  };
  as?: Key;
  state?: State;
  instructions?: Text;
  unsure?: {
    branch: string;
    gte: Probability;
  };
  valuePath?: Text;
  otherwise?: string;
  requires?: Texts;
  provider?: Text;
  model?: Text;
  timeoutMs?: number;
  evidence?: Json;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Pick".
 */
export interface Pick {
  node: "pick";
  label: Text;
  metadata?: Fields;
  itemsPath: Text;
  describe: Text;
  instructions: Text;
  state?: State;
  allowNone?: boolean;
  as?: Key;
  requires?: Texts;
  provider?: Text;
  model?: Text;
  timeoutMs?: number;
  evidence?: Json;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Sift".
 */
export interface Sift {
  node: "sift";
  label: Text;
  metadata?: Fields;
  itemsPath: Text;
  out: Text;
  describe?: Text;
  state?: State;
  keep?: {
    path: Text;
    gte?: number;
  };
  as?: Key;
  requires?: Texts;
  provider?: Text;
  model?: Text;
  timeoutMs?: number;
  evidence?: Json;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Parallel".
 */
export interface Parallel {
  node: "parallel";
  label: Text;
  metadata?: Fields;
  /**
   * @minItems 1
   */
  branches: Node[];
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Each".
 */
export interface Each {
  node: "map";
  label: Text;
  metadata?: Fields;
  itemsPath: Text;
  body: Node;
  as?: Key;
  resultPath?: Text;
  maxConcurrency?: Count;
  onItemFailure?: "fail" | "collect";
  failedAs?: Key;
  requires?: Texts;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Loop".
 */
export interface Loop {
  node: "loop";
  label: Text;
  metadata?: Fields;
  body: Node;
  until: Predicate;
  maxIters: Count;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Escalate".
 */
export interface Escalate {
  node: "escalate";
  label: Text;
  metadata?: Fields;
  when: Predicate;
  kind: Text;
  stage?: string;
  summary?: string;
}
/**
 * One that goes any other way is refused, whatever its fields.
 *
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Call".
 */
export interface Call {
  node: "call";
  via: "tool" | "shell" | "executor";
  [k: string]: unknown;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Child".
 */
export interface Child {
  node: "workflow";
  label: Text;
  metadata?: Fields;
  workflow: AgentRunDocument;
  input: State;
  out?: Text;
  as?: Key;
  requires?: Texts;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "TextArtifact".
 */
export interface TextArtifact {
  node: "artifact";
  label: Text;
  metadata?: Fields;
  type: string;
  instructions: Text;
  state?: State;
  requires?: Texts;
  tools?: Texts;
  verify?: Verify;
  max_turns?: Count;
  effort?: string;
  thinking?: Json;
  tier?: string;
  budget_usd?: number;
  sopSection?: Json;
  context?: Json;
  images?: Json;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "ToolCall".
 */
export interface ToolCall {
  node: "call";
  label: Text;
  metadata?: Fields;
  via: string;
  tool: Text;
  args?: Fields;
  out?: Text;
  as?: Key;
  requires?: Texts;
  deadline_s?: Seconds;
  retry?: {
    attempts: Count;
    backoff_s?: number;
  };
  poll?: Poll;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Equals".
 */
export interface Equals {
  predicate: "field_equals";
  path: Text;
  value: Json;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "OneOf".
 */
export interface OneOf {
  predicate: "in";
  path: Text;
  values: Json[];
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Plain".
 */
export interface Plain {
  predicate: "field_true" | "empty";
  path: Text;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Threshold".
 */
export interface Threshold {
  predicate: "gte" | "lt" | "count_gte";
  path: Text;
  n: number;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "NoNewItems".
 */
export interface NoNewItems {
  predicate: "no_new_items";
  key: Text;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "HasType".
 */
export interface HasType {
  predicate: "field_type";
  path: Text;
  type: "string" | "number" | "integer" | "boolean" | "null" | "array" | "object";
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Not".
 */
export interface Not {
  predicate: "not";
  of: Predicate;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "Ask".
 */
export interface Ask {
  predicate: "ask";
  instructions: Text;
  state?: State;
  criteria?: {
    true?: Text;
    false?: Text;
  };
  gte?: Probability;
}
/**
 * This interface was referenced by `AgentRunDocument`'s JSON-Schema
 * via the `definition` "QuoteMissing".
 */
export interface QuoteMissing {
  predicate: "quote_missing";
  path: Text;
  field?: Text;
  /**
   * @minItems 1
   */
  pages: Text[];
}
