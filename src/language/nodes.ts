// The shape of the tree of nodes, for everything that walks a definition without running it.

import { getOwn } from "../base/json.js";
import type { AgentNode, Assertion, Check, Definition, Node } from "./definition.js";

export const NODE_KINDS = [
  "code",
  "judge",
  "agent",
  "router",
  "parallel",
  "verify",
  "map",
  "loop",
  "group",
  "escalate",
  "ask",
  "tool",
  "workflow",
  "pick",
  "sift",
] as const satisfies readonly Node["node"][];

export function isAssertion(check: Check): check is Assertion {
  return !("node" in check);
}

export function asksJudge(node: Node): boolean {
  if (node.node === "router") return node.value === undefined;
  return node.node === "judge" || node.node === "pick" || node.node === "sift";
}

/** The checks of a verify node or of an agent's clause. */
export function checksOf(node: Node): Check[] {
  if (node.node === "verify") return node.checks;
  return (node.node === "agent" && node.verify?.checks) || [];
}

/** The nodes directly inside a node, in document order. A child workflow's are not among them. */
export function innerNodes(node: Node): Node[] {
  if (node.node === "router") return Object.values(node.branches).flatMap((branch) => branch.body);
  if (node.node === "parallel") return node.branches.flat();
  const checks = checksOf(node).filter((check): check is Node => !isAssertion(check));
  return "body" in node ? [...node.body, ...checks] : checks;
}

export interface Visit {
  node: Node;
  /** The node's label with its parents' (`child/find`), as in events and calls. */
  name: string;
  /** The definition whose schemas and agents the node uses. */
  definition: Definition;
}

/** Every node in document order, children's too. */
export function allNodes(root: Definition): Visit[] {
  const visits: Visit[] = [];
  function visit(nodes: Node[], definition: Definition, prefix: string): void {
    for (const node of nodes) {
      const name = prefix + node.label;
      visits.push({ node, name, definition });
      if (node.node === "workflow") visit(node.workflow.steps, node.workflow, `${name}/`);
      else visit(innerNodes(node), definition, prefix);
    }
  }
  visit(root.steps, root, "");
  return visits;
}

/** The key that a node's value is written at. Code with no `as` merges an object instead. */
export function valueKey(node: Node): string | undefined {
  switch (node.node) {
    case "parallel":
    case "verify":
    case "group":
    case "escalate":
      return undefined;
    case "router":
    case "loop":
      return node.as;
    default:
      return node.as ?? node.label;
  }
}

/** The tools that the engine itself serves. */
export const TASK_TOOL = "task";
export const EVAL_TOOL = "eval";

export const isHostTool = (name: string): boolean => name !== TASK_TOOL && name !== EVAL_TOOL;

/** The tools that an agent node names: its own list, or else its Markdown agent's. */
export function toolsOf(node: AgentNode, definition: Definition): string[] {
  return node.tools ?? getOwn(definition.agents, node.agent ?? "")?.tools ?? [];
}
