// A run in the browser: its tree, and the events behind each entry.

import { factsOf } from "../../graph/path.js";
import { Decoder } from "../../journal/pieces.js";
import type { Node } from "../../language/definition.js";
import { allNodes } from "../../language/nodes.js";
import type { EventOf, RunEvent } from "../../protocol/events.js";
import type { Entry } from "../../runs/tree/entry.js";
import { RunTree } from "../../runs/tree/tree.js";
import type { Opening, PackedRun, RunData } from "../run-data.js";

export function unpack({ text, pieces }: PackedRun): RunData {
  return new Decoder((hash) => pieces[hash] as string).decode(text) as unknown as RunData;
}

function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}

export class LoadedRun {
  readonly opening: Opening;
  readonly tree: RunTree;
  /** The workflow's nodes, by name. */
  readonly nodes: Map<string, Node>;
  /** Each time that a node was reached, by its name. */
  readonly visits = new Map<string, Entry[]>();
  readonly facts = new Set<string>();
  /** Changes whenever anything else here does. */
  version = 0;
  cursor = 0;
  readonly #events = new Map<Entry, RunEvent[]>();

  constructor(first: RunData) {
    this.opening = first.opening as Opening;
    const { definition } = this.opening;
    this.tree = new RunTree(definition);
    this.nodes = new Map(allNodes(definition).map(({ name, node }) => [name, node]));
    this.add(first);
  }

  add({ events, cursor, status }: RunData): void {
    for (const event of events) {
      const entry = this.tree.add(event);
      if (entry.node !== undefined && !this.#events.has(entry))
        append(this.visits, entry.node, entry);
      append(this.#events, entry, event);
      for (const fact of factsOf(event)) this.facts.add(fact);
    }
    // New events may be those of a resume that began after the status was read.
    const stale = events.length > 0 && this.version > 0;
    const interrupted = status === "interrupted" && !stale && this.tree.root.status === "running";
    if (interrupted) this.tree.interrupt();
    if (interrupted || events.length > 0) this.version++;
    this.cursor = cursor;
  }

  eventsOf<Type extends RunEvent["type"]>(entry: Entry, ...types: Type[]): EventOf<Type>[] {
    const events = this.#events.get(entry) ?? [];
    return events.filter((event): event is EventOf<Type> => types.includes(event.type as Type));
  }
}
