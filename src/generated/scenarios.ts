// Generated from schemas/scenarios.schema.json by `npm run generate`. Do not edit.

/**
 * The workflow's input. Default: {}.
 */
export type JsonObject = import("../base/json.js").JsonObject;
/**
 * The final state. Only the keys given are compared.
 */
export type JsonObject1 = import("../base/json.js").JsonObject;
/**
 * The run's usage. Only the keys given are compared.
 */
export type JsonObject2 = import("../base/json.js").JsonObject;
/**
 * The run's error. Only the keys given are compared.
 */
export type JsonObject3 = import("../base/json.js").JsonObject;
/**
 * The run's escalation. Only the keys given are compared.
 */
export type JsonObject4 = import("../base/json.js").JsonObject;
/**
 * An object.
 *
 * This interface was referenced by `ScenarioFile`'s JSON-Schema
 * via the `definition` "JsonObject".
 */
export type JsonObject5 = import("../base/json.js").JsonObject;
/**
 * A name. A number stands for its digits.
 *
 * This interface was referenced by `ScenarioFile`'s JSON-Schema
 * via the `definition` "Name".
 */
export type Name = string | number;
/**
 * Any JSON value.
 *
 * This interface was referenced by `ScenarioFile`'s JSON-Schema
 * via the `definition` "Json".
 */
export type Json = import("../base/json.js").Json;
/**
 * An object.
 */
export type JsonObject6 = import("../base/json.js").JsonObject;

/**
 * Replays of one workflow with scripted replies.
 */
export interface ScenarioFile {
  /**
   * Where editors find this schema. Docket never reads it.
   */
  $schema?: string;
  /**
   * The workflow file, relative to this one.
   */
  workflow: string;
  /**
   * What these scenarios are about.
   */
  description?: string;
  /**
   * How the host describes its tools, by name. Arguments are checked against the parameters, as in a real run.
   */
  tools?: {
    /**
     * One tool.
     */
    [k: string]: {
      /**
       * What the model is told about the tool.
       */
      description?: string;
      /**
       * The JSON Schema of its arguments.
       */
      parameters?: import("../base/json.js").JsonSchema;
      /**
       * Whether running it twice does no harm.
       */
      repeatable?: boolean;
    };
  };
  /**
   * What must hold in every run of the workflow. `docket test` holds each scenario to them, and `docket explore` looks for a run that breaks one.
   */
  rules?: WrittenRule[];
  /**
   * The scenarios. A file with rules may have none.
   */
  scenarios: WrittenScenario[];
}
/**
 * One rule: `before` or `atEnd` with an `assert`, or else `once`.
 *
 * This interface was referenced by `ScenarioFile`'s JSON-Schema
 * via the `definition` "WrittenRule".
 */
export interface WrittenRule {
  /**
   * What the rule promises, in words.
   */
  name: string | number;
  /**
   * The label of a node. `assert` must hold each time that it starts.
   */
  before?: string | number;
  /**
   * A status. `assert` must hold whenever a run ends with it.
   */
  atEnd?: "complete" | "escalated" | "waiting" | "failed";
  /**
   * The label of a node that may start at most once in a run.
   */
  once?: string | number;
  /**
   * A condition on the state.
   */
  assert?: string | boolean;
}
/**
 * One replay.
 *
 * This interface was referenced by `ScenarioFile`'s JSON-Schema
 * via the `definition` "WrittenScenario".
 */
export interface WrittenScenario {
  /**
   * Unique in its file.
   */
  name: string | number;
  /**
   * What the scenario shows.
   */
  description?: string;
  /**
   * The name of a scenario in this file to start from. Replies given here replace that one's key by key; input, models, budget and expect replace it whole. Its requests are not inherited.
   */
  extends?: string | number;
  /**
   * A JSON Patch on the scenario that this one extends.
   *
   * Items: One operation.
   */
  patch?: {
    /**
     * What to do.
     */
    op: "add" | "remove" | "replace" | "move" | "copy" | "test";
    /**
     * A JSON Pointer, such as /replies/writer/0.
     */
    path: string;
    /**
     * For move and copy: where the value comes from.
     */
    from?: string;
    /**
     * For add, replace and test: the value.
     */
    value?: import("../base/json.js").Json;
  }[];
  input?: JsonObject;
  /**
   * Models that replace every node's own, as --model and --judge do.
   */
  models?: {
    /**
     * The model for every agent.
     */
    agent?: string;
    /**
     * The model for every judge.
     */
    judge?: string;
  };
  /**
   * Replaces the workflow's limits, field by field. Null lifts one.
   */
  budget?: {
    /**
     * The most agent sessions.
     */
    agentSessions?: number | null;
    /**
     * The most agent turns.
     */
    agentTurns?: number | null;
    /**
     * The most judge requests.
     */
    judgeRequests?: number | null;
    /**
     * The most rounds of checks.
     */
    reviews?: number | null;
    /**
     * The most tool calls.
     */
    toolCalls?: number | null;
    /**
     * The most tokens read.
     */
    inputTokens?: number | null;
    /**
     * The most tokens written.
     */
    outputTokens?: number | null;
    /**
     * The most US dollars.
     */
    costUsd?: number | null;
  };
  /**
   * Replies by address, label, tool:NAME or agent:NAME. One reply serves every call; a list is used up in order.
   */
  replies?: {
    [k: string]: ScriptedReply | ScriptedReply[];
  };
  expect?: Expectation;
  /**
   * Pins: what each call must ask, under the same keys as replies. The entries that apply to a call are merged. `docket test --update` rewrites them.
   */
  requests?: {
    [k: string]: JsonObject5;
  };
}
/**
 * How the run must end.
 */
export interface Expectation {
  /**
   * Default: failed if error is given, escalated if escalation is, waiting if questions are, and otherwise complete.
   */
  status?: "complete" | "escalated" | "waiting" | "failed" | "cancelled";
  /**
   * The output, exactly.
   */
  output?: import("../base/json.js").Json;
  state?: JsonObject1;
  usage?: JsonObject2;
  error?: JsonObject3;
  escalation?: JsonObject4;
  /**
   * Every open question, in order. Only the keys given are compared.
   */
  questions?: JsonObject5[];
  /**
   * Labels of nodes that must have started.
   */
  reached?: Name[];
  /**
   * Labels of nodes that must never have started.
   */
  skipped?: Name[];
}
/**
 * What an adapter, a tool or a person replies.
 *
 * This interface was referenced by `ScenarioFile`'s JSON-Schema
 * via the `definition` "ScriptedReply".
 */
export interface ScriptedReply {
  /**
   * A judge's plain answers, an agent's value, a tool's result or a person's answer.
   */
  value?: import("../base/json.js").Json;
  answers?: JsonObject6;
  /**
   * Lets a question or an approval expire, with no answer.
   */
  deadline?: true;
  /**
   * Whether the branch stops at this wait node or question, which leaves the run waiting. By default a wait ends at once.
   */
  waiting?: boolean;
  /**
   * The tools that an agent calls in this turn.
   *
   * Items: One tool call.
   */
  toolCalls?: {
    /**
     * Identifies the call within its turn.
     */
    id?: string;
    /**
     * The tool's name.
     */
    name: string;
    /**
     * The arguments. Default: {}.
     */
    args?: import("../base/json.js").Json;
  }[];
  /**
   * Fails the call: a message, or { code, message, retryable }.
   */
  error?: string | {code?: string; message?: string; retryable?: boolean};
  /**
   * The model that answered.
   */
  model?: string;
  /**
   * What the reply cost.
   */
  usage?: {
    /**
     * Tokens read.
     */
    inputTokens?: number;
    /**
     * Tokens written.
     */
    outputTokens?: number;
    /**
     * US dollars.
     */
    costUsd?: number | null;
    /**
     * The part of inputTokens that was read from the provider's cache.
     */
    cachedInputTokens?: number;
    /**
     * US dollars that the cache saved.
     */
    cacheSavingUsd?: number;
  };
  /**
   * The adapter's own notes.
   */
  memo?: import("../base/json.js").Json;
}
/**
 * How the run must end.
 *
 * This interface was referenced by `ScenarioFile`'s JSON-Schema
 * via the `definition` "Expectation".
 */
export interface Expectation1 {
  /**
   * Default: failed if error is given, escalated if escalation is, waiting if questions are, and otherwise complete.
   */
  status?: "complete" | "escalated" | "waiting" | "failed" | "cancelled";
  /**
   * The output, exactly.
   */
  output?: import("../base/json.js").Json;
  state?: JsonObject1;
  usage?: JsonObject2;
  error?: JsonObject3;
  escalation?: JsonObject4;
  /**
   * Every open question, in order. Only the keys given are compared.
   */
  questions?: JsonObject5[];
  /**
   * Labels of nodes that must have started.
   */
  reached?: Name[];
  /**
   * Labels of nodes that must never have started.
   */
  skipped?: Name[];
}
