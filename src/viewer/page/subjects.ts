// What tells one item or delegate from the next, in a row of the timeline.
import { isObject, type Json, toText } from "../../base/json.js";
import { shortened } from "../../base/printable.js";
import { type Entry, lineage } from "../../runs/tree/entry.js";

const LONGEST = 160;
/** A shared opening up to this long leaves room for what follows it. */
const SHORT_OPENING = 24;

/** A value on one line, without JSON's quotes and escapes. */
export function plainText(value: Json): string {
  if (Array.isArray(value)) return value.map(plainText).join(", ");
  if (!isObject(value)) return toText(value).replace(/\s+/g, " ");
  return Object.entries(value)
    .map(([key, inner]) => `${key}: ${plainText(inner)}`)
    .join(", ");
}

/** The items of one map, or the delegates of one session, are compared with each other. */
const ownerOf = (entry: Entry): Entry | undefined =>
  lineage(entry).find(({ node }) => node !== undefined);

export class Subjects {
  readonly #texts = new Map<Entry, string>();
  readonly #openings = new Map<Entry | undefined, string>();

  add(entry: Entry, subject: Json): void {
    const text = plainText(subject);
    const owner = ownerOf(entry);
    const opening = this.#openings.get(owner) ?? text;
    let shared = 0;
    while (shared < opening.length && opening[shared] === text[shared]) shared++;
    this.#openings.set(owner, opening.slice(0, shared));
    this.#texts.set(entry, text);
    entry.subject = subject;
  }

  textOf(entry: Entry): string {
    return this.#texts.get(entry) ?? "";
  }

  /** Without a long opening that all its fellows have too. */
  previewOf(entry: Entry): string {
    const text = this.textOf(entry);
    const opening = this.#openings.get(ownerOf(entry)) ?? "";
    const start = opening.length < text.length ? opening.lastIndexOf(" ") + 1 : 0;
    return shortened(start > SHORT_OPENING ? `…${text.slice(start)}` : text, LONGEST);
  }
}
