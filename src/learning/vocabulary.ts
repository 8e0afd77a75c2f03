// The terms that a model knows, and a state as a vector of their weights (sublinear TF-IDF).
import { type Field, pieceTerms, wordTerms } from "../base/terms.js";

/** Sparse: only the positions in `at` are not zero. */
export interface Vector {
  at: Int32Array;
  values: Float32Array;
}

/** The stored form. For each path, its terms and in how many states each occurs. */
export interface TermCounts {
  states: number;
  paths: { path: string; terms: string[]; counts: number[] }[];
}

/** Keeps the `most` commonest terms. One that occurs in a single state teaches nothing. */
export function countTerms(states: Field[][], most: number): TermCounts {
  const byPath = new Map<string, Map<string, { count: number; lastState: number }>>();
  for (const [index, fields] of states.entries()) {
    for (const field of fields) {
      const seen = byPath.get(field.path) ?? new Map();
      byPath.set(field.path, seen);
      for (const term of [...wordTerms(field), ...pieceTerms(field)]) {
        const entry = seen.get(term);
        if (!entry) seen.set(term, { count: 1, lastState: index });
        else if (entry.lastState !== index) {
          entry.count++;
          entry.lastState = index;
        }
      }
    }
  }
  const counts = [...byPath.values()].flatMap((seen) =>
    [...seen.values()].map(({ count }) => count),
  );
  const least = Math.max(
    2,
    (Int32Array.from(counts)
      .sort()
      .at(-most - 1) ?? 0) + 1,
  );
  const paths = [...byPath].map(([path, seen]) => {
    const kept = [...seen].filter(([, { count }]) => count >= least);
    return { path, terms: kept.map(([term]) => term), counts: kept.map(([, { count }]) => count) };
  });
  return { states: states.length, paths: paths.filter(({ terms }) => terms.length > 0) };
}

const keyOf = (path: string): string | undefined => path.split(".", 2)[1];

export class Vocabulary {
  readonly size: number;
  readonly #positions = new Map<string, Map<string, number>>();
  readonly #keys = new Set<string | undefined>();
  /** The inverse document frequency of each term, and of one that was never seen. */
  readonly #weights: number[] = [];
  readonly #unseenWeight: number;

  constructor({ states, paths }: TermCounts) {
    const weightOf = (count: number): number => 1 + Math.log((1 + states) / (1 + count));
    for (const { path, terms, counts } of paths) {
      this.#keys.add(keyOf(path));
      const first = this.#weights.length;
      this.#positions.set(path, new Map(terms.map((term, index) => [term, first + index])));
      for (const count of counts) this.#weights.push(weightOf(count));
    }
    this.size = this.#weights.length;
    this.#unseenWeight = weightOf(0);
  }

  /** Words and pieces each have the length 1, so that the many pieces do not drown the words. */
  vectorOf(fields: Field[]): Vector {
    const at: number[] = [];
    const values: number[] = [];
    for (const termsOf of [wordTerms, pieceTerms]) {
      const counts = new Map<number, number>();
      for (const field of fields) {
        const positions = this.#positions.get(field.path);
        for (const term of positions ? termsOf(field) : []) {
          const position = positions?.get(term);
          if (position !== undefined) counts.set(position, (counts.get(position) ?? 0) + 1);
        }
      }
      const weights = [...counts].map(
        ([position, count]) => (1 + Math.log(count)) * (this.#weights[position] as number),
      );
      const length = Math.sqrt(weights.reduce((total, weight) => total + weight * weight, 0));
      for (const position of counts.keys()) at.push(position);
      for (const weight of weights) values.push(weight / length);
    }
    return { at: Int32Array.from(at), values: Float32Array.from(values) };
  }

  /** False if the state says something under a key that the cases did not have. */
  knowsKeys(fields: Field[]): boolean {
    return fields.every(({ path, words }) => words.length === 0 || this.#keys.has(keyOf(path)));
  }

  knowsAny(fields: Field[]): boolean {
    return fields.some(({ path, words }) =>
      words.some((word) => this.#positions.get(path)?.has(word)),
    );
  }

  /** For each path that holds text with words, the share of their weight that is known. */
  familiarity(fields: Field[]): Map<string, number> {
    const sums = new Map<string, { known: number; all: number }>();
    for (const field of fields.filter(({ isText, words }) => isText && words.length > 0)) {
      const sum = sums.get(field.path) ?? { known: 0, all: 0 };
      sums.set(field.path, sum);
      for (const term of wordTerms(field)) {
        const weight = this.#weights[this.#positions.get(field.path)?.get(term) ?? -1];
        sum.known += weight ?? 0;
        sum.all += weight ?? this.#unseenWeight;
      }
    }
    return new Map([...sums].map(([path, { known, all }]) => [path, known / all]));
  }
}
