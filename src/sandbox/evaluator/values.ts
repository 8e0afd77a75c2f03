// The evaluator's values: JSON, `undefined` and the numbers that JSON lacks. None is ever changed.
import { isObject, type Json, type JsonObject } from "../../base/json.js";

/** A few milliseconds of work. Each item and each few characters cost a step, so it bounds sizes too. */
const STEPS = 20_000;
const CHARACTERS_PER_STEP = 16;
/** Well below the depth at which QuickJS refuses a result. */
const MOST_LEVELS = 50;

// Made once, as taking a stack trace costs more than most code does.
const HANDED_OVER = new Error("This is left to QuickJS");

export function handOver(): never {
  throw HANDED_OVER;
}

/** One call of a code node. */
export class Evaluation {
  /** Functions cannot recurse or outlive their call, so each variable needs just one slot. */
  readonly slots: unknown[] = [];
  #stepsLeft = STEPS;

  spend(steps: number): void {
    this.#stepsLeft -= steps;
    if (this.#stepsLeft < 0) handOver();
  }

  /** Pays for going through a text, and gives it. */
  text(value: unknown): string {
    if (typeof value !== "string") handOver();
    this.spend(1 + value.length / CHARACTERS_PER_STEP);
    return value;
  }

  /** Pays for going through a list, and gives it. */
  list(value: unknown): unknown[] {
    if (!Array.isArray(value)) handOver();
    this.spend(1 + value.length);
    return value;
  }

  /** Pays for going through an object, and gives its keys. */
  keys(value: unknown): string[] {
    return this.list(isObject(value) ? Object.keys(value) : handOver()) as string[];
  }

  /** What `String(value)` gives. */
  show(value: unknown): string {
    return this.text(isPrimitive(value) ? String(value) : handOver());
  }

  equal(left: unknown, right: unknown): boolean {
    if (typeof left === "string" && typeof right === "string") {
      return left.length === right.length && this.text(left) === right;
    }
    // Two keys of the state may share an object here, but never do in QuickJS's copy.
    return isPrimitive(left) || isPrimitive(right) ? left === right : handOver();
  }

  /** `target[key]`, unless that would come from a prototype. */
  property(target: unknown, key: unknown): unknown {
    if (isObject(target)) {
      const name = typeof key === "string" ? this.text(key) : this.show(key);
      if (Object.hasOwn(target, name)) return target[name];
      return name in Object.prototype ? handOver() : undefined;
    }
    if (typeof target !== "string" && !Array.isArray(target)) handOver();
    if (key === "length") return target.length;
    const index = Number.isInteger(key) ? (key as number) : handOver();
    return index >= 0 && index < target.length ? target[index] : undefined;
  }

  /** A copy, as if it had been through JSON text. */
  result(value: unknown, depth = 0): Json {
    if (typeof value === "string") return this.text(value);
    if (typeof value === "boolean" || value === null) return value;
    // Adding 0 turns -0 into 0.
    if (typeof value === "number") return Number.isFinite(value) ? value + 0 : handOver();
    if (depth > MOST_LEVELS) handOver();
    if (Array.isArray(value)) {
      return this.list(value).map((item) => this.result(item ?? null, depth + 1));
    }
    const copy: JsonObject = {};
    for (const key of this.keys(value)) {
      const child = (value as JsonObject)[key];
      if (child !== undefined) put(copy, this.text(key), this.result(child, depth + 1));
    }
    return copy;
  }
}

function isPrimitive(value: unknown): boolean {
  return typeof value !== "object" || value === null;
}

export function number(value: unknown): number {
  return typeof value === "number" ? value : handOver();
}

/** Adds a key to an object that is being built. */
export function put(object: Record<string, unknown>, key: string, value: unknown): void {
  // Node makes room for every index below a key that is a number, which no step pays for.
  if (key === "__proto__" || /^\d/.test(key)) handOver();
  object[key] = value;
}
