// Finding one judge in a workflow, and cutting it loose from everything around it.

import { DocketError } from "../base/errors.js";
import { mapValues } from "../base/json.js";
import { didYouMean, listOf, quote } from "../base/wording.js";
import type { Judge, Judging } from "../check/cases/judge.js";
import type { Definition } from "../language/definition.js";
import { allNodes, asksJudge, type Visit } from "../language/nodes.js";
import type { Workflow } from "../language/workflow.js";

/** `label` may leave out the labels of parents: `find` for `child/find`. */
export function named<Found extends Visit>(visits: Found[], label: string): Found[] {
  const exact = visits.filter(({ name }) => name === label);
  return exact.length > 0 ? exact : visits.filter(({ name }) => name.endsWith(`/${label}`));
}

export function findJudge(root: Definition, label: string): Judge {
  const visits = allNodes(root);
  const judges = visits.filter((visit): visit is Judge => asksJudge(visit));
  const matches = named(judges, label);
  if (matches.length === 1) return matches[0] as Judge;
  if (matches.length > 1) {
    const names = listOf(matches.map(({ name }) => quote(name)));
    throw new DocketError("ambiguous_node", `${quote(label)} is ambiguous: it could be ${names}.`);
  }
  const names = judges.map(({ name }) => name);
  const problem = visits.some(({ name, node }) => name === label || node.label === label)
    ? `The node ${quote(label)} asks no judge.`
    : `${quote(root.name)} has no node ${quote(label)}.${didYouMean(label, names)}`;
  const choices = names.length > 0 ? listOf(names.map(quote), "and") : "none";
  throw new DocketError("unknown_node", `${problem} The workflow's judges: ${choices}.`);
}

/** The node so that it always asks, and runs nothing afterwards. */
export function alone({ when, requires, failedAs, ...node }: Judging): Judging {
  if (node.node !== "router") return node;
  return { ...node, branches: mapValues(node.branches, (branch) => ({ ...branch, body: [] })) };
}

/**
 * A workflow of just one `judge`, judged `router`, `pick`, `sift` or judge check. Its input is the
 * state that the node reads, and its output is the node's value.
 */
export function liftJudge(workflow: Workflow<unknown, unknown>, label: string): Workflow {
  const judge = findJudge(workflow.definition, label);
  const name = `${workflow.name}/${judge.name}`;
  const as = judge.node.as ?? judge.node.label;
  const definition = {
    name,
    schemas: judge.definition.schemas,
    agents: {},
    steps: [{ ...alone(judge.node), as }],
    result: `{${as}}`,
  };
  return { name, file: workflow.file, diagnostics: [], definition };
}
