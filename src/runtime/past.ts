// What a run's journal says has already happened, arranged for replaying it.

import type { Budget } from "../generated/workflow.js";
import { indexAddress } from "../protocol/addresses.js";
import type { Call } from "../protocol/calls.js";
import { usageOf } from "../protocol/calls.js";
import type { EventOf, NodeEvent, RunEvent } from "../protocol/events.js";
import type { TokenUsage } from "../protocol/usage.js";
import { misfit } from "../schema/fit.js";
import type { Meter } from "./meter.js";

export interface PastCall {
  /** The latest start: a call that is tried again has several. */
  start: EventOf<"call.start">;
  end?: EventOf<"call.end">;
  /** The attempts that gave a reply or an error, over all its starts. */
  attempts: number;
  /** Set on a side effect whose retry was cancelled, which leaves it as it stood before. */
  retryCancelled?: true;
}

/**
 * - `settled`: it has a reply, or an error that the workflow went on with.
 * - `open`: a question that nobody has answered.
 * - `unknown`: a tool that is not repeatable, and may or may not have done its work.
 * - `unfit`: such a tool did its work, but what it returned ended the run.
 * - `failed`: such a tool threw, and nothing catches its error. It runs again only when asked to.
 * - `unfinished`: it is safe to make again.
 */
export type Standing = "settled" | "open" | "unknown" | "unfit" | "failed" | "unfinished";

export function standingOf({ start: { call, repeatable }, end }: PastCall): Standing {
  const once = repeatable === false;
  switch (end?.status) {
    case "complete":
      if (!once || call.caught || !("value" in end.reply)) return "settled";
      return misfit(call.demands, end.reply.value, "It") ? "unfit" : "settled";
    case "failed":
      if (call.caught) return "settled";
      if (!once) return "unfinished";
      return end.error.code === "invalid_reply" ? "unfit" : "failed";
    case "waiting":
      return call.kind === "ask" ? "open" : "unknown";
    case "cancelled":
      return "unfinished";
    case undefined:
      // Asking it again would move its deadline.
      if (call.kind === "ask" && call.deadline !== undefined) return "open";
      return once ? "unknown" : "unfinished";
  }
}

/** Within one walk of a workflow, no two node events have the same key. */
function keyOf(event: { type: string; address: string; round?: number; index?: number }): string {
  return `${event.type} ${event.address} ${event.round ?? ""} ${event.index ?? ""}`;
}

/** The part of a node event that may differ from one walk to the next. */
function outcomeOf(event: NodeEvent): string {
  return "status" in event ? event.status + (event.error?.message ?? "") : "";
}

/** Which way the walk went at this event, if it had a choice. No later walk may go another. */
function choiceOf(event: NodeEvent): [place: string, way: unknown] | undefined {
  switch (event.type) {
    case "node.start":
    case "node.skip":
      return [event.address, event.type];
    case "node.end":
      return event.caught || event.status === "complete" ? [keyOf(event), event.status] : undefined;
    case "route":
      return [keyOf(event), event.taken];
    case "map.start":
      return [keyOf(event), event.count];
    case "loop.round":
      return [keyOf(event), event.done];
    case "review":
      return [keyOf(event), event.accepted];
    default:
      return undefined;
  }
}

export class Past {
  readonly calls = new Map<string, PastCall>();
  /** How each node last completed or failed by itself, by its address. */
  readonly nodeEnds = new Map<string, EventOf<"node.end">>();
  /** The addresses of the items of maps that last ended by failing. */
  readonly failedItems = new Set<string>();
  /** The tool calls that the engine answered by itself, by their addresses. */
  readonly handled = new Map<string, EventOf<"tool.handled">>();
  /** The waits that have begun, by their addresses. */
  readonly waits = new Map<string, EventOf<"wait.start">>();
  /** The limits of the latest start or resume. */
  budget: Budget = {};
  /** Absent if the latest start or resume never came to its end. */
  ending?: EventOf<"run.end">;
  readonly #nodeEvents = new Map<string, string>();
  readonly #choices = new Map<string, unknown>();
  readonly #beforeRetry = new Map<string, PastCall>();
  readonly #spent: [TokenUsage, Call][] = [];
  #reviews = 0;

  constructor(events: Iterable<RunEvent> = []) {
    for (const event of events) this.add(event);
  }

  has(event: NodeEvent): boolean {
    return this.#nodeEvents.get(keyOf(event)) === outcomeOf(event);
  }

  /** Whether the first walk that came to this event's place went another way there. */
  contradicts(event: NodeEvent): boolean {
    const [place = "", way] = choiceOf(event) ?? [];
    return this.#choices.has(place) && this.#choices.get(place) !== way;
  }

  /** Undefined if no walk has come to the node. */
  wayAt(address: string): "node.start" | "node.skip" | undefined {
    return this.#choices.get(address) as "node.start" | "node.skip" | undefined;
  }

  /** What the first walk chose at such an event: see `choiceOf`. */
  choiceAt(place: { type: NodeEvent["type"]; address: string; round?: number }): unknown {
    return this.#choices.get(keyOf(place));
  }

  reached(type: "review.start" | "loop.waited", address: string, round: number): boolean {
    return this.#nodeEvents.has(keyOf({ type, address, round }));
  }

  /** The calls that reused an earlier run's reply. */
  reused(): PastCall[] {
    return [...this.calls.values()].filter(({ end }) => end?.source === "reused");
  }

  /** Puts all that the run has used so far on a new meter. */
  charge(meter: Meter): void {
    const paid: Call[] = [];
    for (const { start, end } of this.calls.values()) {
      if (end?.source !== "reused") paid.push(start.call);
    }
    meter.restore(paid, this.#reviews);
    for (const [usage, call] of this.#spent) meter.add(usage, call);
  }

  add(event: RunEvent): void {
    switch (event.type) {
      case "run.start":
        this.budget = event.budget;
        this.ending = undefined;
        break;
      case "run.end":
        this.ending = event;
        break;
      case "call.start": {
        const earlier = this.calls.get(event.address);
        if (earlier && event.repeatable === false) this.#beforeRetry.set(event.address, earlier);
        this.calls.set(event.address, { start: event, attempts: earlier?.attempts ?? 0 });
        break;
      }
      case "call.delta":
        break;
      case "call.retry":
      case "call.end":
        this.#addAttempt(this.calls.get(event.address) as PastCall, event);
        break;
      default:
        this.#addNodeEvent(event);
    }
  }

  #addNodeEvent(event: EventOf<NodeEvent["type"]>): void {
    this.#nodeEvents.set(keyOf(event), outcomeOf(event));
    const choice = choiceOf(event);
    if (choice && !this.#choices.has(choice[0])) this.#choices.set(...choice);
    if (event.type === "review.start") this.#reviews++;
    if (event.type === "item.end") {
      const item = indexAddress(event.address, event.index);
      if (event.status === "failed") this.failedItems.add(item);
      else this.failedItems.delete(item);
    }
    if (event.type === "wait.start") this.waits.set(event.address, event);
    if (event.type === "tool.handled") this.handled.set(event.address, event);
    if (event.type !== "node.end" || event.error?.code === "replay_mismatch") return;
    if (event.status === "complete" || event.error) this.nodeEnds.set(event.address, event);
  }

  #addAttempt(past: PastCall, event: EventOf<"call.retry" | "call.end">): void {
    if (event.type === "call.end") past.end = event;
    const before = past.end?.status === "cancelled" && this.#beforeRetry.get(event.address);
    if (before && standingOf(before) !== "unfinished")
      Object.assign(past, { end: before.end, retryCancelled: true });
    if (event.type === "call.retry" || event.status === "failed" || event.status === "complete")
      past.attempts++;
    const usage =
      "reply" in event ? event.source === "host" && usageOf(event, event.reply) : event.usage;
    if (usage) this.#spent.push([usage, past.start.call]);
  }
}
