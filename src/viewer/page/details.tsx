// Everything about the selected entry.

import type { JSX } from "preact";
import type { Node } from "../../language/definition.js";
import type { PatchOperation } from "../../protocol/events.js";
import { totalTokens } from "../../protocol/usage.js";
import {
  durationOf,
  formatCost,
  formatCount,
  formatDuration,
  kindOf,
  modelOf,
  outcomeOf,
} from "../../runs/tree/describe.js";
import { type Entry, isSession } from "../../runs/tree/entry.js";
import { CallDetails, Values } from "./call-details.js";
import type { LoadedRun } from "./loaded-run.js";
import { Facts, Mark, Pill, Section, useMore } from "./parts.js";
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
  const visits = run.visits.get(entry.node ?? "") ?? [];
  if (visits.length < 2) return null;
  const index = visits.indexOf(entry);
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

function Reasons({ reasons = [] }: Pick<Entry, "reasons">): JSX.Element {
  return (
    <ul class="reasons">
      {reasons.map((reason, index) => (
        <li key={index}>
          <Text text={reason} />
        </li>
      ))}
    </ul>
  );
}

function Reviews({ entry, onSelect }: Props): JSX.Element | null {
  const rounds = entry.children.filter(({ kind }) => kind === "review" || entry.kind === "verify");
  if (rounds.length === 0) return null;
  return (
    <Section title="Reviews">
      {rounds.map((round) => (
        <div key={round.address} class={`notice ${round.status}`}>
          <Mark status={round.status} />{" "}
          <button type="button" class="link" onClick={() => onSelect(round)}>
            {round.label}
          </button>{" "}
          {round.status === "complete" ? "accepted" : round.status}
          <Reasons reasons={round.reasons} />
        </div>
      ))}
    </Section>
  );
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
  const node = run.nodes.get(entry.node ?? "");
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
      <Reviews {...props} />
      <CallDetails
        run={run}
        entry={entry.children.findLast(({ kind }) => kind === "turn") ?? entry}
      />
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
