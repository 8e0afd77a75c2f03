// Groups states that are equal or nearly so. A model that had trained on one of them would look
// better on the others than it is.
import type { Field } from "../base/terms.js";

/** The share of their shingles that two states must have in common (Jaccard's index). */
const NEARLY_EQUAL = 0.7;
const SHINGLE = 4;
/** MinHash bands of so many rows find all but a few in a thousand pairs that share 80%. */
const [BANDS, ROWS] = [10, 3];
const MOST_COMPARED = 8;

/** FNV-1a, with a last mix so that different seeds give unrelated orders. */
function hashText(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}

function mix(hash: number, seed: number): number {
  const mixed = Math.imul(hash ^ Math.imul(seed + 1, 0x9e3779b9), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35) >>> 0;
}

/** Letter case and punctuation are gone already. Numbers in text, such as an order's, go too. */
const plainText = ({ words, isText }: Field): string =>
  isText ? words.join(" ").replace(/\d+/g, "0") : (words[0] as string);

function shinglesOf(fields: Field[]): Int32Array {
  const shingles = new Set<number>();
  for (const field of fields) {
    const text = plainText(field);
    if (!field.isText) shingles.add(hashText(field.path + text));
    const starts = field.isText ? Math.max(1, text.length - SHINGLE + 1) : 0;
    for (let at = 0; at < starts; at++) shingles.add(hashText(text.slice(at, at + SHINGLE)));
  }
  return Int32Array.from(shingles).sort();
}

/** Without what most states share, such as a policy, which would make them all look alike. */
function withoutBoilerplate(sets: Int32Array[]): Int32Array[] {
  const counts = new Map<number, number>();
  for (const set of sets)
    for (const shingle of set) counts.set(shingle, (counts.get(shingle) ?? 0) + 1);
  const isRare = (shingle: number): boolean => (counts.get(shingle) as number) <= sets.length * 0.8;
  return sets.map((set) => set.filter(isRare));
}

/** Both are sorted. */
function similarity(a: Int32Array, b: Int32Array): number {
  let shared = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    const [first, second] = [a[i] as number, b[j] as number];
    if (first === second) shared++;
    if (first <= second) i++;
    if (first >= second) j++;
  }
  return shared / (a.length + b.length - shared);
}

function bandKey(set: Int32Array, band: number): number {
  let key = band;
  for (let row = 0; row < ROWS; row++) {
    let least = Number.POSITIVE_INFINITY;
    for (const shingle of set) least = Math.min(least, mix(shingle, band * ROWS + row));
    key = mix(key ^ least, row);
  }
  return key;
}

/** For each set, the first of those that a chain of near-equals joins it to. */
function leadersOf(sets: Int32Array[]): number[] {
  const parents = [...sets.keys()];
  function leader(index: number): number {
    let at = index;
    while (parents[at] !== at) at = parents[at] = parents[parents[at] as number] as number;
    return at;
  }
  for (let band = 0; band < BANDS; band++) {
    const buckets = new Map<number, number[]>();
    for (const [index, set] of sets.entries()) {
      const key = bandKey(set, band);
      const earlier = buckets.get(key) ?? [];
      for (const other of earlier) {
        const [a, b] = [leader(index), leader(other)];
        if (a !== b && similarity(set, sets[other] as Int32Array) >= NEARLY_EQUAL) {
          parents[Math.max(a, b)] = Math.min(a, b);
        }
      }
      buckets.set(key, [index, ...earlier].slice(0, MOST_COMPARED));
    }
  }
  return parents.map((_, index) => leader(index));
}

function groupBy<T, Key>(items: T[], keyOf: (item: T, index: number) => Key): T[][] {
  const groups = new Map<Key, T[]>();
  for (const [index, item] of items.entries()) {
    const key = keyOf(item, index);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

export function groupDuplicates<T extends { fields: Field[] }>(cases: T[]): T[][] {
  const equal = groupBy(cases, ({ fields }) =>
    fields.map((field) => `${field.path} ${plainText(field)}`).join("\n"),
  );
  const sets = withoutBoilerplate(equal.map(([first]) => shinglesOf((first as T).fields)));
  const leaders = leadersOf(sets);
  return groupBy(equal, (_, index) => leaders[index]).map((groups) => groups.flat());
}
