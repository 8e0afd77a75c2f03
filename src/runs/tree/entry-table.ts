// The entries of a run's tree by address: where each one belongs, and whether it is open.

import { EVAL_TOOL, TASK_TOOL } from "../../language/agents.js";
import type { Definition, Node } from "../../language/definition.js";
import { traitsOf } from "../../language/kinds.js";
import { allNodes, innerNodes } from "../../language/nodes.js";
import { indexAddress, lastStep, partAddress } from "../../protocol/addresses.js";
import type { EventOf } from "../../protocol/events.js";
import { nothingSpent } from "../../protocol/usage.js";
import { type Entry, type EntryKind, type EntryStatus, isSession } from "./entry.js";

/** Whether it holds other nodes without adding to their addresses. */
const isTransparent = (node: Node["node"]): boolean => !traitsOf({ node }).prefixesAddresses;

/** For each node directly inside a transparent one, by name, the label of that one. */
function holdersIn(definition: Definition): Map<string, string> {
  const holders = new Map<Node, string>();
  const byName = new Map<string, string>();
  for (const { node, name } of allNodes(definition)) {
    const holder = holders.get(node);
    if (holder !== undefined) byName.set(name, holder);
    if (isTransparent(node.node)) for (const it of innerNodes(node)) holders.set(it, node.label);
  }
  return byName;
}

export class EntryTable {
  readonly entries = new Map<string, Entry>();
  /** A resume does not journal an ending again if it is the same as the one before. */
  readonly endings = new Map<Entry, EntryStatus>();
  readonly #holders?: Map<string, string>;

  constructor(
    definition: Definition | undefined,
    private readonly now: () => number,
  ) {
    this.#holders = definition && holdersIn(definition);
  }

  create(address: string, kind: EntryKind, label: string, parent?: Entry): Entry {
    const spent = nothingSpent();
    const start = this.now();
    const status = "running";
    const entry: Entry = { address, kind, label, status, start, spent, parent, children: [] };
    if (parent) this.reopen(parent).children.push(entry);
    this.entries.set(address, entry);
    return entry;
  }

  node({ address, node, label, kind }: EventOf<"node.start" | "node.skip" | "node.end">): Entry {
    const known = this.entries.get(address);
    if (known) return known;
    const prefix = address.slice(0, -label.length);
    const holder = this.#holders?.get(node);
    let parent = this.at(holder === undefined ? prefix.slice(0, -1) : prefix + holder);
    // Outside a `parallel`, nodes run one at a time, so an open one holds whatever starts next.
    while (!this.#holders && parent.kind !== "parallel") {
      const last = parent.children.at(-1);
      if (last?.status !== "running" || last.node === undefined) break;
      if (!isTransparent(last.kind as Node["node"])) break;
      parent = last;
    }
    return Object.assign(this.create(address, kind, label, parent), { node });
  }

  round({ address, round }: { address: string; round: number }): Entry {
    const isReview = isSession(this.at(address));
    return this.at(isReview ? partAddress(address, "review", round) : indexAddress(address, round));
  }

  /** Only nodes announce themselves. What any other entry is, its address tells. */
  at(address: string): Entry {
    const known = this.entries.get(address);
    if (known) return known;
    const step = lastStep(address);
    if (step.kind === "name") return this.#delegate(address, step.name, step.owner);
    if (step.kind === "approval")
      return this.create(address, "ask", "approval", this.at(step.owner));
    if (step.kind === "tool") {
      return this.create(address, "tool-call", "", this.at(lastStep(step.owner).owner));
    }
    const parent = this.at(step.owner);
    const repeated = parent.kind === "map" ? "item" : "round";
    const kind = step.kind === "index" ? repeated : (step.kind as EntryKind);
    return this.create(address, kind, `${kind} ${step.index}`, parent);
  }

  /** `starter` is the tool call that started it, or one task of that call's script. */
  #delegate(address: string, agent: string, starter: string): Entry {
    const { kind, owner } = lastStep(starter);
    const parent = this.at(kind === "task" ? owner : starter);
    parent.label ||= kind === "task" ? EVAL_TOOL : TASK_TOOL;
    return this.create(address, "delegate", agent, parent);
  }

  reopen(entry: Entry): Entry {
    for (let at: Entry | undefined = entry; at && at.status !== "running"; at = at.parent) {
      Object.assign(at, { status: "running", end: undefined });
    }
    return entry;
  }

  end(entry: Entry, status: EntryStatus, details?: Partial<Entry>): Entry {
    this.endings.set(entry, status);
    return this.close(Object.assign(entry, details), status);
  }

  close(entry: Entry, status: EntryStatus): Entry {
    for (const child of entry.children) {
      if (child.status !== "running") continue;
      // A delegate that gave its value is closed already, so a script has gone on without this one.
      const isLost = child.kind === "delegate" && status === "complete";
      this.close(child, isLost ? "failed" : (this.endings.get(child) ?? status));
    }
    return Object.assign(entry, { status, end: this.now() });
  }
}
