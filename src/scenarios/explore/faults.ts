// What a run shows to be wrong with the workflow itself.
import type { Node } from "../../language/definition.js";
import { keysWritten, type Visit } from "../../language/nodes.js";
import { keysReadBy } from "../../language/reads.js";
import type { HostToolCall } from "../../protocol/calls.js";
import type { RunEvent } from "../../protocol/events.js";
import type { Rule } from "../rules/read.js";
import { keysAsserted } from "../rules/watch.js";
import { dependsOn, keysHolding, readsAny, resultField } from "./guesses.js";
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

type NodeStart = RunEvent & { type: "node.start" | "node.skip" };

const startsIn = (events: RunEvent[]): NodeStart[] =>
  events.filter((event) => event.type === "node.start" || event.type === "node.skip");

/** The calls of tool nodes that got a value which nothing describes. */
export function guessedIn({ calls, replies }: Trial, subject: Subject): HostToolCall[] {
  return calls.filter((call): call is HostToolCall => {
    if (call.kind !== "tool" || call.address !== call.nodeAddress) return false;
    const hasValue = replies.get(call.address)?.value !== undefined;
    return hasValue && valueSchema(call, subject) === undefined;
  });
}

/** Whether the way to the fault, or the fault itself, depended on what a tool was guessed to give. */
function restsOnGuess({ address, rule }: Fault, trial: Trial, subject: Subject): boolean {
  const root = subject.workflow.definition;
  const guessed = new Set(
    guessedIn(trial, subject).map(({ node }) => subject.nodes.get(node) as Visit),
  );
  const keys = new Set([...guessed].flatMap(({ node }) => keysHolding(node, root)));
  if (keys.size === 0) return false;
  const starts = startsIn(trial.events);
  // A rule is judged as its node starts, before the node has done anything.
  const end = rule && address ? starts.findIndex((start) => start.address === address) : undefined;
  const depends = starts.slice(0, end === undefined ? undefined : end + 1).some((start) => {
    const { node, definition } = subject.nodes.get(start.node) as Visit;
    return dependsOn(keys, node, definition);
  });
  if (rule) return depends || readsAny(keys, keysAsserted(rule));
  const failed = starts.findLast((start) => start.address === address);
  const { node } = subject.nodes.get(failed?.node ?? "") ?? {};
  if (!node) return depends || readsAny(keys, keysReadBy([resultField(root)]));
  // Only a tool's arguments and a child's output are held to a schema as they are passed on.
  const isPassedOn = trial.result.error?.code === "invalid_arguments" || node.node === "workflow";
  return depends || isPassedOn;
}

/** With no schema for the input, a failure that its keys may have caused is the guess's fault. */
function restsOnInput({ node }: Fault, trial: Trial, subject: Subject): boolean {
  const root = subject.workflow.definition;
  if (root.input !== undefined) return false;
  const written = new Set([...subject.nodes.values()].flatMap((visit) => keysWritten(visit.node)));
  const keys = new Set(Object.keys(trial.input).filter((key) => !written.has(key)));
  const depends = startsIn(trial.events).some((start) => {
    const visit = subject.nodes.get(start.node) as Visit;
    return visit.definition === root && dependsOn(keys, visit.node, root);
  });
  return depends || (!node && readsAny(keys, keysReadBy([resultField(root)])));
}

function failureOf(trial: Trial, subject: Subject): Fault[] {
  const { error } = trial.result;
  if (!error || !OWN_FAULTS.has(error.code)) return [];
  // A map's `result` fails at the address of an item, which is no node's.
  const end = trial.events.find(
    (event) => event.type === "node.end" && !event.caught && event.error?.address === error.address,
  );
  const name = end && "node" in end ? end.node : "";
  const fault = {
    ...error,
    id: `${error.code} ${name}`,
    name,
    node: subject.nodes.get(name)?.node,
  };
  return restsOnInput(fault, trial, subject) ? [] : [fault];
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
