// The replies of an earlier run, for a new one to take wherever it would ask the same thing.

import { createHash } from "node:crypto";
import type { Call, Reply } from "../protocol/calls.js";
import { asksModel } from "../protocol/calls.js";
import type { EventOf, RunEvent } from "../protocol/events.js";
import { misfit } from "../schema/fit.js";

const LONGEST_TEXT = 200;
/** Of large values only, such as a state that many requests hold. */
const fingerprints = new WeakMap<object, string>();

/** Short, and the same for equal JSON whatever the order of its keys. */
function fingerprint(value: unknown): string {
  if (typeof value !== "object" || value === null) return shortened(JSON.stringify(value ?? null));
  let known = fingerprints.get(value);
  if (known === undefined) {
    const parts = Array.isArray(value)
      ? value.map(fingerprint)
      : Object.entries(value)
          .filter(([, member]) => member !== undefined)
          .map(([key, member]) => `${JSON.stringify(key)}:${fingerprint(member)}`)
          .sort();
    known = shortened(Array.isArray(value) ? `[${parts}]` : `{${parts}}`);
    if (known.startsWith("#")) fingerprints.set(value, known);
  }
  return known;
}

function shortened(text: string): string {
  if (text.length <= LONGEST_TEXT) return text;
  return `#${createHash("sha256").update(text).digest("base64")}`;
}

function keyOf({ node, kind, request }: Call, model: string | undefined): string {
  return fingerprint([node, kind, model, request]);
}

export class ReusableReplies {
  /** By request, then by the address at which the earlier run got the reply. */
  readonly #replies = new Map<string, Map<string, Reply>>();

  constructor(events: Iterable<RunEvent>) {
    const started = new Map<string, EventOf<"call.start">>();
    for (const event of events) {
      if (event.type === "call.start") started.set(event.address, event);
      if (event.type !== "call.end") continue;
      const start = started.get(event.address);
      started.delete(event.address);
      if (!start || event.status !== "complete" || !asksModel(event)) continue;
      const key = keyOf(start.call, start.model);
      this.#replies.set(key, (this.#replies.get(key) ?? new Map()).set(event.address, event.reply));
    }
  }

  /** The reply that the same request got at the same address. It serves only once. */
  takeOwn(call: Call, model: string | undefined): Reply | undefined {
    return this.#take(call, this.#replies.get(keyOf(call, model)), call.address);
  }

  /** As `takeOwn`, or else the earliest that the same node got for the same request elsewhere. */
  takeAny(call: Call, model: string | undefined): Reply | undefined {
    const replies = this.#replies.get(keyOf(call, model));
    const [first = call.address] = replies?.keys() ?? [];
    return this.#take(call, replies, call.address) ?? this.#take(call, replies, first);
  }

  #take(call: Call, replies: Map<string, Reply> | undefined, address: string): Reply | undefined {
    const reply = replies?.get(address);
    // A value that was sent back for repair then would fail a call that has no turn left for that.
    if (reply && "value" in reply && misfit(call.demands, reply.value, "It")) return undefined;
    replies?.delete(address);
    return reply;
  }
}
