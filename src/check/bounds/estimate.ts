// What each kind of node costs in calls.

import type { Position } from "../../base/diagnostic.js";
import { quote } from "../../base/wording.js";
import { type Agent, agentOf, delegateOf, isHostTool } from "../../language/agents.js";
import {
  type AgentNode,
  type Check,
  DEFAULTS,
  type Definition,
  type MapNode,
  type Node,
  type ParallelNode,
  type Review,
  type SiftNode,
} from "../../language/definition.js";
import { isAssertion } from "../../language/nodes.js";
import { COUNTS } from "../../protocol/usage.js";
import { ANY_LENGTH, type Range } from "../shape.js";
import {
  add,
  type Calls,
  type Cost,
  calls,
  caught,
  type Exit,
  either,
  ends,
  exactly,
  forEach,
  NO_CALLS,
  plus,
  returned,
  rounds,
  sequence,
  span,
  times,
  together,
  upTo,
} from "./cost.js";

export interface OpenBound extends Position {
  label: string;
  message: string;
}

export interface Row {
  label: string;
  kind: Node["node"];
  calls: Calls;
  /** Its session lasts for all rounds of the nearest loop or verify, which counts it. */
  keepsSession?: boolean;
}

/** Part of a workflow: what it costs as a whole, and each node's share. */
interface Estimate {
  cost: Cost;
  rows: Row[];
}

interface Where {
  definition: Definition;
  /** Such as `child/`. */
  prefix: string;
  inRounds: boolean;
  lengths: Map<Node, Range>;
  unbounded: OpenBound[];
}

const MAYBE = upTo(1);

const scaled = (rows: Row[], repeats: Range): Row[] =>
  rows.map((row) => ({ ...row, calls: times(row.calls, repeats) }));

const mayStop = (cost: Cost) =>
  [...cost.keys()].some((exit) => exit !== "done" && exit !== "failed");

function inOrder(parts: Estimate[], combine = sequence): Estimate {
  let reached = exactly(1);
  const rows = parts.flatMap(({ cost, rows }) => {
    const shares = scaled(rows, reached);
    if (mayStop(cost))
      reached = cost.has("done") || combine === together ? upTo(reached.max) : exactly(0);
    return shares;
  });
  return { cost: combine(parts.map(({ cost }) => cost)), rows };
}

function own(node: Node, { prefix }: Where, given: Partial<Calls>): Estimate {
  const made = calls(given);
  return {
    cost: ends("done", made),
    rows: [{ label: prefix + node.label, kind: node.node, calls: made }],
  };
}

function repeat({ cost, rows }: Estimate, again: Exit, most: number, exhausted: Exit): Estimate {
  const repeats = { min: 1, max: cost.has(again) ? most : 1 };
  const kept = rows
    .filter((row) => row.keepsSession)
    .map(({ calls: made }) => calls({ agentSessions: made.agentSessions }));
  return {
    cost: plus(rounds(cost, again, most, exhausted), kept.reduce(add, NO_CALLS)),
    rows: rows.map(({ keepsSession, ...row }) => {
      const made = times(row.calls, repeats);
      return {
        ...row,
        calls: keepsSession ? { ...made, agentSessions: row.calls.agentSessions } : made,
      };
    }),
  };
}

function checkEstimate(check: Check, owner: Node, where: Where): Estimate {
  const verdict = (target = owner.label) => either([ends("done"), ends(`rejected:${target}`)]);
  if (isAssertion(check)) return { cost: verdict(check.returnTo), rows: [] };
  const { cost, rows } = estimate(check, where);
  return { cost: check.node === "judge" ? sequence([cost, verdict()]) : cost, rows };
}

function review(
  node: Node,
  body: Node[],
  { checks, maxReviews, onExhausted }: Review,
  outer: Where,
): Estimate {
  const where = { ...outer, inRounds: true };
  const round = inOrder([
    estimateBlock(body, where),
    own(node, where, { reviews: exactly(1) }),
    ...checks.map((check) => checkEstimate(check, node, where)),
  ]);
  const exhausted = onExhausted === "escalate" ? "escalated" : "failed";
  return repeat(round, `rejected:${node.label}`, maxReviews ?? DEFAULTS.maxReviews, exhausted);
}

/** Any reply may be sent back, so a session can use all its turns whether or not it has tools. */
function sessionCalls({ maxTurns, tools, maxToolCalls }: Agent): Calls {
  // The tools of the last turn never run.
  const usesTools = tools.some(isHostTool) && maxTurns > 1;
  return calls({
    agentSessions: exactly(1),
    agentTurns: { min: 1, max: maxTurns },
    toolCalls: upTo(usesTools ? maxToolCalls : 0),
  });
}

function agent(node: AgentNode, where: Where): Estimate {
  const settings = agentOf(node, where.definition);
  const turns = settings.maxTurns;
  const session = sessionCalls(settings);
  const delegates = settings.delegates.map((file) => sessionCalls(delegateOf(file)));
  const tasks = times(span(delegates), upTo(settings.maxTasks));
  const made = own(node, where, add(session, tasks));
  const isKept = where.inRounds && settings.lifetime === "workflow";
  const first: Estimate = !isKept
    ? made
    : {
        cost: ends("done", add({ ...session, agentSessions: exactly(0) }, tasks)),
        rows: [
          ...own(node, where, session).rows.map((row) => ({ ...row, keepsSession: true })),
          ...own(node, where, tasks).rows,
        ],
      };
  if (!node.verify) return first;
  // Each candidate takes a turn, and running out of turns fails the node.
  const { maxReviews = DEFAULTS.maxReviews } = node.verify;
  const limits = maxReviews > turns ? ({ maxReviews: turns, onExhausted: "fail" } as const) : {};
  return inOrder([first, review(node, [], { ...node.verify, ...limits }, where)]);
}

function lengthOf(node: MapNode | SiftNode, perItem: Cost, where: Where): Range {
  const length = where.lengths.get(node) ?? ANY_LENGTH;
  const most = span(perItem.values());
  if (length.max === ANY_LENGTH.max && COUNTS.some((count) => most[count].max > 0)) {
    const label = where.prefix + node.label;
    const message = `The ${node.node} ${quote(label)} has no "maxItems", on the node or in the schema of its list.`;
    where.unbounded.push({ label, message, ...node.position });
  }
  return length;
}

function map(node: MapNode, where: Where): Estimate {
  const body = estimateBlock(node.body, { ...where, inRounds: false });
  const item = node.itemErrorsAs === undefined ? body : catching(body);
  const length = lengthOf(node, item.cost, where);
  const repeats = mayStop(item.cost) ? { ...length, min: Math.min(length.min, 1) } : length;
  return { cost: forEach(item.cost, length), rows: scaled(item.rows, repeats) };
}

function parallel(node: ParallelNode, where: Where): Estimate {
  let { inRounds } = where;
  const branches = node.branches.map((body) => {
    const branch = estimateBlock(body, { ...where, inRounds });
    // A rejection that leaves this branch ends the kept sessions of those after it.
    if ([...branch.cost.keys()].some((exit) => exit.startsWith("rejected:"))) inRounds = false;
    return branch;
  });
  return inOrder(branches, together);
}

function running(node: Node, where: Where): Estimate {
  const request = { judgeRequests: exactly(1) };
  switch (node.node) {
    case "code":
    case "ask":
    case "wait":
    case "invalid":
      return { cost: ends("done"), rows: [] };
    case "end":
      return { cost: ends(node.error === undefined ? "ended" : "failed"), rows: [] };
    case "escalate":
      return { cost: ends("escalated"), rows: [] };
    case "judge":
      return own(node, where, request);
    case "script":
    case "tool":
      return own(node, where, { toolCalls: exactly(1) });
    case "agent":
      return agent(node, where);
    case "pick": {
      const { min, max } = where.lengths.get(node) ?? ANY_LENGTH;
      return own(node, where, {
        judgeRequests: {
          min: node.allowNone && min === 0 ? 0 : Math.min(max, 1),
          max: Math.min(max, 1),
        },
      });
    }
    case "sift": {
      const { min, max } = lengthOf(node, ends("done", calls(request)), where);
      const { batch = DEFAULTS.batch } = node;
      return own(node, where, {
        judgeRequests: { min: Math.ceil(min / batch), max: Math.ceil(max / batch) },
      });
    }
    case "router": {
      const choice = own(node, where, node.value === undefined ? request : {});
      const branches = Object.values(node.branches).map(({ body }) => estimateBlock(body, where));
      const rows = branches.flatMap((branch) =>
        scaled(branch.rows, branches.length > 1 ? MAYBE : exactly(1)),
      );
      return inOrder([choice, { cost: either(branches.map(({ cost }) => cost)), rows }]);
    }
    case "parallel":
      return parallel(node, where);
    case "map":
      return map(node, where);
    case "loop": {
      const test = { cost: either([ends("done"), ends(`rejected:${node.label}`)]), rows: [] };
      const round = inOrder([estimateBlock(node.body, { ...where, inRounds: true }), test]);
      const exhausted = ({ fail: "failed", escalate: "escalated", continue: "done" } as const)[
        node.onExhausted ?? "fail"
      ];
      return repeat(round, `rejected:${node.label}`, node.maxIters, exhausted);
    }
    case "verify":
      return review(node, node.body, node, where);
    case "group":
      return estimateBlock(node.body, where);
    case "workflow": {
      const prefix = `${where.prefix}${node.label}/`;
      const { cost, rows } = estimateBlock(node.workflow.steps, {
        ...where,
        definition: node.workflow,
        prefix,
        inRounds: false,
      });
      return { cost: returned(cost), rows };
    }
  }
}

const catching = ({ cost, rows }: Estimate): Estimate => ({
  cost: caught(cost),
  rows: scaled(rows, MAYBE),
});

function estimate(node: Node, where: Where): Estimate {
  // A kept session that fails starts afresh in the next round, so it counts as any other.
  const ran =
    node.failedAs === undefined
      ? running(node, where)
      : catching(running(node, { ...where, inRounds: false }));
  if (node.when === undefined || node.when === "true") return ran;
  return { cost: either([ran.cost, ends("done")]), rows: scaled(ran.rows, MAYBE) };
}

export function estimateBlock(nodes: Node[], where: Where): Estimate {
  return inOrder(nodes.map((node) => estimate(node, where)));
}
