// The shape of the tree of nodes, for everything that walks a definition without running it.
import type { Assertion, Check, Definition, Node } from "./definition.js";
import { traitsOf } from "./kinds.js";

export function isAssertion(check: Check): check is Assertion {
  return !("node" in check);
}

/** The checks of a verify node or of an agent's clause. */
export function checksOf(node: Node): Check[] {
  return traitsOf(node).review(node)?.checks ?? [];
}

/** The nodes directly inside a node, in document order. A child workflow's are not among them. */
export function innerNodes(node: Node): Node[] {
  const blocks = traitsOf(node).blocks(node);
  const checks = checksOf(node).filter((check): check is Node => !isAssertion(check));
  return [...blocks.flatMap(({ nodes }) => nodes), ...checks];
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

export function asksJudge({ node, definition }: Visit): boolean {
  const calls = traitsOf(node).calls(node, definition);
  return calls.some(({ kind }) => kind === "judge");
}

/** The key that a node's value is written at. Code with no `as` merges an object instead. */
export function valueKey(node: Node): string | undefined {
  return traitsOf(node).value(node);
}

/** The keys that the engine may write beside a value, which say how it came about. */
export const keysBeside = (key: string): string[] => [`${key}$answers`, `${key}$expired`];

/** The node and all those inside it, in document order. A child's nodes are left out. */
export const withInner = (node: Node): Node[] => [node, ...innerNodes(node).flatMap(withInner)];

/** The nodes of one workflow, without its children's. */
export const ownNodes = ({ steps }: Definition): Node[] => steps.flatMap(withInner);

/** The nodes that this one runs itself: its inner nodes, or its child's steps. */
export const nodesRunBy = (node: Node): Node[] =>
  node.node === "workflow" ? node.workflow.steps : innerNodes(node);

/** As `withInner`, with children's nodes too. */
export const subtree = (node: Node): Node[] => [node, ...nodesRunBy(node).flatMap(subtree)];

/** Every key that the node names and writes itself. */
export function keysWritten(node: Node): string[] {
  const keys = [valueKey(node), ...traitsOf(node).writes(node), node.failedAs];
  return keys.filter((key) => key !== undefined);
}
