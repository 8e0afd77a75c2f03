// Everything about the selected entry.

import type { JSX } from "preact";
import type { Node } from "../../language/definition.js";
import type { PatchOperation } from "../../protocol/events.js";
import { totalTokens } from "../../protocol/usage.js";
import {
  durationOf,
  formatCaching,
  formatCost,
  formatCount,
  formatDuration,
  kindOf,
  modelOf,
  outcomeOf,
} from "../../runs/tree/describe.js";
import { type Entry, isSession, lineage } from "../../runs/tree/entry.js";
import { CallDetails, type Shown, Values } from "./call-details.js";
import { boxOf, type LoadedRun } from "./loaded-run.js";
import { Facts, Pill, Section, useMore } from "./parts.js";
import { Drafts, Reasons, Reviews } from "./review-details.js";
import { Text, Value } from "./value.js";

interface Props {
  run: LoadedRun;
  entry: Entry;
  /** The time so far. */
  now: number;
  onSelect(entry: Entry): void;
}

const CHANGES: Record<PatchOperation["op"], string> = {
  add: "added",
  replace: "replaced",
  remove: "removed",
};

function factsOf(entry: Entry, now: number): [string, string][] {
  const { address, status, requestedModel = "", tools, spent } = entry;
  const model = modelOf(entry);
  const [input, output] = [spent.inputTokens, spent.outputTokens].map(formatCount);
  const inAll = entry.children.some(({ node }) => node !== undefined) ? " in all" : "";
  return [
    ["Address", address],
    ["Outcome", outcomeOf(entry) === status ? "" : outcomeOf(entry)],
    ["Model", model],
    ["Asked for", requestedModel === model ? "" : requestedModel],
    ["Tools given", isSession(entry) && tools ? tools.join(", ") || "none" : ""],
    [`Tokens${inAll}`, totalTokens(spent) > 0 ? `${input} in, ${output} out` : ""],
    ["Prompt cache", formatCaching(spent)],
    [`Cost${inAll}`, spent.costUsd === null ? "not priced" : formatCost(spent)],
    ["Time", status === "skipped" ? "" : formatDuration(durationOf(entry, now))],
  ];
}

function rulesOf(node: Node | undefined): [string, string][] {
  const unsure = node?.node === "router" ? node.unsure : undefined;
  return [
    ["Runs when", node?.when ?? ""],
    ["Runs until", node?.node === "loop" ? node.until : ""],
    ["If unsure", unsure ? `${unsure.branch}, below a confidence of ${unsure.below}` : ""],
  ];
}

/** Steps through the times that one node ran. */
function Visits({ run, entry, onSelect }: Props): JSX.Element | null {
  const visits = run.visits.get(boxOf(entry) ?? "") ?? [];
  const index = visits.indexOf(entry);
  if (visits.length < 2 || index < 0) return null;
  const step = (by: number) => () => onSelect(visits.at((index + by) % visits.length) as Entry);
  return (
    <span class="visits">
      <button type="button" aria-label="Previous visit" onClick={step(-1)}>
        ‹
      </button>
      {formatCount(index + 1)} of {formatCount(visits.length)}
      <button type="button" aria-label="Next visit" onClick={step(1)}>
        ›
      </button>
    </span>
  );
}

/** The items and the task that the entry works on, outermost first. */
function subjectsOf(entry: Entry): Shown[] {
  const holders = lineage(entry).filter(({ subject }) => subject !== undefined);
  return holders
    .reverse()
    .filter((holder) => holder.kind === "item" || !["delegate", "turn"].includes(entry.kind))
    .map(({ kind, address, subject }) => [kind === "item" ? `Item ${address}` : "Task", subject]);
}

/** The entry whose call stands for this one: a session's latest turn, or a sift's only batch. */
function callerOf(entry: Entry): Entry {
  const { children } = entry;
  const [only] = children.length === 1 && entry.kind === "sift" ? children : [];
  return only ?? children.findLast(({ kind }) => kind === "turn") ?? entry;
}

function Changes({ run, entry }: Props): JSX.Element | null {
  const patch = run.eventsOf(entry, "node.end").at(-1)?.patch ?? [];
  const [shown, more] = useMore(patch.length, 20);
  if (patch.length === 0) return null;
  return (
    <Section title="Change of state">
      {patch.slice(0, shown).map(({ op, path, value }, index) => (
        <div key={index} class="change">
          <code>{path.slice(1)}</code> <span class="muted">{CHANGES[op]}</span>
          {value !== undefined && <Value value={value} />}
        </div>
      ))}
      {more}
    </Section>
  );
}

export function Details(props: Props): JSX.Element {
  const { run, entry } = props;
  const { tree, opening } = run;
  const { status, error, reasons } = entry;
  const node = tree.nodes.get(entry.node ?? "");
  const escalation = tree.ending?.escalation;
  const isRoot = entry === tree.root;
  return (
    <article class="details">
      <header>
        <h2>{entry.label}</h2>
        <span class="muted">{isRoot ? "workflow" : kindOf(entry)}</span>
        <Pill status={status} />
        <Visits {...props} />
      </header>
      {isRoot && opening.definition.description && <p>{opening.definition.description}</p>}
      <Facts class="facts" facts={[...factsOf(entry, props.now), ...rulesOf(node)]} />
      {status === "failed" && error && (
        <p class="notice failed">
          <b>{error.code}</b> <Text text={error.message} />
        </p>
      )}
      {reasons && (
        <Section title="Why it was rejected">
          <Reasons reasons={reasons} />
        </Section>
      )}
      {status === "running" && entry.liveText && (
        <Section title="Reply so far">
          <div class="value">
            <Text text={entry.liveText} first={Number.POSITIVE_INFINITY} />
          </div>
        </Section>
      )}
      <Values values={subjectsOf(entry)} />
      <Reviews {...props} />
      {entry.kind !== "judge" && <Drafts {...props} />}
      <CallDetails run={run} entry={callerOf(entry)} />
      <Changes {...props} />
      <Values
        values={[
          [
            "State handed over",
            escalation?.address === entry.address ? escalation.state : undefined,
          ],
          ["Output", isRoot ? tree.ending?.output : undefined],
          ["Input", isRoot ? opening.input : undefined],
        ]}
      />
      {node?.node === "code" && (
        <Section title="Code">
          <pre>{node.code}</pre>
        </Section>
      )}
    </article>
  );
}
