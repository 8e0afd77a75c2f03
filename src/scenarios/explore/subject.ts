// All that is known of the workflow before the first run.
import type { JsonSchema } from "../../base/json.js";
import type { KnownTool } from "../../check/known-host.js";
import type { Budget } from "../../generated/workflow.js";
import { allNodes, type Visit, valueKey } from "../../language/nodes.js";
import type { Workflow } from "../../language/workflow.js";
import type { Call } from "../../protocol/calls.js";
import type { RunEvent } from "../../protocol/events.js";
import { selfContained } from "../../schema/references.js";
import { Coverage, type Target } from "../coverage.js";
import type { Rule } from "../rules/read.js";
import { compileRules, type RuleWatch } from "../rules/watch.js";
import type { Scenario } from "../scenario-file.js";
import { guessInputSchema, guessSchema } from "./guesses.js";
import { Vocabulary } from "./vocabulary.js";

/** Tools as a scenario file describes them, and with the schema of their result where it is known. */
export type KnownTools = Record<string, Scenario["tools"][string] & KnownTool>;

export interface Subject {
  workflow: Workflow;
  tools: KnownTools;
  /** A guess, if the workflow has none. */
  inputSchema: JsonSchema;
  /** Made-up replies have no price, so a limit on cost is lifted. */
  budget: Budget;
  vocabulary: Vocabulary;
  /** By label, with the parents'. */
  nodes: Map<string, Visit>;
  /** The key that the value of the call's node is written at. */
  keyOf(call: Call): string;
  /** What a tool that nothing describes may give, from how the workflow uses this key. */
  guessFor(key: string): JsonSchema;
  /** Only then is a question worth leaving open. */
  hasRuleOnWaiting: boolean;
  watchRules(): RuleWatch;
  targetsReached(events: readonly RunEvent[]): Set<Target>;
}

export function subjectOf(workflow: Workflow, rules: Rule[], tools: KnownTools): Subject {
  const { definition } = workflow;
  const { input, schemas, budget } = definition;
  const nodes = new Map(allNodes(definition).map((visit) => [visit.name, visit]));
  const vocabulary = new Vocabulary(definition, rules);
  return {
    workflow,
    tools,
    inputSchema: input === undefined ? guessInputSchema(definition) : selfContained(input, schemas),
    budget: budget?.costUsd === undefined ? {} : { costUsd: Number.POSITIVE_INFINITY },
    vocabulary,
    nodes,
    keyOf: (call) => valueKey((nodes.get(call.node) as Visit).node) ?? call.label,
    guessFor: (key) => guessSchema(key, vocabulary),
    hasRuleOnWaiting: rules.some((rule) => rule.kind === "atEnd" && rule.status === "waiting"),
    watchRules: compileRules(rules),
    targetsReached: new Coverage().include(definition),
  };
}
