// The workflow's graph, with the way that the run went.
import type { JSX } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { fact } from "../../graph/path.js";
import { type Marks, toSvg } from "../../graph/svg.js";
import { formatCount, MARKS } from "../../runs/tree/describe.js";
import type { Entry, EntryStatus } from "../../runs/tree/entry.js";
import { boxOf, type LoadedRun } from "./loaded-run.js";

/** Of a node's visits, the one with the first of these stands for them all. */
const BY_INTEREST: EntryStatus[] = [
  "running",
  "failed",
  "escalated",
  "waiting",
  "interrupted",
  "rejected",
  "complete",
  "cancelled",
  "skipped",
];
const SMALLEST_SCALE = 0.7;

function standIn({ visits }: LoadedRun, node: string): Entry | undefined {
  const rank = ({ status }: Entry): number => BY_INTEREST.indexOf(status);
  return visits.get(node)?.reduce((best, entry) => (rank(entry) < rank(best) ? entry : best));
}

/** How often the node ran, and how many of those times are out of the ordinary. */
function badgeOf(visits: Entry[], status: EntryStatus): string {
  const ran = visits.filter((visit) => visit.status !== "skipped");
  const total = formatCount(ran.length);
  if (status === "complete" || status === "skipped") return ran.length > 1 ? `×${total}` : "";
  const alike = ran.filter((visit) => visit.status === status).length;
  return MARKS[status] + (ran.length > 1 ? ` ${formatCount(alike)}/${total}` : "");
}

function marksOf(run: LoadedRun, selected: string | undefined): Marks {
  const isReached = (id: string): boolean => run.facts.has(fact("reached", id));
  return {
    box({ id, kind }) {
      const status = standIn(run, id)?.status;
      const reached = kind === "escalate" ? "escalated" : "complete";
      if (!status) return { className: isReached(id) ? reached : "unreached", badge: "" };
      const className = `visited ${status}${id === selected ? " selected" : ""}`;
      return { className, badge: badgeOf(run.visits.get(id) ?? [], status) };
    },
    isTaken: ({ facts, to }) => isReached(to) && facts.every((it) => run.facts.has(it)),
  };
}

interface Props {
  run: LoadedRun;
  selected: Entry;
  onSelect(entry: Entry): void;
}

export function GraphPane({ run, selected, onSelect }: Props): JSX.Element {
  const { layout } = run.opening;
  const node = boxOf(selected);
  const svg = useMemo(() => layout && toSvg(layout, marksOf(run, node)), [run.version, node]);
  const sheet = useRef<HTMLDivElement>(null);
  useEffect(() => {
    sheet.current
      ?.querySelector(".selected")
      ?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [node]);
  if (!layout || !svg) return <p class="empty">This workflow has too many nodes to draw.</p>;

  function select({ target }: MouseEvent): void {
    const id = (target as Element).closest("[data-box]")?.getAttribute("data-box");
    const entry = standIn(run, id ?? "");
    if (entry) onSelect(entry);
  }

  return (
    // biome-ignore lint/a11y: the timeline selects the same nodes from the keyboard
    <div
      ref={sheet}
      class="graph"
      style={{ maxWidth: `${layout.width}px`, minWidth: `${layout.width * SMALLEST_SCALE}px` }}
      onClick={select}
      // `toSvg` escapes every text.
      dangerouslySetInnerHTML={{ __html: svg }}
    />
  );
}
