// The names that a workflow gives, and the places where they are written.
import type { Place } from "../../base/diagnostic.js";
import type { Path } from "../../base/json.js";
import type { Shape } from "../../check/shape.js";
import type { Node } from "../../language/definition.js";

export interface Name {
  kind: "label" | "key" | "schema";
  text: string;
  /** The workflow that has the name: its file, and its path there if it is an inline child. */
  workflow: string;
  /** For a key that exists only inside one node, such as a map's item: that node's label. */
  localTo?: string;
}

export const sameName = (a: Name, b: Name): boolean =>
  a.kind === b.kind && a.text === b.text && a.workflow === b.workflow && a.localTo === b.localTo;

/**
 * What must change around a name when it is replaced.
 * - `variable`: `name` in a condition.
 * - `member`: `a.name` in code or a condition.
 * - `property`: `{ name: a }` in code, and `shorthand`: `{ name }`.
 * - A list of keys whose entries are also the keys that a child or a script gets, on either side.
 */
export type Spelling =
  "variable" | "member" | "property" | "shorthand" | { keyList: Path; side: "sender" | "receiver" };

export interface Occurrence {
  name: Name;
  place: Place;
  /** It gives the name, as opposed to using it. */
  declares?: boolean;
  /** The name is a default, and is not written there. */
  implicit?: boolean;
  /** The node that has the label, or that writes the key. */
  node?: Node;
  spelling?: Spelling;
}

/** A use that a rename could not follow. */
interface Obstacle {
  place: Place;
  /** A sentence. */
  reason: string;
  blocks(name: Name): boolean;
}

/** One step of a path that is read from the state. */
interface ReadStep {
  place: Place;
  path: string[];
  shape(): Shape;
}

export interface NameIndex {
  occurrences: Occurrence[];
  obstacles: Obstacle[];
  steps: ReadStep[];
}

/** Whether a text holds a name as a whole word. */
export function mentions(text: string, name: string): boolean {
  const escaped = name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return new RegExp(`(?<![\\p{L}\\p{N}_])${escaped}(?![\\p{L}\\p{N}_])`, "u").test(text);
}

/** A text that reads an `address` may compare it with any label in its strings or patterns. */
export function addressComparisons(text: string, place: Place): Obstacle[] {
  if (!mentions(text, "address")) return [];
  const quoted = text.match(/(["'`/]).*?\1/g)?.join(" ") ?? "";
  const blocks = (name: Name) => name.kind === "label" && mentions(quoted, name.text);
  return [{ place, reason: "This may compare an address with the label.", blocks }];
}
