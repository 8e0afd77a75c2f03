// Finds the mistakes in rules that only their workflow can show.
import { type Diagnostic, diagnose, sortDiagnostics } from "../../base/diagnostic.js";
import { didYouMean, quote } from "../../base/wording.js";
import { checkOutsideConditions, type OutsideCondition } from "../../check/outside-condition.js";
import type { Definition } from "../../language/definition.js";
import { allNodes } from "../../language/nodes.js";
import type { Rule } from "./read.js";

export function checkRules(rules: Rule[], root: Definition): Diagnostic[] {
  const nodes = new Map(allNodes(root).map(({ name, node }) => [name, node]));
  const unknownLabels: Diagnostic[] = [];
  const conditions: OutsideCondition[] = [];
  for (const rule of rules) {
    if (rule.kind !== "atEnd" && !nodes.has(rule.node)) {
      const { node } = rule;
      const inChild = [...nodes.keys()].find((name) => name.endsWith(`/${node}`));
      const hint = inChild ? ` Did you mean ${quote(inChild)}?` : didYouMean(node, nodes.keys());
      const message = `No node is labelled ${quote(node)}.${hint}`;
      unknownLabels.push(diagnose("error", "unknown-label", message, rule.locate([rule.kind])));
    } else if (rule.kind !== "once") {
      conditions.push({
        text: rule.assert,
        node: rule.kind === "before" ? nodes.get(rule.node) : undefined,
        locate: (_part, _path, within) => rule.locate(["assert"], within),
      });
    }
  }
  return sortDiagnostics([...unknownLabels, ...checkOutsideConditions(conditions, root)]);
}
