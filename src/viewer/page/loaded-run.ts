// A run in the browser: its tree, the events behind each entry, and what items and delegates work on.

import { type Json, member } from "../../base/json.js";
import { delegateId, factsOf } from "../../graph/path.js";
import { Decoder } from "../../journal/pieces.js";
import { lastStep } from "../../protocol/addresses.js";
import type { EventOf, RunEvent } from "../../protocol/events.js";
import { type Entry, lineage } from "../../runs/tree/entry.js";
import { RunTree } from "../../runs/tree/tree.js";
import type { Opening, PackedRun, RunData } from "../run-data.js";
import { Subjects } from "./subjects.js";

export function unpack({ text, pieces }: PackedRun): RunData {
  return new Decoder((hash) => pieces[hash] as string).decode(text) as unknown as RunData;
}

function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}

/** The id of the entry's box in the graph or, if it has none, of the box that it lies in. */
export function boxOf(entry: Entry): string | undefined {
  const entries = lineage(entry);
  const index = entries.findIndex(({ node }) => node !== undefined);
  const node = entries[index]?.node;
  const delegate = entries.slice(0, index).find(({ kind }) => kind === "delegate");
  return node !== undefined && delegate ? delegateId(node, delegate.label) : node;
}

export class LoadedRun {
  readonly opening: Opening;
  readonly tree: RunTree;
  /** Each time that a box of the graph was reached, by its id. */
  readonly visits = new Map<string, Entry[]>();
  readonly facts = new Set<string>();
  readonly subjects = new Subjects();
  /** Changes whenever anything else here does. */
  version = 0;
  cursor = 0;
  readonly #events = new Map<Entry, RunEvent[]>();
  readonly #items = new Map<Entry, Json[] | undefined>();
  readonly #known = new Set<Entry>();

  constructor(first: RunData) {
    this.opening = first.opening as Opening;
    const { definition } = this.opening;
    this.tree = new RunTree(definition);
    this.add(first);
  }

  add({ events, cursor, status, liveText = {} }: RunData): void {
    for (const event of events) this.#addEvent(event);
    // New events may be those of a resume that began after the status was read.
    const stale = events.length > 0 && this.version > 0;
    const interrupted = status === "interrupted" && !stale && this.tree.root.status === "running";
    if (interrupted) this.tree.interrupt();
    const writing = Object.entries(liveText);
    for (const [address, text] of writing) this.tree.showLiveText(address, text);
    if (interrupted || events.length > 0 || writing.length > 0) this.version++;
    this.cursor = cursor;
  }

  eventsOf<Type extends RunEvent["type"]>(entry: Entry, ...types: Type[]): EventOf<Type>[] {
    const events = this.#events.get(entry) ?? [];
    return events.filter((event): event is EventOf<Type> => types.includes(event.type as Type));
  }

  #addEvent(event: RunEvent): void {
    const entry = this.tree.add(event);
    append(this.#events, entry, event);
    for (const fact of factsOf(event)) this.facts.add(fact);
    // Items and delegates have no event of their own to start with.
    for (let at: Entry | undefined = entry; at && !this.#known.has(at); at = at.parent) {
      this.#addEntry(at, event);
    }
    if (event.type === "map.start") this.#items.set(entry, event.items);
    if (event.type === "review" && !event.accepted && !event.returned) {
      const check = entry.children.at(-1);
      if (check?.status === "rejected") check.reasons = event.reasons;
    }
  }

  #addEntry(entry: Entry, event: RunEvent): void {
    const { kind, node, address, parent } = entry;
    this.#known.add(entry);
    if (node !== undefined || kind === "delegate") append(this.visits, boxOf(entry) ?? "", entry);
    const step = lastStep(address);
    let subject: Json | undefined;
    if (kind === "item" && step.kind === "index") {
      subject = this.#items.get(parent as Entry)?.[step.index];
    } else if (kind === "delegate" && event.type === "call.start" && event.call.kind === "agent") {
      subject = member(event.call.request.state, "task");
    }
    if (subject !== undefined) this.subjects.add(entry, subject);
  }
}
