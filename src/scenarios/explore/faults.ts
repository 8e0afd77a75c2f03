// What a run shows to be wrong with the workflow itself.
import type { Node } from "../../language/definition.js";
import { keysWritten, type Visit } from "../../language/nodes.js";
import { keysReadBy, readingFields } from "../../language/reads.js";
import type { HostToolCall } from "../../protocol/calls.js";
import type { Rule } from "../rules/read.js";
import { keysAsserted } from "../rules/watch.js";
import { resultField } from "./guesses.js";
import { Influence } from "./influence.js";
import { valueSchema } from "./replies.js";
import type { Subject } from "./subject.js";
import type { Trial } from "./trial.js";

export interface Fault {
  /** The same in every run that shows this fault. */
  id: string;
  code: string;
  address: string;
  message: string;
  /** The node's label with its parents'. Both are absent at the end of the run. */
  name?: string;
  node?: Node;
  rule?: Rule;
}

/** The other codes are a stated bound, a guard that the author wrote, or a failure that we made up. */
const OWN_FAULTS: ReadonlySet<string> = new Set([
  "missing_path",
  "condition_error",
  "too_large",
  "code_error",
  "code_timeout",
  "code_memory",
  "reserved_key",
  "invalid_input",
  "invalid_output",
  "invalid_arguments",
  "unknown_branch",
  "write_conflict",
  "not_a_list",
  "no_items",
  "invalid_time",
  "internal_error",
]);

/** The calls of tool nodes that got a value which nothing describes. */
export function guessedIn({ calls, replies }: Trial, subject: Subject): HostToolCall[] {
  return calls.filter((call): call is HostToolCall => {
    if (call.kind !== "tool" || call.address !== call.nodeAddress) return false;
    const hasValue = replies.get(call.address)?.value !== undefined;
    return hasValue && valueSchema(call, subject) === undefined;
  });
}

/** The nodes that failed, escalated or waited, and an `end` that ran. */
function nodesThatEnded({ events }: Trial, { nodes }: Subject): Node[] {
  return events.flatMap((event) => {
    const isLast =
      event.type === "node.end" && (event.kind === "end" || event.status !== "complete");
    return isLast && !event.caught ? [(nodes.get(event.node) as Visit).node] : [];
  });
}

/** Whether a guessed result may have caused the fault or, if it is a failure, a guessed input. */
function restsOnGuess({ code, node, rule }: Fault, trial: Trial, subject: Subject): boolean {
  const root = subject.workflow.definition;
  const tools = guessedIn(trial, subject).map(
    (call) => (subject.nodes.get(call.node) as Visit).node,
  );
  // With no schema any input is allowed, so a rule must hold for all of them.
  const blamesInput = root.input === undefined && !rule;
  if (tools.length === 0 && !blamesInput) return false;
  const inputKeys = blamesInput ? Object.keys(trial.input) : [];
  const guess = new Influence(root, trial, inputKeys, [...new Set(tools)]);
  if (!node) {
    const read = rule ? keysAsserted(rule) : keysReadBy([resultField(root)]);
    return (
      guess.reaches(read) || nodesThatEnded(trial, subject).some((last) => guess.mayFail(last))
    );
  }
  if (rule) return guess.steers(node) || guess.reaches(keysAsserted(rule));
  if (guess.mayFail(node)) return true;
  // These hold a value to a schema as they pass it on.
  if (code === "invalid_arguments") return guess.reaches(keysReadBy(readingFields(node)));
  if (node.node === "end") return guess.reaches(keysReadBy([resultField(root)]));
  return node.node === "workflow" && guess.reaches(keysWritten(node));
}

function failureOf(trial: Trial, subject: Subject): Fault[] {
  const { error } = trial.result;
  if (!error || !OWN_FAULTS.has(error.code)) return [];
  // A map's `result` fails at the address of an item, which is no node's.
  const end = trial.events.find(
    (event) => event.type === "node.end" && !event.caught && event.error?.address === error.address,
  );
  const name = end && "node" in end ? end.node : "";
  return [{ ...error, id: `${error.code} ${name}`, name, node: subject.nodes.get(name)?.node }];
}

export function faultsIn(trial: Trial, subject: Subject): Fault[] {
  if (trial.brokenOff) return [];
  const breaches = trial.breaches.map(({ rule, address, message }): Fault => {
    const { file, line, column } = rule.locate([]);
    const node = rule.kind === "atEnd" ? undefined : subject.nodes.get(rule.node)?.node;
    return { id: `${file}:${line}:${column}`, code: "rule_broken", address, message, node, rule };
  });
  const faults = [...breaches, ...failureOf(trial, subject)];
  return faults.filter((fault) => !restsOnGuess(fault, trial, subject));
}
