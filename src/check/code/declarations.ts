// Which declaration each name in a code node refers to.
import type { AnyNode, Identifier } from "acorn";
import { fullAncestor } from "acorn-walk";
import { isFunction, namesIn } from "../../language/code.js";

/** A node of the syntax tree, with those around it, innermost first. */
export interface Occurrence {
  node: AnyNode;
  outer: AnyNode[];
}

export interface Code {
  root: AnyNode;
  /** In the order of the text. */
  all: Occurrence[];
  /** The names that are read, as opposed to declared or assigned. */
  references: (Occurrence & { node: Identifier })[];
  declarationOf(occurrence: Occurrence & { node: Identifier }): Identifier | undefined;
  /** The names that are assigned to somewhere, whose declaration says little. */
  assigned: Set<string>;
}

const holdsLets = ({ type }: AnyNode) =>
  /^(Block|For\w*|Switch)Statement$|^StaticBlock$/.test(type);

export function readCode(root: AnyNode): Code {
  const all: Occurrence[] = [];
  fullAncestor(root, (node, _, ancestors) => {
    all.push({ node, outer: (ancestors as AnyNode[]).slice(0, -1).reverse() });
  });
  all.sort((a, b) => a.node.start - b.node.start);

  const scopes = new Map<AnyNode | undefined, Map<string, Identifier>>();
  const targets = new Set<AnyNode>();
  const assigned = new Set<string>();
  function declare(scope: AnyNode | undefined, patterns: (AnyNode | null | undefined)[]): void {
    for (const name of patterns.flatMap(namesIn)) {
      const names = scopes.get(scope) ?? new Map();
      if (names.has(name.name)) assigned.add(name.name);
      scopes.set(scope, names.set(name.name, name));
      targets.add(name);
    }
  }
  for (const { node, outer } of all) {
    if (node.type === "VariableDeclaration") {
      const patterns = node.declarations.map(({ id }) => id);
      declare(outer.find(node.kind === "var" ? isFunction : holdsLets), patterns);
    } else if (node.type === "CatchClause") {
      declare(node, [node.param]);
    } else if (
      isFunction(node) ||
      node.type === "ClassDeclaration" ||
      node.type === "ClassExpression"
    ) {
      declare(node.type.endsWith("Declaration") ? outer.find(isFunction) : node, [node.id]);
      if (isFunction(node)) declare(node, node.params);
    } else if (
      node.type === "AssignmentExpression" ||
      node.type === "ForOfStatement" ||
      node.type === "ForInStatement"
    ) {
      for (const name of namesIn(node.left)) assigned.add(name.name);
    }
  }

  return {
    root,
    all,
    assigned,
    references: all.filter(
      (found): found is Code["references"][number] =>
        found.node.type === "Identifier" && !targets.has(found.node),
    ),
    declarationOf: ({ node, outer }) =>
      outer.map((scope) => scopes.get(scope)?.get(node.name)).find(Boolean),
  };
}
