import jsonPatch from "fast-json-patch";
import type { Json } from "../base/json.js";
import type { Retry } from "../generated/workflow.js";
import type { Definition, Node } from "../language/definition.js";
import { valueKey } from "../language/nodes.js";
import { prefixInside } from "../protocol/addresses.js";
import type { Call, Reply } from "../protocol/calls.js";
import type { NodeEvent, PatchOperation } from "../protocol/events.js";
import { pointer } from "../schema/references.js";
import type { KeptSessions } from "./agent/session.js";
import type { Cancellation } from "./cancellation.js";
import type { Port } from "./port.js";
import { checkSize, sizeOf } from "./size.js";
import type { Slots } from "./slots.js";
import type { State } from "./state.js";
import { Escalated } from "./stops.js";

/** Where in a run a block is being walked. */
export interface Context {
  port: Port;
  cancellation: Cancellation;
  /** What the addresses here start with, such as `research[2]/`. */
  prefix: string;
  /** Whether something further out takes a failure. */
  caught: boolean;
  /** Those of the nearest loop or verify. */
  sessions?: KeptSessions;
  /** Those of the nearest map or parallel, of which this block holds one. */
  slots?: Slots;
}

/** The context of a block inside the part at `address`, such as one item or one round. */
export function inside(context: Context, address: string): Context {
  // Written out, because a spread of objects of several shapes is slow, and a map does this for each item.
  const { port, cancellation, caught, sessions, slots } = context;
  return { port, cancellation, prefix: prefixInside(address), caught, sessions, slots };
}

/** Runs a node or a block. Gives the (last) node's value, if it ran and has one. */
export type Step = (state: State, context: Context) => Promise<Json | undefined>;

/** What one kind of node does. Gives the node's value, if it has one. */
export type Behaviour = (frame: Frame) => Promise<Json | undefined>;

/** What a kind of node uses, once for each node, to prepare its behaviour. */
export interface Compiler {
  definition: Definition;
  block(nodes: Node[]): Step;
  /** The compiler for the workflow that the node with this label runs. */
  child(label: string, definition: Definition): Compiler;
}

type Without<T, Key extends PropertyKey> = T extends unknown ? Omit<T, Key> : never;
type CallOf<Kind> = Extract<Call, { kind: Kind }>;

/** A larger value is replaced whole, as its differences could take far more room than it does. */
const MOST_COMPARED = 100_000;

/** One execution of one node. */
export class Frame {
  /** The node's own writes so far. Only kept when somebody listens. */
  readonly patch: PatchOperation[] = [];

  constructor(
    readonly node: Node,
    /** The label with its parents', such as `child/find`. */
    readonly name: string,
    readonly address: string,
    readonly state: State,
    readonly context: Context,
  ) {}

  write(key: string, value: Json, state = this.state): void {
    checkSize(key, value);
    if (this.context.port.emit) this.#notePatch(pointer([key]), state.get(key), value);
    state.set(key, value);
  }

  #notePatch(path: string, before: Json | undefined, value: Json): void {
    if (before === undefined || sizeOf([value]).values > MOST_COMPARED) {
      this.patch.push({ op: before === undefined ? "add" : "replace", path, value });
      return;
    }
    if (typeof value !== "object") {
      if (value !== before) this.patch.push({ op: "replace", path, value });
      return;
    }
    for (const operation of jsonPatch.compare({ _: before }, { _: value })) {
      this.patch.push({ ...operation, path: path + operation.path.slice(2) } as PatchOperation);
    }
  }

  /** Writes the node's value, and a judge's answers beside it, if the node has a key for them. */
  keep(value: Json, answers?: Json): Json {
    const key = valueKey(this.node);
    if (key === undefined) return value;
    this.write(key, value);
    if (answers !== undefined) this.write(`${key}$answers`, answers);
    return value;
  }

  /** Takes the event over, and adds where it happened. */
  emit(event: Without<NodeEvent, "address" | "node">, address = this.address): void {
    const { port } = this.context;
    if (!port.emit) return;
    const placed = event as NodeEvent;
    placed.address = address;
    placed.node = this.name;
    port.emit(placed);
  }

  /** Makes a call at the node's own address, unless `details` says otherwise. */
  call<Kind extends Call["kind"]>(
    kind: Kind,
    request: CallOf<Kind>["request"],
    details?: Partial<CallOf<Kind>>,
    { port, cancellation, caught, slots } = this.context,
  ): Promise<Reply<CallOf<Kind>>> {
    const { address, node } = this;
    const call = {
      kind,
      address,
      label: node.label,
      node: this.name,
      nodeAddress: address,
      caught,
      request,
    } as CallOf<Kind>;
    const { timeout, retry } = node as { timeout?: string; retry?: Retry };
    if (timeout !== undefined) call.timeout = timeout;
    if (retry !== undefined) call.retry = retry;
    if (details) Object.assign(call, details);
    return port.call(call, cancellation, slots);
  }

  escalate(reason: string, kind: string | undefined, state = this.state): never {
    const { address, node } = this;
    throw new Escalated({
      address,
      label: node.label,
      ...(kind !== undefined && { kind }),
      reason,
      state: state.toObject(),
    });
  }
}
