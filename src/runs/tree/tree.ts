// Folds a run's events, live or stored, into a tree with one entry for each address.

import type { Check, Definition, Node } from "../../language/definition.js";
import { allNodes, checksOf, isAssertion } from "../../language/nodes.js";
import type { Questions } from "../../language/questions.js";
import { checkId, indexAddress } from "../../protocol/addresses.js";
import { asksModel, usageOf } from "../../protocol/calls.js";
import type { EventOf, NodeEvent, RunEvent } from "../../protocol/events.js";
import type { JudgeReply } from "../../protocol/host.js";
import { learnedOf } from "../../protocol/judgements.js";
import { answerOf, describeCall, setLiveText, spend, withOwner } from "./calls.js";
import { type Entry, replyDetailsOf } from "./entry.js";
import { EntryTable } from "./entry-table.js";
import { describeVerdicts } from "./verdicts.js";

export class RunTree {
  readonly entries: Map<string, Entry>;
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
  readonly #table: EntryTable;

  /**
   * Without the definition, whatever lies within a `parallel` is put directly below it, and there are
   * no assertions or verdicts.
   */
  constructor(definition?: Definition) {
    const visits = definition ? allNodes(definition) : [];
    this.nodes = new Map(visits.map(({ name, node }) => [name, node]));
    this.#checks = new Set(visits.flatMap(({ node }) => checksOf(node)));
    this.#table = new EntryTable(definition, () => this.now);
    this.entries = this.#table.entries;
    this.root = this.#table.create("", "run", definition?.name ?? "");
  }

  /** Gives the entry that the event is about. */
  add(event: RunEvent): Entry {
    if (event.type === "run.start") return this.#startRun(event);
    this.origin ??= event.time;
    this.now = Math.max(this.now, event.time - this.origin);
    switch (event.type) {
      case "run.end":
        this.ending = event;
        return this.#table.end(this.root, event.terminated ? "terminated" : event.status, {
          error: event.error,
        });
      case "call.start":
        return this.#startCall(event);
      case "call.delta": {
        const entry = this.#table.at(event.address);
        return setLiveText(entry, (entry.liveText ?? "") + event.text);
      }
      case "call.retry": {
        const entry = setLiveText(this.#table.at(event.address), undefined);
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
    this.#table.endings.clear();
    this.#table.close(this.root, "interrupted");
  }

  #startRun({ workflow, resumed, time }: EventOf<"run.start">): Entry {
    if (resumed && this.root.status === "running") this.#table.close(this.root, "interrupted");
    this.origin = time - this.now;
    this.ending = undefined;
    this.root.label = workflow;
    return this.#table.reopen(this.root);
  }

  #addNodeEvent(event: EventOf<NodeEvent["type"]>): Entry {
    const { address } = event;
    switch (event.type) {
      case "node.start":
        return this.#table.reopen(this.#table.node(event));
      case "node.skip":
        return this.#table.end(this.#table.node(event), "skipped");
      case "node.end": {
        const entry = this.#table.node(event);
        const rejects = [...(entry.verdicts?.values() ?? [])].some(({ passed }) => !passed);
        const status = rejects && event.status === "complete" ? "rejected" : event.status;
        return this.#table.end(entry, status, { error: event.error, caught: event.caught });
      }
      case "route": {
        const { chosen, taken, fallback, confidence } = event;
        return Object.assign(this.#table.at(address), {
          route: { chosen, taken, fallback, confidence },
        });
      }
      case "wait.start":
        return Object.assign(this.#table.at(address), { wakeAt: event.wakeAt });
      case "map.start":
        return Object.assign(this.#table.at(address), { count: event.count });
      case "item.end":
        return this.#table.end(this.#table.at(indexAddress(address, event.index)), event.status, {
          error: event.error,
        });
      case "loop.round":
        return this.#table.end(this.#table.round(event), "complete");
      case "review":
        return event.accepted
          ? this.#table.end(this.#table.round(event), "complete")
          : this.#table.end(this.#table.round(event), "rejected", { reasons: event.reasons });
      case "review.start":
        return this.#table.round(event);
      case "check":
        return this.#assertion(event) ?? this.#table.round(event);
      case "tool.handled": {
        const { name, args, error: message } = event;
        const error = message === undefined ? undefined : { code: "tool_error", message, address };
        const details = { label: name, args, error };
        return this.#table.end(this.#table.at(address), error ? "failed" : "complete", details);
      }
      default:
        return this.#table.at(address);
    }
  }

  #startCall({ address, call, model }: EventOf<"call.start">): Entry {
    const entry = this.#table.reopen(this.#table.at(address));
    if (entry.node === undefined) this.#table.endings.delete(entry);
    for (const it of withOwner(entry)) describeCall(it, call, model);
    const node = this.nodes.get(call.node);
    if (node && call.kind === "judge" && (entry.kind === "batch" || this.isCheck(entry))) {
      this.#deciding.set(entry, { node, questions: call.request.questions });
    }
    return entry;
  }

  #endCall(event: EventOf<"call.end">): Entry {
    const entry = this.#table.reopen(this.#table.at(event.address));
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
    this.#table.end(entry, event.status, { error });
    // No event says that a delegate has ended. If its value is sent back, its next turn reopens it.
    const goesOn = event.status === "complete" && "toolCalls" in event.reply;
    if (entry.kind === "turn" && entry.parent?.kind === "delegate" && !goesOn) {
      this.#table.close(Object.assign(entry.parent, { error }), event.status);
    }
    return entry;
  }

  /** Undefined if the check is a node, which has an entry already. */
  #assertion(event: EventOf<"check">): Entry | undefined {
    const { node, index, passed } = event;
    const owner = this.nodes.get(node);
    const check = owner && checksOf(owner)[index];
    if (!check || !isAssertion(check)) return undefined;
    const round = this.#table.round(event);
    const address = checkId(round.address, index);
    const entry =
      this.entries.get(address) ?? this.#table.create(address, "assert", check.assert, round);
    return this.#table.end(entry, passed ? "complete" : "rejected", { node: checkId(node, index) });
  }
}
