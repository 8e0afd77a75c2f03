// Holds one run to the rules.
import { formatPosition } from "../../base/diagnostic.js";
import { Failure } from "../../base/errors.js";
import { listOf, quote } from "../../base/wording.js";
import { compileCondition } from "../../language/condition.js";
import { keysReadBy } from "../../language/reads.js";
import { type StateView, viewOf } from "../../language/state-paths.js";
import type { RunResult } from "../../protocol/outcome.js";
import type { Responder } from "../../runtime/responder.js";
import type { Rule } from "./read.js";

export interface Breach {
  rule: Rule;
  /** Of the node that started, or empty at the end of the run. */
  address: string;
  message: string;
}

export interface RuleWatch {
  /** The first breach of each rule, in the order in which they happened. */
  readonly breaches: Breach[];
  beforeNode(node: string, address: string, state: StateView): void;
  atEnd(result: RunResult): void;
}

/** The script, with `beforeNode` shown the state that each node starts with. */
export function withBeforeNode(script: Responder, beforeNode: RuleWatch["beforeNode"]): Responder {
  return { ...script, scripted: script.scripted && { ...script.scripted, beforeNode } };
}

export function keysAsserted(rule: Rule): string[] | undefined {
  if (rule.kind === "once") return [];
  return keysReadBy([{ path: ["assert"], syntax: "condition", value: rule.assert }]);
}

/** Gives why the condition does not hold. One that cannot be evaluated does not. */
function compileAssertion(rule: Rule & { assert: string }): (state: StateView) => string | false {
  const holds = compileCondition(rule.assert);
  const keys = keysAsserted(rule) ?? [];
  return (state) => {
    try {
      if (holds(state)) return false;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return error.message;
    }
    const values = keys.map((key) => {
      const value = state.get(key);
      return `${key} is ${value === undefined ? "not set" : quote(value)}`;
    });
    return `\`${rule.assert}\` is false${values.length > 0 ? `: ${listOf(values, "and")}` : ""}.`;
  };
}

/** Gives a function that starts the watch over a new run. */
export function compileRules(rules: Rule[]): () => RuleWatch {
  const compiled = rules.map((rule) => ({
    rule,
    whyNot: rule.kind === "once" ? undefined : compileAssertion(rule),
  }));

  return () => {
    const breaches: Breach[] = [];
    const firstStarts = new Map<Rule, string>();

    function note(rule: Rule, address: string, cause: string | false | undefined): void {
      if (!cause || breaches.some((breach) => breach.rule === rule)) return;
      const when = address ? `at ${address}` : "at the end";
      const message = `The rule ${quote(rule.name)} (${formatPosition(rule.locate([]))}) is broken ${when}. ${cause}`;
      breaches.push({ rule, address, message });
    }

    return {
      breaches,
      beforeNode(node, address, state) {
        for (const { rule, whyNot } of compiled) {
          if (rule.kind === "atEnd" || rule.node !== node) continue;
          const first = firstStarts.get(rule);
          if (whyNot) note(rule, address, whyNot(state));
          else if (first === undefined) firstStarts.set(rule, address);
          else note(rule, address, `The node had already started at ${first}.`);
        }
      },
      atEnd({ status, state }) {
        const view = viewOf(state);
        for (const { rule, whyNot } of compiled) {
          if (rule.kind === "atEnd" && rule.status === status) note(rule, "", whyNot?.(view));
        }
      },
    };
  };
}
