// JSON values. Names such as `__proto__` and `constructor` are ordinary keys in workflows, so keys
// that come from users are read with `getOwn` and written with `setOwn`.
import { LIMITS } from "./limits.js";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };
export type JsonSchema = JsonObject | boolean;
export type Path = readonly (string | number)[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function getOwn<T>(
  object: Readonly<Record<string, T>> | undefined,
  key: string,
): T | undefined {
  return object !== undefined && Object.hasOwn(object, key) ? object[key] : undefined;
}

export function setOwn<T>(object: Record<string, T>, key: string, value: T): void {
  if (key === "__proto__") {
    Object.defineProperty(object, key, {
      value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
  } else {
    object[key] = value;
  }
}

export function mapValues<T, U>(
  object: Readonly<Record<string, T>>,
  change: (value: T, key: string) => U,
): Record<string, U> {
  const changed: Record<string, U> = {};
  for (const key of Object.keys(object)) setOwn(changed, key, change(object[key] as T, key));
  return changed;
}

/** A copy of the value with `change` applied to each text in it. Keys stay as they are. */
export function mapText(value: Json, change: (text: string) => string): Json {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapText(item, change));
  return isObject(value) ? mapValues(value, (item) => mapText(item, change)) : value;
}

/** The items of a list. Anything else has none. */
export const listed = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

/** One step into a value: a property, an index, or the length of a list or text. */
export function member(value: Json | undefined, key: string | number): Json | undefined {
  if (value === undefined || value === null) return undefined;
  return getOwn(Object(value) as JsonObject, String(key));
}

export function valueAt(value: Json | undefined, path: Path): Json | undefined {
  return path.reduce(member, value);
}

/** A deep copy of data that is already known to be JSON. */
export function copy<T>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(copy) as T;
  // A spread is quicker than setting the keys one by one, and keeps `__proto__` as an ordinary key.
  const copied = { ...value };
  // V8 reads by a key of `for...in` without looking it up, which halves the time.
  for (const key in copied) {
    const child = copied[key];
    if (typeof child === "object" && Object.hasOwn(copied, key)) copied[key] = copy(child);
  }
  return copied;
}

/** A value as it appears inside text: a string as it is, anything else as JSON. */
export function toText(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** The same text for equal values, whatever the order of their keys. */
export function canonicalJson(value: Json): string {
  return JSON.stringify(value, (_, part) =>
    isObject(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );
}

export class NotJson extends Error {
  constructor(
    readonly path: Path,
    readonly problem: string,
  ) {
    const place = path.length > 8 ? `${path.slice(0, 8).join(".")}…` : path.join(".");
    super(`${path.length > 0 ? `"${place}"` : "the value"} ${problem}`);
  }
}

/**
 * Copies a value from outside into plain JSON, so that its owner cannot change it later. As in
 * `JSON.stringify`, `toJSON` is honoured and undefined properties are left out. What that would
 * silently corrupt (NaN, a Map, a function) throws `NotJson` instead.
 */
export function toJson(value: unknown): Json {
  return convert(value, { path: [], count: 0 });
}

/** As `toJson`, with what `replace` gives for each `File` or `Blob`. */
export function toJsonWithBlobs(value: unknown, replace: (blob: Blob) => Json): Json {
  return convert(value, { path: [], count: 0, replace });
}

/** Where `toJson` is in its value, and how many values it has met. */
interface Progress {
  path: (string | number)[];
  count: number;
  replace?(blob: Blob): Json;
}

function convertChild(child: unknown, key: string | number, progress: Progress): Json {
  // These cannot be at fault, and keeping the path costs more than the rest.
  if (typeof child === "string" || typeof child === "boolean" || Number.isFinite(child))
    return convert(child, progress);
  progress.path.push(key);
  const converted = convert(child, progress);
  progress.path.pop();
  return converted;
}

function convert(value: unknown, progress: Progress): Json {
  const { path } = progress;
  if (++progress.count > LIMITS.values)
    throw new NotJson([], `holds more than ${LIMITS.values} values`);
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  // Adding 0 turns -0 into 0, as storing it would.
  if (typeof value === "number" && Number.isFinite(value)) return value + 0;
  if (typeof value !== "object") {
    const what = typeof value === "number" || value === undefined ? value : `a ${typeof value}`;
    throw new NotJson(path, `is ${what}, which JSON cannot hold`);
  }
  if (path.length >= LIMITS.nesting) {
    throw new NotJson(path, `contains itself or nests deeper than ${LIMITS.nesting} levels`);
  }
  if (Array.isArray(value)) {
    const items: Json[] = [];
    for (const item of value) items.push(convertChild(item ?? null, items.length, progress));
    return items;
  }
  if (progress.replace && value instanceof Blob) return progress.replace(value);
  const given = value as Record<string, unknown>;
  if (typeof given.toJSON === "function") return convert(given.toJSON(), progress);
  const tag = Object.prototype.toString.call(given);
  if (tag !== "[object Object]") {
    throw new NotJson(path, `is a ${tag.slice(8, -1)}, which JSON cannot hold`);
  }
  const object: JsonObject = {};
  for (const key of Object.keys(given)) {
    const child = given[key];
    if (child !== undefined) setOwn(object, key, convertChild(child, key, progress));
  }
  return object;
}

/** Equality of JSON values. The order of keys does not matter. */
export function sameJson(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => sameJson(item, b[index]));
  }
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length && keys.every((key) => sameJson(a[key], getOwn(b, key)))
  );
}
