// The operators, methods and functions that the evaluator knows. Each takes only the types for which
// the standard leaves engines no choice, and pays before it works.
import type { JsonObject } from "../../base/json.js";
import { type Evaluation, handOver, number } from "./values.js";

function table<T>(entries: Record<string, T>): ReadonlyMap<string, T> {
  return new Map(Object.entries(entries));
}

type Operator = (run: Evaluation, left: unknown, right: unknown) => unknown;

function ordering(test: (left: number | string, right: number | string) => boolean): Operator {
  return (run, left, right) =>
    typeof left === "string"
      ? test(run.text(left), run.text(right))
      : test(number(left), number(right));
}

function looselyEqual(run: Evaluation, left: unknown, right: unknown): boolean {
  if (left === null || left === undefined || right === null || right === undefined) {
    return (left ?? null) === (right ?? null);
  }
  return typeof left === typeof right ? run.equal(left, right) : handOver();
}

export const OPERATORS = table<Operator>({
  "===": (run, left, right) => run.equal(left, right),
  "!==": (run, left, right) => !run.equal(left, right),
  "==": looselyEqual,
  "!=": (run, left, right) => !looselyEqual(run, left, right),
  "<": ordering((left, right) => left < right),
  "<=": ordering((left, right) => left <= right),
  ">": ordering((left, right) => left > right),
  ">=": ordering((left, right) => left >= right),
  "+": (run, left, right) =>
    typeof left === "string" || typeof right === "string"
      ? run.show(left) + run.show(right)
      : number(left) + number(right),
  "-": (_, left, right) => number(left) - number(right),
  "*": (_, left, right) => number(left) * number(right),
  // Only dividing by it could tell -0, which JSON text turns into 0.
  "/": (_, left, right) => number(left) / (number(right) || handOver()),
  "%": (_, left, right) => number(left) % number(right),
});

export const UNARY_OPERATORS = table<(value: unknown) => unknown>({
  "!": (value) => !value,
  "-": (value) => -number(value),
  typeof: (value) => typeof value,
});

export type Callback = (...args: unknown[]) => unknown;
type Iteration = (list: unknown[], callback: Callback, rest: unknown[], run: Evaluation) => unknown;

/** The methods of lists whose first argument is a function. That pays for each of its calls. */
export const ITERATIONS = table<Iteration>({
  map: (list, callback) => list.map(callback),
  filter: (list, callback) => list.filter(callback),
  some: (list, callback) => list.some(callback),
  every: (list, callback) => list.every(callback),
  find: (list, callback) => list.find(callback),
  findIndex: (list, callback) => list.findIndex(callback),
  flatMap: (list, callback, _, run) => concat(run, list.map(callback)),
  reduce: (list, callback, rest) => (rest.length > 0 ? list.reduce(callback, rest[0]) : handOver()),
});

function concat(run: Evaluation, parts: unknown[]): unknown[] {
  return parts.flatMap((part) => (Array.isArray(part) ? run.list(part) : [part]));
}

/** An index that every engine holds as a small integer. */
function index(value: unknown): number | undefined {
  return value === undefined || value === (number(value) | 0) ? value : handOver();
}

function only(args: unknown[]): unknown {
  return args.length === 1 ? args[0] : handOver();
}

function indexOf(run: Evaluation, list: unknown[], args: unknown[]): number {
  const wanted = only(args);
  if (Number.isNaN(wanted)) handOver();
  return list.findIndex((item) => run.equal(item, wanted));
}

type Method<Self> = (run: Evaluation, self: Self, args: unknown[]) => unknown;

/** The caller pays for going through the list once. */
export const LIST_METHODS = table<Method<unknown[]>>({
  at: (_, list, [at]) => list.at(index(at) ?? 0),
  concat: (run, list, args) => concat(run, [list, ...args]),
  includes: (run, list, args) => indexOf(run, list, args) >= 0,
  indexOf,
  join(run, list, [separator = ","]) {
    const between = run.text(separator);
    run.spend(list.length * between.length);
    return list.map((item) => run.show(item ?? "")).join(between);
  },
  slice: (_, list, [start, end]) => list.slice(index(start), index(end)),
});

const COMPARISONS_PER_STEP = 256;

/** What is searched for. At worst, all of it is compared at each place in the text. */
function needle(run: Evaluation, text: string, args: unknown[]): string {
  const wanted = run.text(only(args));
  run.spend((text.length * wanted.length) / COMPARISONS_PER_STEP);
  return wanted;
}

/** Letter case beyond ASCII depends on an engine's version of Unicode. */
function ascii(text: string): string {
  return /[^\0-\x7f]/.test(text) ? handOver() : text;
}

/** The caller pays for going through the text once. */
export const TEXT_METHODS = table<Method<string>>({
  includes: (run, text, args) => text.includes(needle(run, text, args)),
  indexOf: (run, text, args) => text.indexOf(needle(run, text, args)),
  startsWith: (run, text, args) => text.startsWith(run.text(only(args))),
  endsWith: (run, text, args) => text.endsWith(run.text(only(args))),
  slice: (_, text, [start, end]) => text.slice(index(start), index(end)),
  split(run, text, args) {
    // Each character may become an item.
    run.spend(text.length / 2);
    return run.list(text.split(needle(run, text, args)));
  },
  toLowerCase: (_, text) => ascii(text).toLowerCase(),
  toUpperCase: (_, text) => ascii(text).toUpperCase(),
  trim: (_, text) => text.trim(),
});

/** Engines differ in how many arguments a call may have. */
function numbers(args: unknown[]): number[] {
  return args.length <= 1000 ? args.map(number) : handOver();
}

export const FUNCTIONS = table<(run: Evaluation, args: unknown[]) => unknown>({
  "Array.isArray": (_, [value]) => Array.isArray(value),
  Boolean: (_, [value]) => Boolean(value),
  "Math.abs": (_, [value]) => Math.abs(number(value)),
  "Math.ceil": (_, [value]) => Math.ceil(number(value)),
  "Math.floor": (_, [value]) => Math.floor(number(value)),
  "Math.round": (_, [value]) => Math.round(number(value)),
  "Math.max": (_, args) => Math.max(...numbers(args)),
  "Math.min": (_, args) => Math.min(...numbers(args)),
  "Object.keys": (run, [object]) => run.keys(object),
  "Object.values": (run, [object]) => run.keys(object).map((key) => (object as JsonObject)[key]),
  "Object.entries": (run, [object]) =>
    run.keys(object).map((key) => [key, (object as JsonObject)[key]]),
  String: (run, args) => run.show(only(args)),
});
