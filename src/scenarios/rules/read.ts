// The rules of a scenario file: what must hold in every run of its workflow.
import { type Diagnostic, diagnose, type Place, WorkflowError } from "../../base/diagnostic.js";
import type { Path } from "../../base/json.js";
import type { WrittenRule } from "../../generated/scenarios.js";
import type { Source } from "../../load/source.js";
import type { Status } from "../../protocol/outcome.js";

export type Rule = {
  name: string;
  /** Where the rule, or one of its fields, is written. */
  locate(...within: Parameters<Source["locate"]>): Place;
} & (
  | { kind: "before"; node: string; assert: string }
  | { kind: "atEnd"; status: Status; assert: string }
  | { kind: "once"; node: string }
);

const KINDS = ["before", "atEnd", "once"] as const;

function problemWith(rule: WrittenRule): [code: string, message: string, at: Path] | undefined {
  const [kind, other] = KINDS.filter((field) => rule[field] !== undefined);
  if (!kind) return ["missing-key", 'A rule needs one of "before", "atEnd" and "once".', []];
  if (other) {
    return ["misplaced-key", `A rule has "${kind}" or "${other}". Write a rule for each.`, [other]];
  }
  if (kind === "once" && rule.assert !== undefined) {
    return ["misplaced-key", 'A rule with "once" takes no "assert".', ["assert"]];
  }
  if (kind !== "once" && rule.assert === undefined) {
    return ["missing-key", `A rule with "${kind}" needs "assert", the condition to hold.`, []];
  }
  return undefined;
}

export function readRules(source: Source, written: WrittenRule[]): Rule[] {
  const diagnostics: Diagnostic[] = [];
  const rules = written.map((rule, index): Rule => {
    const locate: Rule["locate"] = (path, within) =>
      source.locate(["rules", index, ...path], within);
    const problem = problemWith(rule);
    if (problem) diagnostics.push(diagnose("error", problem[0], problem[1], locate(problem[2])));
    const named = { name: String(rule.name), locate };
    if (rule.once !== undefined) return { ...named, kind: "once", node: String(rule.once) };
    const assert = String(rule.assert);
    return rule.atEnd === undefined
      ? { ...named, kind: "before", node: String(rule.before), assert }
      : { ...named, kind: "atEnd", status: rule.atEnd, assert };
  });
  if (diagnostics.length > 0) throw new WorkflowError(diagnostics);
  return rules;
}
