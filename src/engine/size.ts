// State shares its values, so a loop can double one in every round at no cost, until something copies
// or prints it. Each write is therefore measured as the JSON that it stands for.
import { Failure } from "../base/errors.js";
import type { Json } from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { quote } from "../base/wording.js";

interface Size {
  values: number;
  characters: number;
  levels: number;
}

/** Anything smaller is quicker to measure again than to remember. */
const REMEMBERED_FROM = 64;
const remembered = new WeakMap<object, Size>();

export function sizeOf(holder: object): Size {
  const known = remembered.get(holder);
  if (known) return known;
  const size = { values: 1, characters: 0, levels: 1 };
  for (const value of Array.isArray(holder) ? holder : Object.values(holder)) {
    if (typeof value === "object" && value !== null) {
      const inner = sizeOf(value);
      size.values += inner.values;
      size.characters += inner.characters;
      size.levels = Math.max(size.levels, inner.levels + 1);
    } else {
      size.values++;
      if (typeof value === "string") size.characters += value.length;
    }
  }
  if (size.values >= REMEMBERED_FROM) remembered.set(holder, size);
  return size;
}

function excess({ values, characters, levels }: Size): string | undefined {
  if (values > LIMITS.values) return `hold more than ${LIMITS.values} values`;
  if (characters > LIMITS.stateCharacters)
    return `hold more than ${LIMITS.stateCharacters} characters`;
  if (levels > LIMITS.stateNesting) return `nest deeper than ${LIMITS.stateNesting} levels`;
  return undefined;
}

export function checkSize(key: string, value: Json): void {
  const problem = typeof value === "object" && value !== null && excess(sizeOf(value));
  if (problem) throw new Failure("too_large", `${quote(key)} would ${problem}.`);
}
