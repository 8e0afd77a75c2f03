// Values as JSON text in which everything large is replaced by a reference to a piece, named by the
// hash of its text. Long lists and objects are cut into a tree of pieces, so two that differ in one
// entry, such as a session's history from one turn to the next, share nearly all of theirs.
import { createHash } from "node:crypto";
import { type Json, type JsonObject, setOwn } from "../base/json.js";

/** Starts every reference. Doubled where a text or key really starts with it. */
const MARK = "\x7f";
/** Stands for the piece's value. */
const VALUE = `${MARK}=`;
/** Stands for the piece's entries, within a list or (as a key) within an object. */
const ENTRIES = `${MARK}+`;

/** Shorter text is cheaper to repeat than to refer to. */
const LARGE = 1024;
const BRANCHING = 8;
/** A list this long is first cut into blocks, as each piece takes three writes to indexes. */
const LONG_LIST = 1024;
const BLOCK = 64;
const HASH_LENGTH = 22;
const REMEMBERED_CHARACTERS = 32_000_000;
const REMEMBERED_TEXTS = 500;

export function hashOf(body: string): string {
  return createHash("sha256").update(body).digest("base64url").slice(0, HASH_LENGTH);
}

/** Roughly what is left of `room` after writing `value`. Negative if it is large or has a mark. */
function roomAfter(value: unknown, room: number): number {
  if (typeof value === "string") return value[0] === MARK ? -1 : room - value.length - 2;
  if (typeof value !== "object" || value === null) return room - 4;
  let left = room - 2;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length && left >= 0; index++) {
      left = roomAfter(value[index], left - 1);
    }
    return left;
  }
  for (const key in value) {
    left = roomAfter((value as JsonObject)[key], roomAfter(key, left - 2));
    if (left < 0) break;
  }
  return left;
}

function quoted(text: string): string {
  return JSON.stringify(text[0] === MARK ? MARK + text : text);
}

function inGroups<T>(
  items: readonly T[],
  write: (group: T[]) => string,
  size = BRANCHING,
): string[] {
  const groups: string[] = [];
  for (let start = 0; start < items.length; start += size) {
    groups.push(write(items.slice(start, start + size)));
  }
  return groups;
}

/** The values that many encoders are given, each with its text and its pieces by hash. */
const shared = new WeakMap<object, { text: string; pieces: Map<string, string> }>();

/** Values must not change once encoded: one that is seen again is recognised by its identity. */
export class Encoder {
  readonly #objects = new WeakMap<object, string>();
  /** Runs of list items, by their first. */
  readonly #groups = new WeakMap<object, { items: unknown[]; text: string }>();
  /** Text has no identity to hold weakly, so only the most recent is remembered. */
  readonly #texts = new Map<string, string>();
  #characters = 0;
  readonly #saved = new Set<string>();

  /** `save` gets each distinct piece once. */
  constructor(private readonly save: (hash: string, body: string) => void) {}

  encode(value: unknown): string {
    if (typeof value === "string") return value.length < LARGE ? quoted(value) : this.#text(value);
    if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
    let text = this.#objects.get(value);
    if (text !== undefined) return text;
    if (roomAfter(value, LARGE) >= 0) return JSON.stringify(value);
    text = Array.isArray(value) ? this.#list(value) : this.#object(value);
    // A value that was cut up is large, however short the text that is left of it.
    if (text.length >= LARGE || text.includes(ENTRIES)) text = this.#refer(VALUE, text);
    this.#objects.set(value, text);
    return text;
  }

  /** Prepares a value that other encoders get too, such as a workflow, which is then cut up only once. */
  share(value: object): void {
    let known = shared.get(value);
    if (!known) {
      const pieces = new Map<string, string>();
      known = { text: new Encoder((hash, body) => pieces.set(hash, body)).encode(value), pieces };
      shared.set(value, known);
    }
    for (const [hash, body] of known.pieces) this.#saveOnce(hash, body);
    this.#objects.set(value, known.text);
  }

  /**
   * Prepares a list that loses and gains entries anywhere, which would shift every group of a fixed
   * length. Here the hash of an entry's name says whether groups end with it, so a change touches
   * one piece at each level.
   */
  groupByName<Item>(items: readonly Item[], nameOf: (item: Item) => string): void {
    if (items.length <= BRANCHING) return;
    let parts = items.map((item) => ({ text: this.encode(item), hash: hashOf(nameOf(item)) }));
    for (let level = 0; parts.length > BRANCHING && level < HASH_LENGTH; level++) {
      const groups: typeof parts = [];
      let texts: string[] = [];
      for (const part of parts) {
        texts.push(part.text);
        if (part.hash.charCodeAt(level) % BRANCHING !== 0 && part !== parts.at(-1)) continue;
        groups.push({ text: this.#refer(ENTRIES, `[${texts}]`), hash: part.hash });
        texts = [];
      }
      parts = groups;
    }
    this.#objects.set(items, this.#refer(VALUE, `[${parts.map(({ text }) => text)}]`));
  }

  #text(text: string): string {
    let reference = this.#texts.get(text);
    if (reference === undefined) {
      if (this.#characters > REMEMBERED_CHARACTERS || this.#texts.size > REMEMBERED_TEXTS) {
        this.#texts.clear();
        this.#characters = 0;
      }
      reference = this.#refer(VALUE, quoted(text));
      this.#texts.set(text, reference);
      this.#characters += text.length;
    }
    return reference;
  }

  #list(items: unknown[]): string {
    if (items.length <= BRANCHING) return `[${items.map((item) => this.encode(item))}]`;
    // The end stays in small groups, which are cheap to write again when the list grows.
    const inBlocks = items.length < LONG_LIST ? 0 : items.length - (items.length % BLOCK);
    const write = (group: unknown[]): string => this.#group(group);
    let parts = [
      ...inGroups(items.slice(0, inBlocks), write, BLOCK),
      ...inGroups(items.slice(inBlocks), write),
    ];
    while (parts.length > BRANCHING) parts = inGroups(parts, (group) => this.#items(`[${group}]`));
    return `[${parts}]`;
  }

  #group(items: unknown[]): string {
    const key = typeof items[0] === "object" ? items[0] : null;
    const known = key && this.#groups.get(key);
    if (known?.items.length === items.length && known.items.every((it, at) => it === items[at])) {
      return known.text;
    }
    // Small items are written in one go, which makes far less garbage.
    const text = items.every((item) => roomAfter(item, LARGE) >= 0)
      ? this.#items(JSON.stringify(items))
      : this.#items(`[${items.map((item) => this.encode(item))}]`);
    if (key) this.#groups.set(key, { items, text });
    return text;
  }

  /** The entries of a list, as they stand within another. */
  #items(list: string): string {
    return list.length - 2 < LARGE ? list.slice(1, -1) : this.#refer(ENTRIES, list);
  }

  #object(object: object): string {
    let parts: string[] = [];
    for (const key of Object.keys(object)) {
      const value = (object as JsonObject)[key];
      if (value !== undefined) parts.push(`${quoted(key)}:${this.encode(value)}`);
    }
    while (parts.length > BRANCHING) parts = inGroups(parts, (group) => this.#members(group));
    return `{${parts}}`;
  }

  #members(parts: string[]): string {
    const text = parts.join();
    return text.length < LARGE ? text : `${this.#refer(ENTRIES, `{${text}}`)}:0`;
  }

  #refer(kind: string, body: string): string {
    const hash = hashOf(body);
    this.#saveOnce(hash, body);
    return `"${kind}${hash}"`;
  }

  #saveOnce(hash: string, body: string): void {
    if (this.#saved.has(hash)) return;
    this.#saved.add(hash);
    this.save(hash, body);
  }
}

/** Each piece is decoded once, and its value is shared by everything that refers to it. */
export class Decoder {
  readonly #values = new Map<string, Json>();

  constructor(private readonly load: (hash: string) => string) {}

  decode(text: string): Json {
    const value: Json = JSON.parse(text);
    return text.includes(MARK) ? this.#expand(value) : value;
  }

  #piece(reference: string): Json {
    const hash = reference.slice(VALUE.length);
    let value = this.#values.get(hash);
    if (value === undefined) {
      value = this.decode(this.load(hash));
      this.#values.set(hash, value);
    }
    return value;
  }

  #expand(value: Json): Json {
    if (typeof value === "string") {
      return value.startsWith(VALUE) ? this.#piece(value) : unescaped(value);
    }
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) {
      // Not `flatMap`, which is many times slower.
      const items: Json[] = [];
      for (const item of value) {
        if (typeof item === "string" && item.startsWith(ENTRIES)) {
          for (const entry of this.#piece(item) as Json[]) items.push(entry);
        } else {
          items.push(this.#expand(item));
        }
      }
      return items;
    }
    const object: JsonObject = {};
    for (const [key, child] of Object.entries(value)) {
      if (key.startsWith(ENTRIES)) {
        for (const entry of Object.entries(this.#piece(key) as JsonObject))
          setOwn(object, ...entry);
      } else {
        setOwn(object, unescaped(key), this.#expand(child));
      }
    }
    return object;
  }
}

function unescaped(text: string): string {
  return text[0] === MARK ? text.slice(1) : text;
}
