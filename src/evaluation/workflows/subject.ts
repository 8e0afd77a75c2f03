// What an evaluation runs for each case: a whole workflow, or one of its agents alone.
import { DocketError } from "../../base/errors.js";
import { copy, isObject, type Json } from "../../base/json.js";
import { didYouMean, listOf, quote } from "../../base/wording.js";
import type { AgentNode, Definition } from "../../language/definition.js";
import { withoutOwnExamples } from "../../language/examples.js";
import { allNodes, asksJudge, isAssertion, type Visit } from "../../language/nodes.js";
import type { AnyWorkflow } from "../../language/workflow.js";
import { digestOf } from "../baseline.js";
import { named } from "../lift.js";

export type AgentVisit = Visit & { node: AgentNode };

export interface Subject {
  /** As it was loaded. */
  original: AnyWorkflow;
  agent?: AgentVisit;
  /** What is run. */
  workflow: AnyWorkflow;
}

/** Undefined if the label is a judge's, and an error if it is neither. */
export function findAgent(root: Definition, label: string): AgentVisit | undefined {
  const visits = allNodes(root);
  if (named(visits.filter(asksJudge), label).length > 0) {
    const isExactAgent = visits.some(({ name, node }) => name === label && node.node === "agent");
    if (!isExactAgent) return undefined;
  }
  const agents = visits.filter((visit): visit is AgentVisit => visit.node.node === "agent");
  const [agent, ...others] = named(agents, label);
  if (agent && others.length === 0) return agent;
  if (agent) {
    const names = listOf([agent, ...others].map(({ name }) => quote(name)));
    throw new DocketError("ambiguous_node", `${quote(label)} is ambiguous: it could be ${names}.`);
  }
  const names = [...visits.filter(asksJudge), ...agents].map(({ name }) => name);
  const problem =
    named(visits, label).length > 0
      ? `The node ${quote(label)} asks no judge, and is no agent.`
      : `${quote(root.name)} has no node ${quote(label)}.${didYouMean(label, names)}`;
  const choices = names.length > 0 ? listOf(names.map(quote), "and") : "none";
  throw new DocketError("unknown_node", `${problem} The workflow's judges and agents: ${choices}.`);
}

/** The agent always runs. It keeps its own review, whose rejections can only go back to it. */
function liftAgent({ name: parent, file }: AnyWorkflow, agent: AgentVisit): AnyWorkflow {
  const { when, requires, failedAs, ...node } = copy(agent.node);
  for (const check of node.verify?.checks ?? []) if (isAssertion(check)) delete check.returnTo;
  const { schemas, agents } = agent.definition;
  const name = `${parent}/${agent.name}`;
  const definition = { name, schemas, agents, steps: [node], result: `{${node.as ?? node.label}}` };
  return { name, file, diagnostics: [], definition };
}

export function subjectOf(original: AnyWorkflow, agent?: AgentVisit): Subject {
  const workflow = agent ? liftAgent(original, agent) : original;
  const definition = withoutOwnExamples(workflow.definition);
  return { original, agent, workflow: { ...workflow, definition } };
}

const isPosition = (value: Json): boolean =>
  isObject(value) && typeof value.file === "string" && typeof value.line === "number";

/**
 * The same for a workflow that does the same, wherever its files lie and whatever their comments and
 * line endings. Baselines hold it.
 */
export function versionOf({ description, ...definition }: Definition, more?: unknown): string {
  const text = JSON.stringify([definition, more], (key, value) => {
    if (typeof value === "string") return value.replaceAll("\r\n", "\n");
    if (key === "examples" && typeof value?.cases === "string")
      return { ...value, file: undefined };
    return key === "codeLines" || (key === "position" && isPosition(value)) ? undefined : value;
  });
  return digestOf(JSON.parse(text));
}
