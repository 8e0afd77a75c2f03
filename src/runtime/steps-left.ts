// What a resume still needs of its host. A deploy may have removed what only finished nodes used.
import { DocketError } from "../base/errors.js";
import { mapValues } from "../base/json.js";
import { FatalFailure } from "../engine/stops.js";
import type { MapNode, Node } from "../language/definition.js";
import { allNodes } from "../language/nodes.js";
import { indexAddress, prefixInside } from "../protocol/addresses.js";
import type { Call } from "../protocol/calls.js";
import type { RunHeader } from "../protocol/run-record.js";
import type { Past } from "./past.js";
import type { Responder } from "./responder.js";

/** Where in a block the run goes on, for the addresses that start with `prefix`. */
function firstLeft(block: Node[], prefix: string, past: Past): number {
  const last = block.findLastIndex(({ label }) => past.wayAt(prefix + label) !== undefined);
  if (last < 0) return 0;
  const address = prefix + (block[last] as Node).label;
  const end = past.nodeEnds.get(address);
  const isOver = past.wayAt(address) === "node.skip" || end?.status === "complete" || end?.caught;
  return isOver ? last + 1 : last;
}

/** Of a map that has not begun, any item stands for all. */
function itemsLeft({ itemErrorsAs }: MapNode, address: string, past: Past): string[] {
  const count = (past.choiceAt({ type: "map.start", address }) ?? 1) as number;
  return Array.from({ length: count }, (_, index) => indexAddress(address, index)).filter(
    (item) => itemErrorsAs === undefined || !past.failedItems.has(item),
  );
}

function currentRound(type: "loop.round" | "review", address: string, past: Past): string {
  let round = 0;
  while (past.choiceAt({ type, address, round }) === false) round++;
  return indexAddress(address, round);
}

/** The node with only those inner nodes that are left under some prefix. */
function partLeft(node: Node, prefixes: string[], past: Past): Node {
  const addresses = prefixes.map((prefix) => prefix + node.label);
  const inside = (block: Node[], owners: string[]): Node[] =>
    nodesLeft(block, owners.map(prefixInside), past);
  switch (node.node) {
    case "group":
      return { ...node, body: nodesLeft(node.body, prefixes, past) };
    case "parallel":
      return { ...node, branches: node.branches.map((body) => nodesLeft(body, prefixes, past)) };
    case "router": {
      const ways = addresses.map((address) => past.choiceAt({ type: "route", address }));
      const branches = mapValues(node.branches, (branch, name) => {
        const open = prefixes.filter((_, index) => (ways[index] ?? name) === name);
        return { ...branch, body: nodesLeft(branch.body, open, past) };
      });
      return { ...node, branches };
    }
    case "map": {
      const items = addresses.flatMap((address) => itemsLeft(node, address, past));
      return { ...node, body: inside(node.body, items) };
    }
    case "loop":
    case "verify": {
      const type = node.node === "loop" ? "loop.round" : "review";
      const rounds = addresses.map((address) => currentRound(type, address, past));
      return { ...node, body: inside(node.body, rounds) };
    }
    case "workflow": {
      const steps = inside(node.workflow.steps, addresses);
      return { ...node, workflow: { ...node.workflow, steps } };
    }
    default:
      return node;
  }
}

function nodesLeft(block: Node[], prefixes: string[], past: Past): Node[] {
  const firsts = prefixes.map((prefix) => firstLeft(block, prefix, past));
  return block.flatMap((node, index) => {
    const open = prefixes.filter((_, at) => (firsts[at] as number) <= index);
    return open.length > 0 ? [partLeft(node, open, past)] : [];
  });
}

/**
 * Throws if the host lacks what a node needs that the run has yet to finish. Nobody knows whether a
 * loop or a verify will have another round, so the result checks the other nodes if they make a call
 * after all. It fails the run, which a resume on a complete host then goes on with.
 */
export function checkStepsLeft(
  responder: Responder,
  { definition, models }: RunHeader,
  past: Past,
): (call: Call) => void {
  const left = { ...definition, steps: nodesLeft(definition.steps, [""], past) };
  responder.check(left, models);
  const unchecked = new Map(allNodes(definition).map((visit) => [visit.name, visit]));
  for (const { name } of allNodes(left)) unchecked.delete(name);
  return (call) => {
    const visit = unchecked.get(call.node);
    if (!visit) return;
    try {
      responder.check({ ...visit.definition, steps: [visit.node] }, models);
      unchecked.delete(call.node);
    } catch (error) {
      throw error instanceof DocketError ? new FatalFailure(error.code, error.message) : error;
    }
  };
}
