// The run as a tree with a bar for each entry. Only the rows in view exist, so size does not matter.
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import {
  durationOf,
  formatDuration,
  kindOf,
  modelOf,
  outcomeOf,
} from "../../runs/tree/describe.js";
import { type Entry, lineage } from "../../runs/tree/entry.js";
import type { LoadedRun } from "./loaded-run.js";
import { Mark } from "./parts.js";
import { matchingRows, moveFor, nextProblem, type Row, treeRows } from "./rows.js";

const ROW_HEIGHT = 28;
/** Drawn beyond each edge of the view. */
const SPARE_ROWS = 10;

interface RowProps {
  row: Row;
  name: string;
  subject: string;
  index: number;
  now: number;
  isSelected: boolean;
  onSelect(): void;
  onToggle(): void;
}

function TimelineRow({
  row,
  name,
  subject,
  index,
  now,
  isSelected,
  onSelect,
  onToggle,
}: RowProps): JSX.Element {
  const { entry, depth, open } = row;
  const duration = durationOf(entry, now);
  const share = (ms: number): string => `${(100 * ms) / (now || 1)}%`;
  const { reasons = [] } = entry;
  const notes = [kindOf(entry), outcomeOf(entry), ...reasons, modelOf(entry)].filter(Boolean);
  const ran = entry.status !== "skipped";
  return (
    // biome-ignore lint/a11y: the tree holds the focus and takes the keys
    <div
      id={`row-${index}`}
      class={`row ${entry.status}`}
      role="treeitem"
      aria-level={depth + 1}
      aria-selected={isSelected}
      aria-expanded={open}
      data-address={entry.address}
      style={{ top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` }}
      onClick={onSelect}
    >
      <span class="name" style={{ paddingLeft: `${depth * 14}px` }}>
        <span class="twist" aria-hidden="true" onClick={onToggle} />
        <Mark status={entry.status} /> <b>{name}</b>
        {subject && <span class="subject">{subject}</span>}
        <span class="muted">{notes.flatMap((note, at) => (at === 0 ? note : [" · ", note]))}</span>
      </span>
      <span class="track">
        {ran && (
          <i
            class={`kind-${entry.kind}`}
            style={{ left: share(entry.start), width: share(duration) }}
          />
        )}
      </span>
      <span class="time">{ran && formatDuration(duration)}</span>
    </div>
  );
}

interface Props {
  run: LoadedRun;
  selected: Entry;
  /** The time so far. */
  now: number;
  onSelect(entry: Entry): void;
}

export function Timeline({ run, selected, now, onSelect }: Props): JSX.Element {
  const { root } = run.tree;
  const [filter, setFilter] = useState("");
  const [toggled, setToggled] = useState(new Map<Entry, boolean>());
  const [scrolled, setScrolled] = useState(0);
  const list = useRef<HTMLDivElement>(null);
  const search = useRef<HTMLInputElement>(null);
  const rows = useMemo(() => {
    if (filter) return matchingRows(run, filter);
    // The way to the selected entry is always open.
    const above = lineage(selected).slice(1);
    return treeRows(root, new Map([...toggled, ...above.map((it) => [it, true] as const)]));
  }, [run.version, filter, toggled, selected]);
  const index = rows.findIndex(({ entry }) => entry === selected);
  const first = Math.max(0, Math.floor(scrolled / ROW_HEIGHT) - SPARE_ROWS);
  const drawn = Math.ceil(Math.max(screen.height, innerHeight) / ROW_HEIGHT) + 2 * SPARE_ROWS;

  useLayoutEffect(() => {
    const element = list.current as HTMLElement;
    const top = Math.max(0, index) * ROW_HEIGHT;
    const lowest = top + ROW_HEIGHT - element.clientHeight;
    const nearest = Math.min(top, Math.max(lowest, element.scrollTop));
    // A step scrolls as little as it can. A jump shows what lies on both sides.
    const isJump = Math.abs(nearest - element.scrollTop) > ROW_HEIGHT;
    element.scrollTop = isJump ? (top + lowest) / 2 : nearest;
    setScrolled(element.scrollTop);
  }, [selected, filter]);

  function toggle(row: Row | undefined): void {
    if (row?.open !== undefined) setToggled(new Map(toggled).set(row.entry, !row.open));
  }

  function selectProblem(): void {
    onSelect(nextProblem(root, selected) ?? selected);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const move =
      event.ctrlKey || event.metaKey || event.altKey ? undefined : moveFor(event.key, rows, index);
    if (!move) return;
    event.preventDefault();
    if (move === "toggle") toggle(rows[index]);
    else onSelect(move);
  }

  useEffect(() => list.current?.focus({ preventScroll: true }), []);
  useLayoutEffect(() => {
    function onShortcut(event: KeyboardEvent): void {
      const isTyping = (event.target as Element).matches("input, textarea, select");
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      if ((event.target as Element).closest(".graph-pane")) onKeyDown(event);
      if (event.key === "n") selectProblem();
      if (event.key !== "/") return;
      event.preventDefault();
      search.current?.focus();
    }
    addEventListener("keydown", onShortcut);
    return () => removeEventListener("keydown", onShortcut);
  });

  function leaveSearch({ key }: KeyboardEvent): void {
    if (key !== "Enter" && key !== "ArrowDown" && key !== "Escape") return;
    if (key === "Escape") setFilter("");
    else if (rows[0]) onSelect(rows[0].entry);
    list.current?.focus();
  }

  return (
    <>
      <div class="toolbar">
        <input
          ref={search}
          type="search"
          aria-label="Filter"
          placeholder="Filter by label, item, task, status or model"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
          onKeyDown={leaveSearch}
        />
        <button type="button" onClick={selectProblem}>
          Next problem
        </button>
      </div>
      <div
        ref={list}
        class="rows"
        role="tree"
        aria-label="Timeline"
        aria-activedescendant={`row-${index}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onScroll={(event) => setScrolled(event.currentTarget.scrollTop)}
      >
        {rows.length === 0 && <p class="empty">Nothing matches.</p>}
        <div style={{ height: `${rows.length * ROW_HEIGHT}px` }}>
          {rows.slice(first, first + drawn).map((row, offset) => (
            <TimelineRow
              key={row.entry.address}
              row={row}
              name={filter ? row.entry.address : row.entry.label}
              subject={run.subjects.previewOf(row.entry)}
              index={first + offset}
              now={now}
              isSelected={row.entry === selected}
              onSelect={() => onSelect(row.entry)}
              onToggle={() => toggle(row)}
            />
          ))}
        </div>
      </div>
      <footer class="keys">
        <kbd>↑</kbd> <kbd>↓</kbd> move <kbd>←</kbd> <kbd>→</kbd> fold <kbd>/</kbd> filter{" "}
        <kbd>n</kbd> next problem
      </footer>
    </>
  );
}
