// What the scenarios of a workflow reach: its nodes, branches, conditions and review outcomes.

import { resolve } from "node:path";
import type { Position } from "../base/diagnostic.js";
import { member } from "../base/json.js";
import { quote } from "../base/wording.js";
import { approvalOf } from "../language/agents.js";
import {
  type Check,
  DEFAULTS,
  type Definition,
  type Node,
  type Review,
} from "../language/definition.js";
import { traitsOf } from "../language/kinds.js";
import { allNodes, checksOf, innerNodes, isAssertion, type Visit } from "../language/nodes.js";
import { readingFields } from "../language/reads.js";
import type { AskCall, Reply } from "../protocol/calls.js";
import type { NodeEvent, RunEvent } from "../protocol/events.js";

/** Something that a scenario can reach. `message` says that none has. */
export interface Target extends Position {
  /** Such as `refund-desk/triage branch refund`. It stays the same when other nodes change. */
  id: string;
  kind: "node" | "branch" | "condition" | "review";
  label: string;
  message: string;
}

export interface CoverageReport {
  covered: number;
  total: number;
  /** Rounded down to one place, so that 100 means everything. */
  percent: number;
  uncovered: Target[];
}

const reviewOf = (node: Node): Review | undefined => traitsOf(node).review(node);

/** Whether a rejection can stay with this node, or come back to it from a verify inside. */
function takesRejections(node: Node, inside: Node = node): boolean {
  const staysHere = (check: Check): boolean =>
    isAssertion(check)
      ? (check.returnTo ?? inside.label) === node.label
      : check.node === "judge" && inside === node;
  return (
    checksOf(inside).some(staysHere) ||
    innerNodes(inside).some((next) => takesRejections(node, next))
  );
}

/** By the names that `reachedBy` gives them. */
function targetsOf({ node, definition }: Visit): Map<string, Target> {
  const { label } = node;
  const targets = new Map<string, Target>();

  function add(id: string, kind: Target["kind"], message: string, at = node.position): void {
    targets.set(id, { id: `${definition.name}/${label} ${id}`, ...at, kind, label, message });
  }

  function addCondition(id: string, field: string, condition: string, at?: Position): void {
    // A constant, such as the `until: false` of a loop that runs every round, has only one way.
    const ways = /^(true|false)$/.test(condition) ? [condition] : ["true", "false"];
    for (const way of ways) {
      const message = `${field} ${quote(condition)} of ${quote(label)} is never ${way}`;
      add(`${id} ${way}`, "condition", message, at);
    }
  }

  add("node", "node", `the ${node.node} node ${quote(label)} never runs`);
  for (const { path, syntax, value } of readingFields(node)) {
    const field = String(path[0]);
    if (syntax === "condition" && path.length === 1) addCondition(field, field, value as string);
  }
  for (const { branch } of traitsOf(node).blocks(node)) {
    if (!branch) continue;
    const message = `the branch ${quote(branch.name)} of ${quote(label)} is never taken`;
    add(`branch ${branch.name}`, "branch", message, branch.position);
  }
  if (node.node === "ask" && node.deadline !== undefined) {
    add("answered", "branch", `the question ${quote(label)} is never answered in time`);
    add("expired", "branch", `the deadline of ${quote(label)} never passes`);
  }
  if (node.node === "agent" && approvalOf(node).tools.length > 0) {
    add("approved", "branch", `no tool call of ${quote(label)} is approved`);
    add("refused", "branch", `no tool call of ${quote(label)} is refused`);
  }
  for (const [index, check] of checksOf(node).entries()) {
    const id = `check ${index}`;
    if (isAssertion(check)) addCondition(id, "assert", check.assert, check.position);
    else if (check.node === "judge") {
      add(`${id} true`, "review", `the check ${quote(check.label)} never passes`, check.position);
      add(`${id} false`, "review", `the check ${quote(check.label)} never rejects`, check.position);
    }
  }
  if (reviewOf(node)) add("accepted", "review", `no review of ${quote(label)} accepts`);
  if (takesRejections(node)) {
    add("rejected", "review", `no review of ${quote(label)} rejects`);
    add("exhausted", "review", `the reviews of ${quote(label)} are never exhausted`);
  }
  return targets;
}

/** Scenarios run one thing at a time, so an event's predecessor tells what it alone does not. */
function reachedBy(event: NodeEvent, node: Node, before?: RunEvent): string[] {
  switch (event.type) {
    case "node.start":
      return event.whenFailed ? [] : ["node", "when true"];
    case "node.skip":
      return ["when false"];
    case "route":
      return [`branch ${event.taken}`];
    case "loop.round":
      return [`until ${event.done}`];
    case "check":
      return before?.type === "node.skip" ? [] : [`check ${event.index} ${event.passed}`];
    case "review": {
      if (event.accepted) return ["accepted"];
      if (event.returnTo !== undefined) return [];
      const isLast = event.round + 1 === (reviewOf(node)?.maxReviews ?? DEFAULTS.maxReviews);
      return isLast ? ["rejected", "exhausted"] : ["rejected"];
    }
    default:
      return [];
  }
}

/** An approval that expires counts as refused. */
function reachedByAnswer({ approves }: AskCall, reply: Reply): string {
  if (!approves) return "value" in reply ? "answered" : "expired";
  return "value" in reply && member(reply.value, "approved") === true ? "approved" : "refused";
}

/** Nodes are told apart by where they are written, so a child counts once whoever runs it. */
export class Coverage {
  readonly #targets = new Map<string, Map<string, Target>>();
  readonly #reached = new Set<Target>();

  /** Takes in a workflow. Gives a function that finds the targets which one of its runs reached. */
  include(definition: Definition): (events: readonly RunEvent[]) => Set<Target> {
    const byName = new Map<string, { node: Node; targets: Map<string, Target> }>();
    for (const visit of allNodes(definition)) {
      const { node, name } = visit;
      const { file, line, column } = node.position;
      const key = `${resolve(file)}:${line}:${column} ${node.label}`;
      const targets = this.#targets.get(key) ?? targetsOf(visit);
      this.#targets.set(key, targets);
      byName.set(name, { node, targets });
    }
    return (events) => {
      const reached = events.flatMap((event, index) => {
        const before = events[index - 1];
        if ("reply" in event && before?.type === "call.start" && before.call.kind === "ask") {
          const { targets } = byName.get(before.call.node) ?? {};
          return targets?.get(reachedByAnswer(before.call, event.reply)) ?? [];
        }
        if (!("node" in event)) return [];
        const { node, targets } = byName.get(event.node) ?? {};
        const ids = node ? reachedBy(event, node, before) : [];
        return ids.flatMap((id) => targets?.get(id) ?? []);
      });
      return new Set(reached);
    };
  }

  /** Takes in a workflow, and counts the events of any number of its scenarios. */
  add(definition: Definition, events: readonly RunEvent[]): void {
    for (const target of this.include(definition)(events)) this.#reached.add(target);
  }

  report(): CoverageReport {
    const targets = [...this.#targets.values()].flatMap((ofNode) => [...ofNode.values()]);
    const uncovered = targets
      .filter((target) => !this.#reached.has(target))
      .sort((a, b) => a.file.localeCompare(b.file, "en") || a.line - b.line);
    const [total, covered] = [targets.length, this.#reached.size];
    const percent = total === 0 ? 0 : Math.floor((covered * 1000) / total) / 10;
    return { covered, total, percent, uncovered };
  }
}
