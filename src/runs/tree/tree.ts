// Folds a run's events, live or stored, into a tree with one entry for each address.

import type { JsonObject } from "../../base/json.js";
import { EVAL_TOOL, TASK_TOOL } from "../../language/agents.js";
import type { Check, Definition, Node } from "../../language/definition.js";
import { traitsOf } from "../../language/kinds.js";
import { allNodes, checksOf, innerNodes, isAssertion } from "../../language/nodes.js";
import type { Questions } from "../../language/questions.js";
import { checkId, indexAddress, lastStep, partAddress } from "../../protocol/addresses.js";
import type { Call } from "../../protocol/calls.js";
import { asksModel, usageOf } from "../../protocol/calls.js";
import type { EventOf, NodeEvent, RunEvent } from "../../protocol/events.js";
import type { JudgeReply } from "../../protocol/host.js";
import { learnedOf } from "../../protocol/judgements.js";
import type { TokenUsage } from "../../protocol/usage.js";
import { addSpent, nothingSpent } from "../../protocol/usage.js";
import {
  type Entry,
  type EntryKind,
  type EntryStatus,
  isSession,
  lineage,
  replyDetailsOf,
} from "./entry.js";
import { describeVerdicts } from "./verdicts.js";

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

function spend(entry: Entry, usage: TokenUsage): void {
  for (const { spent } of lineage(entry)) addSpent(spent, usage);
}

/** The entry of a call, and also the session or sift that it is a part of. */
function withOwner(entry: Entry): Entry[] {
  const isPart = entry.kind === "turn" || entry.kind === "batch";
  return isPart && entry.parent ? [entry, entry.parent] : [entry];
}

function setLiveText(entry: Entry, liveText: string | undefined): Entry {
  if (entry.liveText !== liveText) for (const it of withOwner(entry)) it.liveText = liveText;
  return entry;
}

export class RunTree {
  readonly entries = new Map<string, Entry>();
  readonly root: Entry;
  /** Absent until the latest start or resume comes to its end. */
  ending?: EventOf<"run.end">;
  /** The time of the latest event, on the entries' clock. */
  now = 0;
  /** The moment, in milliseconds since 1970, at which the entries' clock would have shown 0. */
  origin?: number;
  /** The workflow's nodes, by name. */
  readonly nodes: Map<string, Node>;
  readonly #checks: Set<Check>;
  /** The calls under way whose answers are held to a threshold. */
  readonly #deciding = new Map<Entry, { node: Node; questions: Questions }>();
  readonly #holders?: Map<string, string>;
  /** A resume does not journal an ending again if it is the same as the one before. */
  readonly #endings = new Map<Entry, EntryStatus>();

  /**
   * Without the definition, whatever lies within a `parallel` is put directly below it, and there are
   * no assertions or verdicts.
   */
  constructor(definition?: Definition) {
    const visits = definition ? allNodes(definition) : [];
    this.nodes = new Map(visits.map(({ name, node }) => [name, node]));
    this.#checks = new Set(visits.flatMap(({ node }) => checksOf(node)));
    this.#holders = definition && holdersIn(definition);
    this.root = this.#create("", "run", definition?.name ?? "");
  }

  /** Gives the entry that the event is about. */
  add(event: RunEvent): Entry {
    if (event.type === "run.start") return this.#startRun(event);
    this.origin ??= event.time;
    this.now = Math.max(this.now, event.time - this.origin);
    switch (event.type) {
      case "run.end":
        this.ending = event;
        return this.#end(this.root, event.terminated ? "terminated" : event.status, {
          error: event.error,
        });
      case "call.start":
        return this.#startCall(event);
      case "call.delta": {
        const entry = this.#at(event.address);
        return setLiveText(entry, (entry.liveText ?? "") + event.text);
      }
      case "call.retry": {
        const entry = setLiveText(this.#at(event.address), undefined);
        if (event.usage) spend(entry, event.usage);
        return Object.assign(entry, { retries: (entry.retries ?? 0) + 1 });
      }
      case "call.end":
        return this.#endCall(event);
      default:
        return this.#addNodeEvent(event);
    }
  }

  isCheck({ node = "", kind }: Entry): boolean {
    return kind === "assert" || this.#checks.has(this.nodes.get(node) as Node);
  }

  /** For a reader that gets no `call.delta` events, but asks for the text so far. */
  showLiveText(address: string, text: string): void {
    const entry = this.entries.get(address);
    if (entry?.status === "running") setLiveText(entry, text);
  }

  /** For a run whose process is known to have gone. */
  interrupt(): void {
    this.#endings.clear();
    this.#close(this.root, "interrupted");
  }

  #startRun({ workflow, resumed, time }: EventOf<"run.start">): Entry {
    if (resumed && this.root.status === "running") this.#close(this.root, "interrupted");
    this.origin = time - this.now;
    this.ending = undefined;
    this.root.label = workflow;
    return this.#reopen(this.root);
  }

  #addNodeEvent(event: EventOf<NodeEvent["type"]>): Entry {
    const { address } = event;
    switch (event.type) {
      case "node.start":
        return this.#reopen(this.#node(event));
      case "node.skip":
        return this.#end(this.#node(event), "skipped");
      case "node.end": {
        const entry = this.#node(event);
        const rejects = [...(entry.verdicts?.values() ?? [])].some(({ passed }) => !passed);
        const status = rejects && event.status === "complete" ? "rejected" : event.status;
        return this.#end(entry, status, { error: event.error, caught: event.caught });
      }
      case "route": {
        const { chosen, taken, fallback, confidence } = event;
        return Object.assign(this.#at(address), { route: { chosen, taken, fallback, confidence } });
      }
      case "wait.start":
        return Object.assign(this.#at(address), { wakeAt: event.wakeAt });
      case "map.start":
        return Object.assign(this.#at(address), { count: event.count });
      case "item.end":
        return this.#end(this.#at(indexAddress(address, event.index)), event.status, {
          error: event.error,
        });
      case "loop.round":
        return this.#end(this.#round(event), "complete");
      case "review":
        return event.accepted
          ? this.#end(this.#round(event), "complete")
          : this.#end(this.#round(event), "rejected", { reasons: event.reasons });
      case "review.start":
        return this.#round(event);
      case "check":
        return this.#assertion(event) ?? this.#round(event);
      case "tool.handled": {
        const { name, args, error: message } = event;
        const error = message === undefined ? undefined : { code: "tool_error", message, address };
        const details = { label: name, args, error };
        return this.#end(this.#at(address), error ? "failed" : "complete", details);
      }
      default:
        return this.#at(address);
    }
  }

  #startCall({ address, call, model }: EventOf<"call.start">): Entry {
    const entry = this.#reopen(this.#at(address));
    if (entry.node === undefined) this.#endings.delete(entry);
    for (const it of withOwner(entry)) describeCall(it, call, model);
    const node = this.nodes.get(call.node);
    if (node && call.kind === "judge" && (entry.kind === "batch" || this.isCheck(entry))) {
      this.#deciding.set(entry, { node, questions: call.request.questions });
    }
    return entry;
  }

  #endCall(event: EventOf<"call.end">): Entry {
    const entry = this.#reopen(this.#at(event.address));
    setLiveText(entry, undefined);
    const { model } = replyDetailsOf(event);
    const usage = event.status === "complete" ? usageOf(event, event.reply) : event.usage;
    if (usage && event.source !== "reused") spend(entry, usage);
    if (event.status === "complete" && !asksModel(event)) entry.answer = answerOf(event);
    if (event.kind === "judge" && event.source !== "reused")
      entry.learned = learnedOf(replyDetailsOf(event));
    for (const it of withOwner(entry)) {
      // A session is only reused or replayed if every one of its turns is.
      it.source = it !== entry && it.source === "host" ? "host" : event.source;
      if (event.status === "failed") it.rejected = event.rejected;
      else if (it.rejected !== undefined) it.rejected = undefined;
      if (model && !it.models?.includes(model)) it.models = [...(it.models ?? []), model];
    }
    const deciding = this.#deciding.get(entry);
    if (deciding && event.status === "complete") {
      const { node, questions } = deciding;
      Object.assign(entry, describeVerdicts(node, questions, event.reply as JudgeReply));
      this.#deciding.delete(entry);
    }
    if (entry.node !== undefined) return entry;
    const error = event.status === "failed" ? event.error : undefined;
    this.#end(entry, event.status, { error });
    // No event says that a delegate has ended. If its value is sent back, its next turn reopens it.
    const goesOn = event.status === "complete" && "toolCalls" in event.reply;
    if (entry.kind === "turn" && entry.parent?.kind === "delegate" && !goesOn) {
      this.#close(Object.assign(entry.parent, { error }), event.status);
    }
    return entry;
  }

  #create(address: string, kind: EntryKind, label: string, parent?: Entry): Entry {
    const spent = nothingSpent();
    const start = this.now;
    const status = "running";
    const entry: Entry = { address, kind, label, status, start, spent, parent, children: [] };
    if (parent) this.#reopen(parent).children.push(entry);
    this.entries.set(address, entry);
    return entry;
  }

  #node({ address, node, label, kind }: EventOf<"node.start" | "node.skip" | "node.end">): Entry {
    const known = this.entries.get(address);
    if (known) return known;
    const prefix = address.slice(0, -label.length);
    const holder = this.#holders?.get(node);
    let parent = this.#at(holder === undefined ? prefix.slice(0, -1) : prefix + holder);
    // Outside a `parallel`, nodes run one at a time, so an open one holds whatever starts next.
    while (!this.#holders && parent.kind !== "parallel") {
      const last = parent.children.at(-1);
      if (last?.status !== "running" || last.node === undefined) break;
      if (!isTransparent(last.kind as Node["node"])) break;
      parent = last;
    }
    return Object.assign(this.#create(address, kind, label, parent), { node });
  }

  #round({ address, round }: { address: string; round: number }): Entry {
    const isReview = isSession(this.#at(address));
    return this.#at(
      isReview ? partAddress(address, "review", round) : indexAddress(address, round),
    );
  }

  /** Undefined if the check is a node, which has an entry already. */
  #assertion(event: EventOf<"check">): Entry | undefined {
    const { node, index, passed } = event;
    const owner = this.nodes.get(node);
    const check = owner && checksOf(owner)[index];
    if (!check || !isAssertion(check)) return undefined;
    const round = this.#round(event);
    const address = checkId(round.address, index);
    const entry = this.entries.get(address) ?? this.#create(address, "assert", check.assert, round);
    return this.#end(entry, passed ? "complete" : "rejected", { node: checkId(node, index) });
  }

  /** Only nodes announce themselves. What any other entry is, its address tells. */
  #at(address: string): Entry {
    const known = this.entries.get(address);
    if (known) return known;
    const step = lastStep(address);
    if (step.kind === "name") return this.#delegate(address, step.name, step.owner);
    if (step.kind === "approval")
      return this.#create(address, "ask", "approval", this.#at(step.owner));
    if (step.kind === "tool") {
      return this.#create(address, "tool-call", "", this.#at(lastStep(step.owner).owner));
    }
    const parent = this.#at(step.owner);
    const repeated = parent.kind === "map" ? "item" : "round";
    const kind = step.kind === "index" ? repeated : (step.kind as EntryKind);
    return this.#create(address, kind, `${kind} ${step.index}`, parent);
  }

  /** `starter` is the tool call that started it, or one task of that call's script. */
  #delegate(address: string, agent: string, starter: string): Entry {
    const { kind, owner } = lastStep(starter);
    const parent = this.#at(kind === "task" ? owner : starter);
    parent.label ||= kind === "task" ? EVAL_TOOL : TASK_TOOL;
    return this.#create(address, "delegate", agent, parent);
  }

  #reopen(entry: Entry): Entry {
    for (let at: Entry | undefined = entry; at && at.status !== "running"; at = at.parent) {
      Object.assign(at, { status: "running", end: undefined });
    }
    return entry;
  }

  #end(entry: Entry, status: EntryStatus, details?: Partial<Entry>): Entry {
    this.#endings.set(entry, status);
    return this.#close(Object.assign(entry, details), status);
  }

  #close(entry: Entry, status: EntryStatus): Entry {
    for (const child of entry.children) {
      if (child.status !== "running") continue;
      // A delegate that gave its value is closed already, so a script has gone on without this one.
      const isLost = child.kind === "delegate" && status === "complete";
      this.#close(child, isLost ? "failed" : (this.#endings.get(child) ?? status));
    }
    return Object.assign(entry, { status, end: this.now });
  }
}

function answerOf({ reply, by }: EventOf<"call.end"> & { status: "complete" }): Entry["answer"] {
  return "deadline" in reply ? { expired: true } : { by };
}

function describeCall(entry: Entry, call: Call, model: string | undefined): void {
  if (call.kind === "tool") {
    entry.args = call.request.args;
    if (entry.kind === "tool-call") entry.label = call.request.tool;
    else entry.tools = [call.request.tool];
  } else if (call.kind === "ask") {
    // Until the tool's own call starts, only its approval tells what it is.
    const { tool: label, args } = (call.request.state ?? {}) as JsonObject;
    if (call.approves && entry.parent) Object.assign(entry.parent, { label, args });
  } else {
    entry.requestedModel = model ?? call.request.model;
  }
  if (call.kind === "agent" && isSession(entry)) {
    entry.agent = call.request.agent;
    entry.tools = call.request.tools.map(({ name }) => name);
  }
}
