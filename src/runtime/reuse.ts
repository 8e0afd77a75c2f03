// The replies of an earlier run, for a new one to take wherever it would ask the same thing.

import { createHash } from "node:crypto";
import { DocketError } from "../base/errors.js";
import { didYouMean, quote } from "../base/wording.js";
import type { Definition, Node } from "../language/definition.js";
import { innerNodes } from "../language/nodes.js";
import type { Call, Reply } from "../protocol/calls.js";
import { asksModel } from "../protocol/calls.js";
import type { EventOf, RunEvent } from "../protocol/events.js";
import type { ReplyDetails } from "../protocol/host.js";
import { isLearned } from "../protocol/model-names.js";
import type { RunHeader } from "../protocol/run-record.js";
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

export function checkRedo(redo: string[], reuse: string | undefined, definition: Definition): void {
  function refuse(message: string): never {
    throw new DocketError("invalid_argument", message);
  }

  if (!Array.isArray(redo)) refuse(`"redo" must be a list of labels, but is ${quote(redo)}.`);
  if (reuse === undefined) refuse("To redo a node, also name the run to reuse.");
  const names = [...namesIn(definition.steps, "").keys()];
  for (const label of redo) {
    if (names.some((name) => isNamed(name, label))) continue;
    refuse(`There is no node ${quote(label)} to redo.${didYouMean(String(label), names)}`);
  }
}

/** A label means each node that has it. `child/find` means only the one in that child workflow. */
const isNamed = (name: string, label: string): boolean => `/${name}`.endsWith(`/${label}`);

/** By each node's name, as a call's `node` has it: that name, and those of the nodes inside. */
function namesIn(nodes: readonly Node[], prefix: string): Map<string, string[]> {
  const names = new Map<string, string[]>();
  for (const node of nodes) {
    const name = prefix + node.label;
    const inner =
      node.node === "workflow"
        ? namesIn(node.workflow.steps, `${name}/`)
        : namesIn(innerNodes(node), prefix);
    names.set(name, [name, ...inner.keys()]);
    for (const entry of inner) names.set(...entry);
  }
  return names;
}

/** The names of the nodes with these labels, and of all the nodes inside them. */
function redoneIn({ definition, redo = [] }: Pick<RunHeader, "definition" | "redo">): Set<string> {
  const named = [...namesIn(definition.steps, "")].filter(([name]) =>
    redo.some((label) => isNamed(name, label)),
  );
  return new Set(named.flatMap(([, inside]) => inside));
}

export class ReusableReplies {
  /** By request, then by the address at which the earlier run got the reply. */
  readonly #replies = new Map<string, Map<string, Reply>>();

  /** `header` is the new run's. */
  constructor(events: Iterable<RunEvent>, header?: Pick<RunHeader, "definition" | "redo">) {
    const redone = header?.redo && redoneIn(header);
    const started = new Map<string, EventOf<"call.start">>();
    for (const event of events) {
      if (event.type === "call.start") started.set(event.address, event);
      if (event.type !== "call.end") continue;
      const start = started.get(event.address);
      started.delete(event.address);
      if (!start || event.status !== "complete" || !asksModel(event)) continue;
      // It cost nothing, and must not pass for the real judge in a run that has no learned one.
      if (isLearned((event.reply as ReplyDetails).model)) continue;
      if (redone?.has(start.call.node)) continue;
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
