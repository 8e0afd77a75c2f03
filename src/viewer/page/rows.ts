// Which entries the timeline lists, and how the keyboard moves among them.
import { folded } from "../../base/printable.js";
import { kindOf, modelOf, problemsOf } from "../../runs/tree/describe.js";
import { type Entry, partsOf } from "../../runs/tree/entry.js";
import type { LoadedRun } from "./loaded-run.js";
import { plainText, type Subjects } from "./subjects.js";

export interface Row {
  entry: Entry;
  depth: number;
  /** Undefined if it has no parts. */
  open?: boolean;
}

/** The items of a map with more than this many start out closed. */
const OPEN_ITEMS = 12;
const PAGE_ROWS = 20;

function startsOpen({ kind, parent, status }: Entry): boolean {
  return kind !== "item" || (parent?.count ?? 0) <= OPEN_ITEMS || status !== "complete";
}

/** `toggled` holds what the person has opened or closed. */
export function treeRows(root: Entry, toggled: Map<Entry, boolean>): Row[] {
  const rows: Row[] = [];
  function add(entry: Entry, depth: number): void {
    const parts = partsOf(entry);
    const open = parts.length === 0 ? undefined : (toggled.get(entry) ?? startsOpen(entry));
    rows.push({ entry, depth, open });
    if (open) for (const part of parts) add(part, depth + 1);
  }
  add(root, 0);
  return rows;
}

function descendants(entry: Entry, found: Entry[] = []): Entry[] {
  for (const part of partsOf(entry)) {
    found.push(part);
    descendants(part, found);
  }
  return found;
}

function searchedText(entry: Entry, subjects: Subjects): string {
  const { address, label, status, args, error, verdict, reasons = [] } = entry;
  const about = [subjects.textOf(entry), args === undefined ? "" : plainText(args)];
  const outcome = [status, verdict, error?.code, error?.message, ...reasons];
  return [address, label, kindOf(entry), modelOf(entry), entry.learned, ...about, ...outcome].join(
    " ",
  );
}

/** Every entry that has all the words, as a flat list. */
export function matchingRows({ tree, subjects }: LoadedRun, filter: string): Row[] {
  const words = folded(filter).split(/\s+/);
  return descendants(tree.root)
    .filter((entry) => {
      const text = folded(searchedText(entry, subjects));
      return words.every((word) => text.includes(word));
    })
    .map((entry) => ({ entry, depth: 0 }));
}

function needsAttention(entry: Entry): boolean {
  const { status } = entry;
  // A rejection is met once, at its round, and not again at the check.
  if (status === "rejected" && entry.node !== undefined) return false;
  if (problemsOf(entry).length > 0) return true;
  const hasStopped = status === "waiting" || status === "escalated" || status === "interrupted";
  return hasStopped && !partsOf(entry).some((part) => part.status === status);
}

/** The next failure, rejection or stop after `current`, going round at the end. */
export function nextProblem(root: Entry, current: Entry): Entry | undefined {
  const all = descendants(root);
  return all.slice(all.indexOf(current) + 1).find(needsAttention) ?? all.find(needsAttention);
}

const STEPS: Record<string, number> = {
  ArrowDown: 1,
  j: 1,
  ArrowUp: -1,
  k: -1,
  PageDown: PAGE_ROWS,
  PageUp: -PAGE_ROWS,
  End: Infinity,
  Home: -Infinity,
};

/** What a key does at the row `index`: select an entry, or open or close the one there. */
export function moveFor(key: string, rows: Row[], index: number): Entry | "toggle" | undefined {
  const row = rows[index];
  if (key === "ArrowLeft") return row?.open ? "toggle" : row?.entry.parent;
  if (key === "ArrowRight") return row?.open ? rows[index + 1]?.entry : "toggle";
  if (key === "Enter" || key === " ") return "toggle";
  const step = STEPS[key];
  if (step === undefined) return undefined;
  return rows[Math.max(0, Math.min(rows.length - 1, index + step))]?.entry;
}
