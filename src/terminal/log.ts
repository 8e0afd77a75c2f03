// A run's progress as plain lines, for a log file or a pipe.
import type { RunEvent } from "../protocol/events.js";
import { describeItems, formatDuration, problemsOf } from "../runs/tree/describe.js";
import { type Entry, isSession, lineage } from "../runs/tree/entry.js";
import { detailsOf, figuresOf, headOf, type Piece, paint, spaced } from "./line.js";

/** A map with more items than this reports each tenth of them, and its first few troubles. */
const SMALL_MAP = 20;
const TROUBLES_TOLD = 10;
const LOOK = { colour: false, width: 400 };

const isLargeMap = ({ count = 0 }: Entry): boolean => count > SMALL_MAP;

/** Counts one more for the entry, and gives its count. */
function tally(counts: Map<Entry, number>, entry: Entry): number {
  const count = (counts.get(entry) ?? 0) + 1;
  counts.set(entry, count);
  return count;
}

function lineOf(entry: Entry, now: number, ...notes: string[]): string {
  const pieces = [...headOf(entry, entry.address), ...detailsOf(entry), ...spaced(notes)];
  return paint(pieces, LOOK, entry.status === "running" ? [] : figuresOf(entry, now));
}

function troubleOf(event: RunEvent, entry: Entry, now: number): string | undefined {
  if (event.type === "call.retry") {
    const { error, waitMs } = event;
    const note = `${error.code}: ${error.message} Trying again in ${formatDuration(waitMs)}.`;
    return lineOf(entry, now, note);
  }
  const problems = problemsOf(entry);
  return problems.length > 0 && entry.parent ? lineOf(entry, now, ...problems) : undefined;
}

function newsOf(event: RunEvent, entry: Entry, now: number): string | undefined {
  if (event.type === "node.end" || event.type === "route") return lineOf(entry, now);
  if (entry.kind === "assert" && entry.status === "rejected")
    return lineOf(entry, now, entry.label);
  if (event.type === "map.start" && isLargeMap(entry)) return lineOf(entry, now);
  const { parent } = entry;
  const opensSession = event.type === "call.start" && parent?.children.length === 1;
  return opensSession && isSession(parent) ? lineOf(parent, now) : undefined;
}

/** Gives, for each event and its entry, the line to write if there is one. */
export function createLog(): (event: RunEvent, entry: Entry, now: number) => string | undefined {
  const ended = new Map<Entry, number>();
  const troubles = new Map<Entry, number>();

  function progressOf(map: Entry): string | undefined {
    const { count = 0 } = map;
    const done = tally(ended, map);
    if (done === count || done % Math.ceil(count / 10) !== 0) return undefined;
    const pieces: Piece[] = [...headOf(map, map.address), ...spaced([describeItems(map)])];
    return paint(pieces, LOOK);
  }

  return (event, entry, now) => {
    if (event.type === "call.delta") return undefined;
    const crowd = entry.parent && lineage(entry.parent).findLast(isLargeMap);
    if (!crowd) return troubleOf(event, entry, now) ?? newsOf(event, entry, now);
    const progress = event.type === "item.end" && entry.parent === crowd && progressOf(crowd);
    const trouble = troubleOf(event, entry, now);
    const told = trouble && tally(troubles, crowd) <= TROUBLES_TOLD && trouble;
    return [told, progress].filter(Boolean).join("\n") || undefined;
  };
}
