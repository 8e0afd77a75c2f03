// Finds the mistakes in rules that only their workflow can show.
import { type Diagnostic, diagnose } from "../../base/diagnostic.js";
import { didYouMean, quote } from "../../base/wording.js";
import { checkOutsideCondition } from "../../check/outside-condition.js";
import type { Definition } from "../../language/definition.js";
import { allNodes } from "../../language/nodes.js";
import type { Rule } from "./read.js";

export function checkRules(rules: Rule[], root: Definition): Diagnostic[] {
  const nodes = new Map(allNodes(root).map(({ name, node }) => [name, node]));
  return rules.flatMap((rule) => {
    if (rule.kind !== "atEnd" && !nodes.has(rule.node)) {
      const { node } = rule;
      const inChild = [...nodes.keys()].find((name) => name.endsWith(`/${node}`));
      const hint = inChild ? ` Did you mean ${quote(inChild)}?` : didYouMean(node, nodes.keys());
      const message = `No node is labelled ${quote(node)}.${hint}`;
      return [diagnose("error", "unknown-label", message, rule.locate([rule.kind]))];
    }
    if (rule.kind === "once") return [];
    const node = rule.kind === "before" ? nodes.get(rule.node) : undefined;
    return checkOutsideCondition(rule.assert, root, node, (_part, _path, within) =>
      rule.locate(["assert"], within),
    );
  });
}
