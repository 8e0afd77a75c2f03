// A whole run as a tree of text, for `docket show`.
import { toText } from "../base/json.js";
import { shortened } from "../base/printable.js";
import { problemsOf } from "../runs/tree/describe.js";
import { type Entry, isSession, partsOf } from "../runs/tree/entry.js";
import type { RunTree } from "../runs/tree/tree.js";
import {
  COLOURS,
  detailsOf,
  figuresOf,
  headOf,
  type Look,
  type Piece,
  paint,
  spaced,
} from "./line.js";

function toolsOf(entry: Entry): string {
  return isSession(entry) && entry.tools ? `tools: ${entry.tools.join(", ") || "none"}` : "";
}

const LONGEST_REJECTED = 500;

/** As with an error, a turn's is told at its session. */
function rejectedOf({ rejected, kind }: Entry): string[] {
  if (rejected === undefined || kind === "turn" || kind === "batch") return [];
  return [`rejected reply: ${shortened(toText(rejected), LONGEST_REJECTED)}`];
}

export function outline({ root, now }: RunTree, look: Look): string[] {
  const lines: string[] = [];

  function addParts(parent: Entry, indent: string): void {
    const parts = partsOf(parent);
    const margin: Piece = [indent + (parts.length > 0 ? "│ " : "  "), "dim"];
    for (const problem of [...problemsOf(parent), ...rejectedOf(parent)]) {
      lines.push(paint([margin, [problem, COLOURS[parent.status]]], look));
    }
    for (const entry of parts) {
      const isLast = entry === parts.at(-1);
      const pieces = [...headOf(entry), ...detailsOf(entry), ...spaced([toolsOf(entry)])];
      const branch = indent + (isLast ? "└─ " : "├─ ");
      lines.push(paint([[branch, "dim"], ...pieces], look, figuresOf(entry, now)));
      addParts(entry, indent + (isLast ? "   " : "│  "));
    }
  }

  addParts(root, "");
  return lines;
}
