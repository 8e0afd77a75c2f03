// Small pieces that the whole page is put together from.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { formatCount, MARKS } from "../../runs/tree/describe.js";
import type { EntryStatus } from "../../runs/tree/entry.js";

export function Mark({ status }: { status: EntryStatus }): JSX.Element {
  return (
    <span class={`mark ${status}`} role="img" aria-label={status} title={status}>
      {MARKS[status]}
    </span>
  );
}

export function Pill({ status }: { status: EntryStatus }): JSX.Element {
  return <span class={`pill ${status}`}>{status}</span>;
}

export function Problem({ problem }: { problem?: string }): JSX.Element | null {
  if (problem === undefined) return null;
  return (
    <p class="toast notice failed" role="alert">
      {problem}
    </p>
  );
}

interface Titled {
  title: string;
  children: ComponentChildren;
}

export function Section({ title, children }: Titled): JSX.Element {
  return (
    <section class="section">
      <h3>{title}</h3>
      {children}
    </section>
  );
}

/** Its content is only made once it is opened. */
export function Folded({ title, content }: { title: string; content(): JSX.Element }): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      {open && content()}
    </details>
  );
}

/** Those with a value, as a list of names and values. */
export function Facts({
  facts,
  class: className,
}: {
  facts: [string, string][];
  class: string;
}): JSX.Element {
  return (
    <dl class={className}>
      {facts
        .filter(([, value]) => value !== "")
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** How much of something long to show, and the button that shows more while there is more. */
export function useMore(total: number, first: number, unit = ""): [number, ComponentChildren] {
  const [shown, setShown] = useState(first);
  const button = total > shown && (
    <button type="button" class="link" onClick={() => setShown(shown * 10)}>
      {`${formatCount(total - shown)} more ${unit}`.trim()}…
    </button>
  );
  return [shown, button];
}

export function formatMoment(time: number): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
