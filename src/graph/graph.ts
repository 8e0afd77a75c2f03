// A workflow as boxes and arrows, before anything is drawn.

import { plural } from "../base/wording.js";
import { approvalOf } from "../language/agents.js";
import {
  type AgentNode,
  type Check,
  DEFAULTS,
  type Definition,
  type Node,
} from "../language/definition.js";
import { traitsOf } from "../language/kinds.js";
import { checksOf, innerNodes, isAssertion } from "../language/nodes.js";
import { checkId } from "../protocol/addresses.js";
import { delegateId, END, exhaustedId, fact, START } from "./path.js";

export interface Box {
  /** A node's label with its parents' (`child/find`). */
  id: string;
  kind: Node["node"] | "assert" | "delegate" | "terminal";
  title: string;
  caption: string;
  /** What ends its rounds or its question, or what a check or an agent's tools demand. */
  rule?: string;
  when?: string;
  /** The id of the box whose frame this one lies in. That box is in its own frame too. */
  frame?: string;
}

export interface Edge {
  from: string;
  to: string;
  label?: string;
  /** Whether it leads back, to another round. */
  back?: true;
  /** What must have happened, besides reaching `to`, for a run to have gone this way. */
  facts: string[];
}

interface Frame {
  id: string;
  parent?: string;
}

export interface Graph {
  name: string;
  boxes: Box[];
  frames: Frame[];
  edges: Edge[];
}

/** An edge that does not know yet where it leads. */
type Exit = Omit<Edge, "to">;

interface Scope {
  /** The labels of the enclosing `workflow` nodes, as in `child/`. */
  prefix: string;
  frame?: string;
  /** The exits of this workflow's end nodes, which skip whatever is left of it. */
  earlyExits: Exit[];
}

/** Whether the nodes inside it are drawn in a frame. Branches show without one. */
function isFramed(node: Node): boolean {
  const hasBody = traitsOf(node)
    .blocks(node)
    .some(({ path }) => path[0] === "body");
  return hasBody || node.node === "workflow" || checksOf(node).length > 0;
}

function captionOf(node: Node): string {
  if (node.node === "tool") return `tool ${node.tool}`;
  if (node.node === "agent" && node.agent !== undefined) return `agent ${node.agent}`;
  if (node.node === "workflow") return `workflow ${node.workflow.name}`;
  if (node.node === "loop") return `loop, up to ${plural(node.maxIters, "round")}`;
  if (node.node === "script") return `script ${node.with}`;
  if (node.node === "wait") return node.for ? `wait ${node.for}` : `wait until ${node.at}`;
  if (node.node === "end" && node.error !== undefined) return "end with an error";
  return node.node;
}

/** How many rounds a loop or a review may take, and what happens after them. */
function limitOf(node: Node): { count: number; unit: string; onExhausted?: string } | undefined {
  if (node.node === "loop")
    return { count: node.maxIters, unit: "round", onExhausted: node.onExhausted };
  const review = traitsOf(node).review(node);
  if (!review) return undefined;
  const { maxReviews: count = DEFAULTS.maxReviews, onExhausted } = review;
  return { count, unit: "review", onExhausted };
}

function ruleOf(node: Node): string | undefined {
  if (node.node === "loop") return `until ${node.until}`;
  if (node.node === "judge" && node.threshold !== undefined) return `threshold ${node.threshold}`;
  if (node.node === "ask" && node.deadline !== undefined) return `within ${node.deadline}`;
  const limit = limitOf(node);
  const rules = [limit ? `up to ${plural(limit.count, limit.unit)}` : ""];
  const approved = node.node === "agent" ? approvalOf(node).tools : [];
  if (approved.length > 0) rules.push(`asks before ${approved.join(", ")}`);
  return rules.filter(Boolean).join("; ") || undefined;
}

/** What a box says, line by line. */
export function textOf({ title, caption, rule = "", when }: Box): string[] {
  return [title, caption, rule, when === undefined ? "" : `when ${when}`].filter(Boolean);
}

export function graphOf({ name, steps }: Definition): Graph {
  const graph: Graph = { name, boxes: [], frames: [], edges: [] };

  function connect(exits: Exit[], to: string): void {
    for (const exit of exits) graph.edges.push({ ...exit, to });
  }

  function place(box: Box, exits: Exit[]): void {
    graph.boxes.push(box);
    connect(exits, box.id);
  }

  function addBlock(nodes: Node[], exits: Exit[], scope: Scope): Exit[] {
    return nodes.reduce((before, node) => addNode(node, before, scope), exits);
  }

  function addWorkflow(steps: Node[], before: Exit[], where: Omit<Scope, "earlyExits">): Exit[] {
    const earlyExits: Exit[] = [];
    return [...addBlock(steps, before, { ...where, earlyExits }), ...earlyExits];
  }

  function addChecks(checks: Check[], owner: string, exits: Exit[], scope: Scope): Exit[] {
    return checks.reduce((before, check, index): Exit[] => {
      const id = checkId(owner, index);
      if (!isAssertion(check) && check.node !== "judge") return addNode(check, before, scope);
      let [from, target] = [id, owner];
      if (isAssertion(check)) {
        place(
          { id, kind: "assert", title: "assert", caption: check.assert, frame: scope.frame },
          before,
        );
        if (check.returnTo !== undefined) target = scope.prefix + check.returnTo;
      } else {
        addNode(check, before, scope);
        from = scope.prefix + check.label;
      }
      connect([{ from, label: "rejected", back: true, facts: [fact("rejected", id)] }], target);
      return [{ from, facts: [fact("passed", id)] }];
    }, exits);
  }

  function addDelegates(
    { delegates = [], maxTasks = 0 }: AgentNode,
    owner: string,
    { frame }: Scope,
  ): void {
    const label = `up to ${plural(maxTasks, "task")}${delegates.length > 1 ? " in all" : ""}`;
    for (const title of new Set(delegates)) {
      const id = delegateId(owner, title);
      place({ id, kind: "delegate", title, caption: "delegate", frame }, [
        { from: owner, label, facts: [] },
      ]);
    }
  }

  function addEscalation(node: Node, owner: string, { frame }: Scope): void {
    const limit = limitOf(node);
    if (limit?.onExhausted !== "escalate") return;
    const id = exhaustedId(owner, limit.count);
    const label = `after ${plural(limit.count, limit.unit)}`;
    place({ id, kind: "escalate", title: "escalate", caption: "onExhausted", frame }, [
      { from: owner, label, facts: [] },
    ]);
  }

  function addInside(node: Node, id: string, scope: Scope): Exit[] {
    const started: Exit[] = [{ from: id, facts: [fact("started", id)] }];
    switch (node.node) {
      case "router":
        return Object.entries(node.branches).flatMap(([branch, { body }]) => {
          const isFallback = branch === (node.unsure?.branch ?? node.otherwise);
          const label = isFallback ? `${branch} (or ${node.unsure ? "unsure" : "other"})` : branch;
          return addBlock(body, [{ from: id, label, facts: [fact("took", id, branch)] }], scope);
        });
      case "parallel":
        return node.branches.flatMap((branch) => addBlock(branch, started, scope));
      case "map":
      case "group":
        return addBlock(node.body, started, scope);
      case "workflow":
        return addWorkflow(node.workflow.steps, started, { ...scope, prefix: `${id}/` });
      case "verify":
        return addChecks(node.checks, id, addBlock(node.body, started, scope), scope);
      case "loop": {
        const exits = addBlock(node.body, started, scope);
        for (const { from, facts } of exits) {
          connect(
            [{ from, label: "again", back: true, facts: [...facts, fact("repeated", id)] }],
            id,
          );
        }
        return exits;
      }
      case "end":
        if (node.error === undefined) scope.earlyExits.push(...started);
        return [];
      case "escalate":
        return [];
      case "agent":
      case "ask":
      case "code":
      case "invalid":
      case "judge":
      case "pick":
      case "script":
      case "sift":
      case "tool":
      case "wait":
        return checksOf(node).length > 0
          ? addChecks(checksOf(node), id, [{ from: id, facts: [fact("reviewed", id)] }], scope)
          : [{ from: id, facts: [fact("left", id)] }];
    }
  }

  function addNode(node: Node, before: Exit[], outer: Scope): Exit[] {
    const { label: title, node: kind, when, failedAs } = node;
    const id = outer.prefix + title;
    const hasFrame = isFramed(node);
    const scope = hasFrame ? { ...outer, frame: id } : outer;
    if (hasFrame) graph.frames.push({ id, parent: outer.frame });
    const [caption, rule] = [captionOf(node), ruleOf(node)];
    place({ id, kind, title, caption, rule, when, frame: scope.frame }, before);
    if (node.node === "agent") addDelegates(node, id, scope);
    const exits = addInside(node, id, scope);
    addEscalation(node, id, outer);
    const isFinal = kind === "escalate" || kind === "end";
    // A plain node's one exit serves whether it ran, was skipped or had its failure caught.
    const isPlain = !hasFrame && !isFinal && innerNodes(node).length === 0;
    if (isPlain) return exits;
    if (when !== undefined)
      exits.push({ from: id, label: "skipped", facts: [fact("skipped", id)] });
    if (failedAs !== undefined)
      exits.push({ from: id, label: "failed", facts: [fact("caught", id)] });
    return exits;
  }

  place({ id: START, kind: "terminal", title: "start", caption: "" }, []);
  const exits = addWorkflow(steps, [{ from: START, facts: [] }], { prefix: "" });
  if (exits.length > 0) place({ id: END, kind: "terminal", title: "end", caption: "" }, exits);
  return graph;
}
