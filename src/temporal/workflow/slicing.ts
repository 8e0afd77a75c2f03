// How a large map is cut up, and how much of the state each piece must take along.

import type { JsonObject } from "../../base/json.js";
import type { Slice } from "../../engine/port.js";
import { DEFAULTS, type MapNode, type Node } from "../../language/definition.js";
import { keysBeside, keysWritten, nodesRunBy, withInner } from "../../language/nodes.js";
import { keysReadBy, readingFields } from "../../language/reads.js";
import { sizeOf, TEMPORAL_LIMITS } from "../limits.js";

/** A shard aims at this many calls, a twentieth of what its history holds, as estimates are rough. */
const CALLS_PER_SHARD = 250;
/** Each shard takes room in its parent's history. */
const MOST_SHARDS = 400;
/** Guesses for what only the run itself can tell. */
const TYPICAL = { turns: 5, items: 10, rounds: 3 };

const sum = (numbers: number[]): number => numbers.reduce((total, next) => total + next, 0);

/** Roughly how many calls a node makes. A run of code leaves less in a history than a call. */
function weightOf(node: Node): number {
  const inner = sum(nodesRunBy(node).map(weightOf));
  switch (node.node) {
    case "code":
    case "invalid":
      return 0.5;
    case "agent":
      return TYPICAL.turns * (1 + (node.maxTasks ?? 0)) + inner;
    case "map":
      return TYPICAL.items * inner;
    case "loop":
      return node.maxIters * inner;
    case "verify":
      return TYPICAL.rounds * inner;
    case "ask":
    case "end":
    case "escalate":
    case "group":
    case "judge":
    case "parallel":
    case "pick":
    case "router":
    case "script":
    case "sift":
    case "tool":
    case "wait":
    case "workflow":
      return inner || 1;
  }
}

/** Halves a slice until its items leave room in a payload for the state and the definition. */
function halveToFit(slice: Slice): Slice[] {
  const { items, from } = slice;
  if (items.length === 1 || sizeOf(items) <= TEMPORAL_LIMITS.payloadBytes / 2) return [slice];
  const half = Math.ceil(items.length / 2);
  return [
    { ...slice, items: items.slice(0, half) },
    { ...slice, items: items.slice(half), from: from + half },
  ].flatMap(halveToFit);
}

/** Undefined if the map is small enough to run where it is. */
export function slicesOf(whole: Slice): Slice[] | undefined {
  const { node, items } = whole;
  const fitting = Math.floor(CALLS_PER_SHARD / Math.max(sum(node.body.map(weightOf)), 0.5));
  // Smaller slices than this would leave some of the map's lanes idle.
  const lanes = Math.min(node.concurrency ?? DEFAULTS.concurrency, DEFAULTS.concurrency);
  const size = Math.max(fitting, lanes, Math.ceil(items.length / MOST_SHARDS));
  if (items.length <= size) return undefined;
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) => {
    const from = index * size;
    return { ...whole, from, items: items.slice(from, from + size) };
  }).flatMap(halveToFit);
}

/**
 * The part of the state that a map's items may read, or overwrite and so report a change to. What
 * matters is to leave out the list itself, which would otherwise be sent once for every shard.
 */
export function stateRead(map: MapNode, state: JsonObject): JsonObject {
  const nodes = map.body.flatMap(withInner);
  const perItem = readingFields(map).filter(({ syntax }) => syntax === "item-template");
  const read = keysReadBy([...nodes.flatMap(readingFields), ...perItem]);
  if (!read) return state;
  const written = nodes.flatMap(keysWritten).flatMap((key) => [key, ...keysBeside(key)]);
  const keys = new Set([...read, ...written]);
  return Object.fromEntries(Object.entries(state).filter(([key]) => keys.has(key)));
}
