import { type Json, type JsonObject, setOwn } from "../base/json.js";
import type { StateView } from "../language/state-paths.js";

type Locals = Iterable<[string, Json]> & { get(key: string): Json | undefined };

/** An item and its index. Each item of a map has these, and a `Map` costs many times as much. */
class ItemLocals implements Locals {
  constructor(
    private readonly name: string,
    private readonly item: Json,
    private readonly index: number,
  ) {}

  get(key: string): Json | undefined {
    if (key === this.name) return this.item;
    return key.endsWith("_index") && key === `${this.name}_index` ? this.index : undefined;
  }

  *[Symbol.iterator](): Iterator<[string, Json]> {
    yield [this.name, this.item];
    yield [`${this.name}_index`, this.index];
  }
}

/**
 * The state of one scope: its own writes over its parent's. Values are never changed and nothing is
 * copied, so a step costs the same however much state there is.
 */
export class State implements StateView {
  readonly writes = new Map<string, Json>();

  constructor(
    private readonly parent?: State,
    /** Keys such as `item`, which can be read in this scope and never leave it. */
    private readonly locals?: Locals,
  ) {}

  static of(object: JsonObject): State {
    return new State(undefined, new Map(Object.entries(object)));
  }

  get(key: string): Json | undefined {
    for (let scope: State | undefined = this; scope; scope = scope.parent) {
      const written = scope.writes.get(key);
      const value = written === undefined ? scope.locals?.get(key) : written;
      if (value !== undefined) return value;
    }
    return undefined;
  }

  set(key: string, value: Json): void {
    this.writes.set(key, value);
  }

  /** A scope whose writes stay its own until it is committed. */
  fork(local?: [key: string, value: Json]): State {
    return new State(this, local && new Map([local]));
  }

  forItem(name: string, item: Json, index: number): State {
    return new State(this, new ItemLocals(name, item, index));
  }

  commit(): void {
    for (const [key, value] of this.writes) this.parent?.set(key, value);
  }

  toObject(): JsonObject {
    const object = this.parent?.toObject() ?? {};
    for (const [key, value] of this.locals ?? []) setOwn(object, key, value);
    for (const [key, value] of this.writes) setOwn(object, key, value);
    return object;
  }
}

export const isEngineKey = (key: string): boolean => key.includes("$");

export function withoutEngineKeys(object: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !isEngineKey(key)));
}
