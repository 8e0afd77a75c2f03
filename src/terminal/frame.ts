// One picture of a run under way, which fits the terminal however large the run is.
import { printable } from "../base/printable.js";
import { formatCount, problemsOf } from "../runs/tree/describe.js";
import { countItems, type Entry, partsOf } from "../runs/tree/entry.js";
import type { RunTree } from "../runs/tree/tree.js";
import { COLOURS, detailsOf, figuresOf, headOf, type Look, type Piece, paint } from "./line.js";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const BAR_WIDTH = 12;
const MAP_LINES = 10;
/** How many lines each entry may spend on its parts, tried in turn until the picture fits. */
const ALLOWANCES = [40, 12, 8, 5, 3, 2, 1];

interface Row {
  depth: number;
  pieces: Piece[];
  tail?: Piece[];
}

const isRunning = ({ status }: Entry): boolean => status === "running";
const isTroubled = ({ status }: Entry): boolean =>
  status !== "complete" && status !== "skipped" && status !== "cancelled";

function barOf(entry: Entry): Piece[] {
  if (!entry.count) return [];
  const filled = Math.floor((BAR_WIDTH * countItems(entry).done) / entry.count);
  return [
    [`  ${"━".repeat(filled)}`, COLOURS[entry.status]],
    ["─".repeat(BAR_WIDTH - filled), "dim"],
  ];
}

/** Items, turns and tool calls come by the hundred, and are of interest only until they are done. */
function isWorthShowing(entry: Entry): boolean {
  if (entry.status === "skipped") return false;
  return entry.node !== undefined || entry.kind === "review" || isTroubled(entry);
}

/** What is running comes first, then what went wrong, then the most recent. */
function choose(parts: Entry[], allowance: number): Entry[] {
  if (parts.length <= allowance) return parts;
  const wanted = [parts.filter(isRunning), parts.filter(isTroubled), parts.toReversed()];
  const ranked = new Set(wanted.flatMap((entries) => entries.slice(0, allowance)));
  const chosen = new Set([...ranked].slice(0, allowance));
  return parts.filter((entry) => chosen.has(entry));
}

/** The end of what a model is writing, so that the line moves as the text arrives. */
function tailOf(liveText: string, room: number): Piece[] {
  const characters = [
    ...printable(liveText.slice(-4 * room))
      .replace(/\s+/g, " ")
      .trim(),
  ];
  const isCut = characters.length > room;
  return [[`${isCut ? "…" : ""}${characters.slice(-room).join("")}`, "dim"]];
}

function rowsOf(root: Entry, now: number, allowance: number, width: number): Row[] {
  const rows: Row[] = [];
  const spinner = SPINNER[Math.floor(now / 100) % SPINNER.length];

  function add(entry: Entry, depth: number, prefix: string): void {
    const parts = partsOf(entry).filter(isWorthShowing);
    const problems = problemsOf(entry);
    const active = parts.filter(isTroubled);
    const name = prefix + entry.label;
    // An item takes no line of its own when one node tells all about it.
    if (entry.kind === "item" && active[0] && active.length === 1 && problems.length === 0) {
      add(active[0], depth, `${name} › `);
      return;
    }
    const head = headOf(entry, name, isRunning(entry) ? spinner : undefined);
    const pieces = [...head, ...barOf(entry), ...detailsOf(entry)];
    // At 80 columns there is no room for every cost, and a map's count matters more than its tokens.
    const tail = figuresOf(entry, now, { cost: entry === root });
    rows.push({ depth, pieces, tail: entry.count ? tail.slice(-1) : tail });
    if (problems[0]) {
      rows.push({ depth: depth + 1, pieces: [[problems.join(" "), COLOURS[entry.status]]] });
    }
    if (entry.liveText && isRunning(entry) && !parts.some((part) => part.liveText)) {
      const room = Math.max(1, width - 2 * depth - 4);
      rows.push({ depth: depth + 1, pieces: tailOf(entry.liveText, room) });
    }
    const isAccepted = entry.kind === "review" && entry.status === "complete";
    if (isAccepted || entry.reasons) return;
    const shown = choose(parts, entry.kind === "map" ? Math.min(allowance, MAP_LINES) : allowance);
    for (const part of shown) add(part, depth + 1, "");
    if (shown.length < parts.length) {
      const more = `… ${formatCount(parts.length - shown.length)} more`;
      rows.push({ depth: depth + 1, pieces: [[more, "dim"]] });
    }
  }

  add(root, 0, "");
  return rows;
}

export function frame(tree: RunTree, now: number, look: Look, height: number): string[] {
  let rows: Row[] = [];
  for (const allowance of ALLOWANCES) {
    rows = rowsOf(tree.root, now, allowance, look.width ?? 80);
    if (rows.length <= height) break;
  }
  return rows
    .slice(0, height)
    .map(({ depth, pieces, tail }) => paint([["  ".repeat(depth)], ...pieces], look, tail));
}
