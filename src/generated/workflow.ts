// Generated from schemas/workflow.schema.json by `npm run generate`. Do not edit.

/**
 * A JSON Schema (2020-12).
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "JsonSchema".
 */
export type JsonSchema = import("../base/json.js").JsonObject | boolean;
/**
 * The schema of the input, which is an object and the first state.
 */
export type SchemaReference = string | import("../base/json.js").JsonObject;
/**
 * The schema of the output.
 */
export type SchemaReference1 = string | import("../base/json.js").JsonObject;
/**
 * Any JSON value.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "Json".
 */
export type Json = import("../base/json.js").Json;
/**
 * A JSON value whose strings may hold {path} placeholders.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "Template".
 */
export type Template = import("../base/json.js").Json;
/**
 * The name of a schema, or a schema inline.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "SchemaReference".
 */
export type SchemaReference2 = string | import("../base/json.js").JsonObject;
/**
 * Letters, digits, _ and -.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "Label".
 */
export type Label = string;
/**
 * A top-level key of the state.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "Key".
 */
export type Key = string;
/**
 * A JavaScript expression over the state: paths, literals, arithmetic, comparisons, ! && || ?? ?., typeof, .length and .includes().
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "Condition".
 */
export type Condition = string | boolean;
/**
 * A length of time: 500ms, 30s, 5m, 2h or 3d.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "Duration".
 */
export type Duration = string;
/**
 * Text, or { file: path } to read it when the workflow loads.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "Text".
 */
export type Text = string | {file: string};
/**
 * Text, { file: path }, or a list of those, which are joined by blank lines.
 *
 * @minItems 1
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "Instructions".
 */
export type Instructions = string | {file: string} | (string | {file: string})[];
/**
 * A list of nodes run in order, or one node.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "Block".
 */
export type Block = Node | Node[];
/**
 * An assertion, a judge of yes/no questions, or any other node that gathers evidence.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "Check".
 */
export type Check = Assertion | Node;
/**
 * One step of a workflow.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "Node".
 */
export type Node =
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
/**
 * Text, or { file: path } to read it when the workflow loads.
 */
export type Text1 = string | {file: string};
/**
 * The schema that the returned value must fit.
 */
export type SchemaReference3 = string | import("../base/json.js").JsonObject;
/**
 * A flat object schema. Each property is a question, worded by its description.
 */
export type SchemaReference4 = string | import("../base/json.js").JsonObject;
/**
 * What the agent is to do. Never a template. Follows the Markdown agent's own instructions.
 *
 * @minItems 1
 */
export type Instructions1 = string | {file: string} | (string | {file: string})[];
/**
 * The schema of the value. Without it the value is text.
 */
export type SchemaReference5 = string | import("../base/json.js").JsonObject;
/**
 * The question that the judge answers by choosing a branch.
 *
 * @minItems 1
 */
export type Instructions2 = string | {file: string} | (string | {file: string})[];
/**
 * The schema of the answer.
 */
export type SchemaReference6 = string | import("../base/json.js").JsonObject;
/**
 * The schema that the result must fit.
 */
export type SchemaReference7 = string | import("../base/json.js").JsonObject;
/**
 * The question that the judge answers by choosing.
 *
 * @minItems 1
 */
export type Instructions3 = string | {file: string} | (string | {file: string})[];
/**
 * The questions, as for a judge.
 */
export type SchemaReference8 = string | import("../base/json.js").JsonObject;
/**
 * Text, or { file: path } to read it when the workflow loads.
 */
export type Text2 = string | {file: string};
/**
 * The schema of the JSON that the program prints. Without it the value is its output as text.
 */
export type SchemaReference9 = string | import("../base/json.js").JsonObject;

/**
 * A Docket workflow.
 */
export interface WorkflowDocument {
  /**
   * Where editors find this schema. Docket never reads it.
   */
  $schema?: string;
  /**
   * The version of the language.
   */
  version: 1;
  /**
   * The workflow's name.
   */
  name: string;
  /**
   * What the workflow does.
   */
  description?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * Named JSON Schemas (2020-12), each inline or { file: path }. They refer to each other as $ref: "#/schemas/Name".
   */
  schemas?: {
    [k: string]: JsonSchema;
  };
  input?: SchemaReference;
  output?: SchemaReference1;
  /**
   * A template for the output. Default: the final state, without $ keys.
   */
  result?: import("../base/json.js").Json;
  /**
   * Folders or files of Markdown agents, relative to this file.
   */
  agents?: string | string[];
  budget?: Budget;
  /**
   * The nodes, run in order.
   */
  steps: Node | Node[];
}
/**
 * Limits on what one run may use.
 */
export interface Budget {
  /**
   * The most agent sessions.
   */
  agentSessions?: number;
  /**
   * The most agent turns.
   */
  agentTurns?: number;
  /**
   * The most judge requests.
   */
  judgeRequests?: number;
  /**
   * The most rounds of checks.
   */
  reviews?: number;
  /**
   * The most calls of host tools.
   */
  toolCalls?: number;
  /**
   * No model call starts once this many input tokens are used.
   */
  inputTokens?: number;
  /**
   * No model call starts once this many output tokens are used.
   */
  outputTokens?: number;
  /**
   * No model call starts once this many US dollars are spent.
   */
  costUsd?: number;
}
/**
 * How often a failed call is tried.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "Retry".
 */
export interface Retry {
  /**
   * The most attempts, counting the first.
   */
  attempts: number;
  /**
   * The wait before the second attempt. It doubles for each later one. Default: none.
   */
  backoff?: string;
}
/**
 * Limits on what one run may use, across its resumes and children.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "Budget".
 */
export interface Budget1 {
  /**
   * The most agent sessions.
   */
  agentSessions?: number;
  /**
   * The most agent turns.
   */
  agentTurns?: number;
  /**
   * The most judge requests.
   */
  judgeRequests?: number;
  /**
   * The most rounds of checks.
   */
  reviews?: number;
  /**
   * The most calls of host tools.
   */
  toolCalls?: number;
  /**
   * No model call starts once this many input tokens are used.
   */
  inputTokens?: number;
  /**
   * No model call starts once this many output tokens are used.
   */
  outputTokens?: number;
  /**
   * No model call starts once this many US dollars are spent.
   */
  costUsd?: number;
}
/**
 * One branch of a router.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "Branch".
 */
export interface Branch {
  /**
   * When the judge should choose this branch.
   */
  criteria?: string;
  /**
   * What the branch runs. [] does nothing.
   */
  body: Node | Node[];
}
/**
 * A check that rejects unless a condition holds.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "Assertion".
 */
export interface Assertion {
  /**
   * What must hold.
   */
  assert: string | boolean;
  /**
   * A template for the reason given when it does not, or a list of them.
   *
   * @minItems 1
   */
  feedback: string | string[];
  /**
   * The label of an enclosing verify that takes the rejection instead.
   */
  returnTo?: string;
}
/**
 * Reviews an agent's submissions.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "VerifyClause".
 */
export interface VerifyClause {
  /**
   * Run in order after each candidate, stopping at the first rejection.
   *
   * @minItems 1
   */
  checks: Check[];
  /**
   * The most rounds.
   */
  maxReviews?: number;
  /**
   * What happens at the bound.
   */
  onExhausted?: "fail" | "escalate";
}
/**
 * Runs a synchronous JavaScript function of the state in the sandbox.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "CodeNode".
 */
export interface CodeNode {
  /**
   * Runs a synchronous JavaScript function of the state in the sandbox.
   */
  node: "code";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  code: Text1;
  out?: SchemaReference3;
  /**
   * The state key that gets the returned value. Without it an object is merged into the state, and anything else is written under the label.
   */
  as?: string;
}
/**
 * Asks a judge one request of typed questions.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "JudgeNode".
 */
export interface JudgeNode {
  /**
   * Asks a judge one request of typed questions.
   */
  node: "judge";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * Everything that the model sees: a template, or a list of keys such as [draft, notes?].
   */
  state: import("../base/json.js").Json;
  out: SchemaReference4;
  examples?: Examples;
  /**
   * In a check only: the least probability of yes that passes.
   */
  threshold?: number;
  /**
   * The state key that gets the node's value. Default: its label.
   */
  as?: string;
  /**
   * The longest that one attempt at a call may take.
   */
  timeout?: string;
  retry?: Retry1;
  /**
   * The model to ask, such as anthropic/<id> or an alias from the config.
   */
  model?: string;
}
/**
 * A file of cases with their right answers, which the judge is shown.
 */
export interface Examples {
  /**
   * Cases as for docket eval, at a path relative to this file.
   */
  file: string;
  /**
   * The column of right answers. Default: expected.
   */
  expected?: string;
  /**
   * Show only this many: those most like the state. Default: all.
   */
  nearest?: number;
}
/**
 * How often a failed call is tried.
 */
export interface Retry1 {
  /**
   * The most attempts, counting the first.
   */
  attempts: number;
  /**
   * The wait before the second attempt. It doubles for each later one. Default: none.
   */
  backoff?: string;
}
/**
 * Runs one agent session.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "AgentNode".
 */
export interface AgentNode {
  /**
   * Runs one agent session.
   */
  node: "agent";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * Everything that the model sees: a template, or a list of keys such as [draft, notes?].
   */
  state: import("../base/json.js").Json;
  instructions?: Instructions1;
  /**
   * The name of a Markdown agent loaded by the top-level agents.
   */
  agent?: string;
  out?: SchemaReference5;
  /**
   * The tools that the agent may call. Replaces the Markdown agent's list.
   */
  tools?: string[];
  /**
   * The tools whose calls a person must approve first: a list, or { tools, deadline }.
   */
  approve?: string[] | {tools: string[]; deadline?: string};
  /**
   * Markdown agents that this agent may start through the task tool.
   */
  delegates?: string[];
  /**
   * The most model turns.
   */
  maxTurns?: number;
  /**
   * The most tool calls.
   */
  maxToolCalls?: number;
  /**
   * The most delegates started. Required with delegates.
   */
  maxTasks?: number;
  /**
   * workflow keeps the session across the rounds of the nearest loop or verify; task starts a new one each time.
   */
  lifetime?: "task" | "workflow";
  verify?: VerifyClause1;
  /**
   * The state key that gets the node's value. Default: its label.
   */
  as?: string;
  /**
   * The longest that one attempt at a call may take.
   */
  timeout?: string;
  retry?: Retry2;
  /**
   * The model to ask, such as anthropic/<id> or an alias from the config.
   */
  model?: string;
}
/**
 * Reviews each submission. The reasons for a rejection go back into the same session.
 */
export interface VerifyClause1 {
  /**
   * Run in order after each candidate, stopping at the first rejection.
   *
   * @minItems 1
   */
  checks: Check[];
  /**
   * The most rounds.
   */
  maxReviews?: number;
  /**
   * What happens at the bound.
   */
  onExhausted?: "fail" | "escalate";
}
/**
 * How often a failed call is tried.
 */
export interface Retry2 {
  /**
   * The most attempts, counting the first.
   */
  attempts: number;
  /**
   * The wait before the second attempt. It doubles for each later one. Default: none.
   */
  backoff?: string;
}
/**
 * Runs one branch, chosen by a judge or by a string in the state.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "RouterNode".
 */
export interface RouterNode {
  /**
   * Runs one branch, chosen by a judge or by a string in the state.
   */
  node: "router";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * The branches, by name.
   */
  branches: {
    [k: string]: Branch;
  };
  /**
   * Everything that the model sees: a template, or a list of keys such as [draft, notes?].
   */
  state?: import("../base/json.js").Json;
  instructions?: Instructions2;
  examples?: Examples1;
  /**
   * Diverts the run when the judge's confidence is low.
   */
  unsure?: {
    /**
     * A confidence strictly below this diverts.
     */
    below: number;
    /**
     * The branch that runs instead.
     */
    branch: string | number | boolean;
  };
  /**
   * A template that gives the name of the branch. No judge is asked.
   */
  value?: import("../base/json.js").Json;
  /**
   * The branch for a missing, null or unknown value.
   */
  otherwise?: string | number | boolean;
  /**
   * The state key that gets the node's value. Without it the value is not written.
   */
  as?: string;
  /**
   * The longest that one attempt at a call may take.
   */
  timeout?: string;
  retry?: Retry3;
  /**
   * The model to ask, such as anthropic/<id> or an alias from the config.
   */
  model?: string;
}
/**
 * A file of cases with their right answers, which the judge is shown.
 */
export interface Examples1 {
  /**
   * Cases as for docket eval, at a path relative to this file.
   */
  file: string;
  /**
   * The column of right answers. Default: expected.
   */
  expected?: string;
  /**
   * Show only this many: those most like the state. Default: all.
   */
  nearest?: number;
}
/**
 * How often a failed call is tried.
 */
export interface Retry3 {
  /**
   * The most attempts, counting the first.
   */
  attempts: number;
  /**
   * The wait before the second attempt. It doubles for each later one. Default: none.
   */
  backoff?: string;
}
/**
 * Runs branches at the same time from the same state, and merges their writes.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "ParallelNode".
 */
export interface ParallelNode {
  /**
   * Runs branches at the same time from the same state, and merges their writes.
   */
  node: "parallel";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * One block for each branch. No two may write the same key.
   *
   * @minItems 1
   */
  branches: Block[];
}
/**
 * Runs a body until its checks accept it, a bounded number of times.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "VerifyNode".
 */
export interface VerifyNode {
  /**
   * Runs a body until its checks accept it, a bounded number of times.
   */
  node: "verify";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * A list of nodes run in order, or one node.
   */
  body: Node | Node[];
  /**
   * Run in order after each candidate, stopping at the first rejection.
   *
   * @minItems 1
   */
  checks: Check[];
  /**
   * The most rounds.
   */
  maxReviews?: number;
  /**
   * What happens at the bound.
   */
  onExhausted?: "fail" | "escalate";
  /**
   * The key that holds null in the first round, then { reasons, previous }. Default: feedback.
   */
  feedbackAs?: string;
}
/**
 * Runs a body once for each item of a list.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "MapNode".
 */
export interface MapNode {
  /**
   * Runs a body once for each item of a list.
   */
  node: "map";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * A template that gives the list, such as "{questions}".
   */
  items: import("../base/json.js").Json;
  /**
   * A list of nodes run in order, or one node.
   */
  body: Node | Node[];
  /**
   * What each item gives. Default: the value of the body's last node.
   */
  result?: import("../base/json.js").Json;
  /**
   * The key that holds the item; <itemAs>_index holds its position. Default: item.
   */
  itemAs?: string;
  /**
   * The most items in progress at once.
   */
  concurrency?: number;
  /**
   * A longer list fails the node. Nothing is dropped.
   */
  maxItems?: number;
  /**
   * Catches failed items: each leaves null, and this key lists { item_index, code, message, address }.
   */
  itemErrorsAs?: string;
  /**
   * The state key that gets the node's value. Default: its label.
   */
  as?: string;
}
/**
 * Repeats a body until a condition holds, a bounded number of times.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "LoopNode".
 */
export interface LoopNode {
  /**
   * Repeats a body until a condition holds, a bounded number of times.
   */
  node: "loop";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * A list of nodes run in order, or one node.
   */
  body: Node | Node[];
  /**
   * Tested after each round. The loop ends when it holds.
   */
  until: string | boolean;
  /**
   * The most rounds.
   */
  maxIters: number;
  /**
   * The key that holds the round's number, from 0, inside the loop.
   */
  indexAs?: string;
  /**
   * How long to wait between rounds.
   */
  every?: string;
  /**
   * What happens at the bound.
   */
  onExhausted?: "fail" | "escalate" | "continue";
  /**
   * The state key that gets the node's value. Without it the value is not written.
   */
  as?: string;
}
/**
 * Puts a block under one when or failedAs.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "GroupNode".
 */
export interface GroupNode {
  /**
   * Puts a block under one when or failedAs.
   */
  node: "group";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * A list of nodes run in order, or one node.
   */
  body: Node | Node[];
}
/**
 * Ends the run as escalated, for a person to take over.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "EscalateNode".
 */
export interface EscalateNode {
  /**
   * Ends the run as escalated, for a person to take over.
   */
  node: "escalate";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * A template that tells the person why.
   */
  reason: string;
  /**
   * A name for this kind of escalation, for programs to act on.
   */
  kind?: string;
}
/**
 * Asks a person for a typed value. The run waits for the answer.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "AskNode".
 */
export interface AskNode {
  /**
   * Asks a person for a typed value. The run waits for the answer.
   */
  node: "ask";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * A template for the question.
   */
  question: string;
  /**
   * What the person is shown: a template, or a list of keys.
   */
  state?: import("../base/json.js").Json;
  out: SchemaReference6;
  /**
   * How long the question stays open. <key>$expired tells whether the time ran out.
   */
  deadline?: string;
  /**
   * A template for the value at the deadline. Without it the node then fails.
   */
  default?: import("../base/json.js").Json;
  /**
   * The state key that gets the node's value. Default: its label.
   */
  as?: string;
}
/**
 * Calls one host tool, with no model.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "ToolNode".
 */
export interface ToolNode {
  /**
   * Calls one host tool, with no model.
   */
  node: "tool";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * The tool's name.
   */
  tool: string;
  /**
   * A template for the arguments. Default: {}.
   */
  args?: import("../base/json.js").Json;
  out?: SchemaReference7;
  /**
   * The state key that gets the node's value. Default: its label.
   */
  as?: string;
  /**
   * The longest that one attempt at a call may take.
   */
  timeout?: string;
  retry?: Retry4;
}
/**
 * How often a failed call is tried.
 */
export interface Retry4 {
  /**
   * The most attempts, counting the first.
   */
  attempts: number;
  /**
   * The wait before the second attempt. It doubles for each later one. Default: none.
   */
  backoff?: string;
}
/**
 * Runs a child workflow on its own state.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "WorkflowNode".
 */
export interface WorkflowNode {
  /**
   * Runs a child workflow on its own state.
   */
  node: "workflow";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * The path of the child, relative to this file, or the child itself.
   */
  workflow: string | WorkflowDocument;
  /**
   * The child's input: a template, or a list of keys.
   */
  input: import("../base/json.js").Json;
  /**
   * The state key that gets the node's value. Default: its label.
   */
  as?: string;
}
/**
 * Has a judge choose one item of a list.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "PickNode".
 */
export interface PickNode {
  /**
   * Has a judge choose one item of a list.
   */
  node: "pick";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * A template that gives the list, such as "{questions}".
   */
  items: import("../base/json.js").Json;
  /**
   * A template that words one item as an option.
   */
  describe: import("../base/json.js").Json;
  instructions: Instructions3;
  /**
   * Everything that the model sees: a template, or a list of keys such as [draft, notes?].
   */
  state?: import("../base/json.js").Json;
  /**
   * Lets the judge choose no item.
   */
  allowNone?: boolean;
  /**
   * The key that holds the item; <itemAs>_index holds its position. Default: item.
   */
  itemAs?: string;
  /**
   * The state key that gets the node's value. Default: its label.
   */
  as?: string;
  /**
   * The longest that one attempt at a call may take.
   */
  timeout?: string;
  retry?: Retry5;
  /**
   * The model to ask, such as anthropic/<id> or an alias from the config.
   */
  model?: string;
}
/**
 * How often a failed call is tried.
 */
export interface Retry5 {
  /**
   * The most attempts, counting the first.
   */
  attempts: number;
  /**
   * The wait before the second attempt. It doubles for each later one. Default: none.
   */
  backoff?: string;
}
/**
 * Asks a judge the same questions about every item of a list.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "SiftNode".
 */
export interface SiftNode {
  /**
   * Asks a judge the same questions about every item of a list.
   */
  node: "sift";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * A template that gives the list, such as "{questions}".
   */
  items: import("../base/json.js").Json;
  out: SchemaReference8;
  /**
   * A template for what the judge sees of one item. Default: the item.
   */
  describe?: import("../base/json.js").Json;
  /**
   * What the judge sees beside the items: a template, or a list of keys.
   */
  state?: import("../base/json.js").Json;
  /**
   * Which items to keep. Default: all.
   */
  keep?: {
    /**
     * A yes/no or score question of out.
     */
    question: string;
    /**
     * The least probability of yes, or the least score, that is kept.
     */
    atLeast?: number;
  };
  /**
   * The most items in one request.
   */
  batch?: number;
  /**
   * A longer list fails the node. Nothing is dropped.
   */
  maxItems?: number;
  /**
   * The key that holds the item; <itemAs>_index holds its position. Default: item.
   */
  itemAs?: string;
  /**
   * The state key that gets the node's value. Default: its label.
   */
  as?: string;
  /**
   * The longest that one attempt at a call may take.
   */
  timeout?: string;
  retry?: Retry6;
  /**
   * The model to ask, such as anthropic/<id> or an alias from the config.
   */
  model?: string;
}
/**
 * How often a failed call is tried.
 */
export interface Retry6 {
  /**
   * The most attempts, counting the first.
   */
  attempts: number;
  /**
   * The wait before the second attempt. It doubles for each later one. Default: none.
   */
  backoff?: string;
}
/**
 * Runs a program's source with an interpreter that the config names.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "ScriptNode".
 */
export interface ScriptNode {
  /**
   * Runs a program's source with an interpreter that the config names.
   */
  node: "script";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * The interpreter's name, from the config's interpreters.
   */
  with: string;
  source: Text2;
  /**
   * What the program gets as JSON on standard input: a template, or a list of keys.
   */
  state: import("../base/json.js").Json;
  out?: SchemaReference9;
  /**
   * Whether running it twice does no harm. If not, an unknown outcome waits for a person.
   */
  repeatable?: boolean;
  /**
   * The state key that gets the node's value. Default: its label.
   */
  as?: string;
  /**
   * The longest that one attempt at a call may take.
   */
  timeout?: string;
  retry?: Retry7;
}
/**
 * How often a failed call is tried.
 */
export interface Retry7 {
  /**
   * The most attempts, counting the first.
   */
  attempts: number;
  /**
   * The wait before the second attempt. It doubles for each later one. Default: none.
   */
  backoff?: string;
}
/**
 * Waits for a length of time, or until a time. A resume does not start the wait again.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "WaitNode".
 */
export interface WaitNode {
  /**
   * Waits for a length of time, or until a time. A resume does not start the wait again.
   */
  node: "wait";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * How long to wait.
   */
  for?: string;
  /**
   * A template that gives the time to wait for, such as 2030-01-31T09:00:00Z.
   */
  at?: string;
}
/**
 * Ends its own workflow early, as complete or as failed.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "EndNode".
 */
export interface EndNode {
  /**
   * Ends its own workflow early, as complete or as failed.
   */
  node: "end";
  /**
   * Names the node. Unique in its document.
   */
  label: string;
  /**
   * Unless this holds, the node is skipped and writes nothing.
   */
  when?: string | boolean;
  /**
   * Paths that must hold something (not missing, null, blank, [] or {}), or the node fails.
   */
  requires?: string[];
  /**
   * Catches the node's failure: this key gets { code, message, address }, or null on success.
   */
  failedAs?: string;
  /**
   * Yours to use. Docket never reads it.
   */
  metadata?: import("../base/json.js").Json;
  /**
   * A template for the output. Default: the document's result.
   */
  result?: import("../base/json.js").Json;
  /**
   * A template for a message. The workflow fails with the code ended.
   */
  error?: string;
}
/**
 * A file of cases with their right answers, which the judge is shown.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "Examples".
 */
export interface Examples2 {
  /**
   * Cases as for docket eval, at a path relative to this file.
   */
  file: string;
  /**
   * The column of right answers. Default: expected.
   */
  expected?: string;
  /**
   * Show only this many: those most like the state. Default: all.
   */
  nearest?: number;
}
/**
 * The tools whose calls a person must approve, and how long they have.
 *
 * This interface was referenced by `WorkflowDocument`'s JSON-Schema
 * via the `definition` "Approval".
 */
export interface Approval {
  /**
   * Tools of the agent or of its delegates.
   */
  tools: string[];
  /**
   * How long each question stays open. The call is then refused.
   */
  deadline?: string;
}
