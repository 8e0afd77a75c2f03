// A line of the terminal, kept in pieces so that it can be cut to a width and then coloured.
import { styleText } from "node:util";
import { printable } from "../base/printable.js";
import {
  durationOf,
  formatCost,
  formatDuration,
  formatTokens,
  kindOf,
  MARKS,
  modelOf,
  outcomeOf,
} from "../runs/tree/describe.js";
import type { Entry, EntryStatus } from "../runs/tree/entry.js";

type Style = "bold" | "dim" | "green" | "red" | "yellow" | "cyan";

export type Piece = [text: string, style?: Style];

export const COLOURS: Record<EntryStatus, Style> = {
  running: "cyan",
  complete: "green",
  failed: "red",
  rejected: "yellow",
  escalated: "yellow",
  waiting: "yellow",
  cancelled: "dim",
  terminated: "dim",
  interrupted: "red",
  skipped: "dim",
};

export interface Look {
  colour: boolean;
  /** In characters. Without it, nothing is cut. */
  width?: number;
}

const oneLine = (text: string): string => printable(text).replace(/[\n\t]+/g, " ");

function cut(pieces: Piece[], width: number): Piece[] {
  const kept: Piece[] = [];
  let room = width;
  for (const [text, style] of pieces) {
    // No character takes more than two code units.
    const characters = [...text.slice(0, 2 * room + 2)];
    if (characters.length >= room) {
      return [...kept, [`${characters.slice(0, Math.max(0, room - 1)).join("")}…`, style]];
    }
    kept.push([text, style]);
    room -= characters.length;
  }
  return kept;
}

/** `tail` is kept whole, and the rest is cut to leave room for it. */
export function paint(pieces: Piece[], { colour, width }: Look, tail: Piece[] = []): string {
  const safe = pieces.map(([text, style]): Piece => [oneLine(text), style]);
  const taken = tail.reduce((sum, [text]) => sum + text.length, 0);
  return [...(width === undefined ? safe : cut(safe, width - taken)), ...tail]
    .map(([text, style]) =>
      colour && style && text ? styleText(style, text, { validateStream: false }) : text,
    )
    .join("");
}

/** Each text that is not empty, after a gap. */
export function spaced(texts: string[], style?: Style): Piece[] {
  return texts.filter(Boolean).map((text) => [`  ${text}`, style]);
}

export function headOf(entry: Entry, name = entry.label, mark = MARKS[entry.status]): Piece[] {
  const { status } = entry;
  return [
    [`${mark} `, COLOURS[status]],
    [name, status === "skipped" ? "dim" : "bold"],
    ...spaced([kindOf(entry)], "dim"),
  ];
}

export function detailsOf(entry: Entry): Piece[] {
  return [...spaced([outcomeOf(entry)]), ...spaced([modelOf(entry)], "cyan")];
}

export function figuresOf(entry: Entry, now: number, { cost = true } = {}): Piece[] {
  const { status, spent } = entry;
  if (status === "skipped") return [];
  const time = formatDuration(durationOf(entry, now));
  return spaced([formatTokens(spent), cost ? formatCost(spent) : "", time], "dim");
}
