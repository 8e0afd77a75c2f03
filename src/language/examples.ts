// Which of a judge's examples go into a request. Stored requests hold the choice, so it must never change.
import { type Json, sameJson } from "../base/json.js";
import { fieldsOf } from "../base/terms.js";
import type { Label } from "./answers.js";
import type { Definition } from "./definition.js";
import { allNodes } from "./nodes.js";

export interface Example {
  /** As the judge would be shown it. */
  state: Json;
  /** Plain answers by question id: yes or no, an option, or a level's number. */
  answers: Record<string, Label>;
}

/** A node's `examples`, once it is loaded. */
export interface Examples {
  file: string;
  expected?: string;
  nearest?: number;
  /**
   * The checker reads them, as it takes the types of the state to read a table's cells. They are one
   * JSON text, as each run stores its definition, and thousands of small values would slow that.
   */
  cases?: string;
  /** Set in an evaluation, where an example of the very state would give the answer away. */
  withoutOwn?: true;
}

/** Thai, Chinese and the other scripts without spaces all lie from here on. */
const FIRST_UNSPACED = "\u0e00";

/** Words, by the key that holds them. In a script without spaces, pairs of characters too. */
function termsOf(state: Json): Set<string> {
  const terms = new Set<string>();
  for (const { path, words } of fieldsOf(state)) {
    for (const [index, word] of words.entries()) {
      terms.add(`${path} ${word}`);
      const before = words[index - 1];
      if (before && word >= FIRST_UNSPACED) terms.add(`${path} ${before}${word}`);
    }
  }
  return terms;
}

/** Gives each example's likeness to a state: the cosine of their terms, weighted by rarity (IDF). */
function indexOf(cases: Example[]): (state: Json) => Float64Array {
  const holders = new Map<string, number[]>();
  for (const [index, { state }] of cases.entries()) {
    for (const term of termsOf(state)) {
      if (!holders.get(term)?.push(index)) holders.set(term, [index]);
    }
  }

  function sumOver(lists: Iterable<number[]>): Float64Array {
    const sums = new Float64Array(cases.length);
    for (const list of lists) {
      const weight = (1 + Math.log(cases.length / list.length)) ** 2;
      for (const index of list) sums[index] = (sums[index] as number) + weight;
    }
    return sums;
  }

  const lengths = sumOver(holders.values()).map(Math.sqrt);
  return (state) =>
    sumOver([...termsOf(state)].map((term) => holders.get(term) ?? [])).map(
      (shared, index) => shared / (lengths[index] || 1),
    );
}

/** The positions of the `count` highest scores, highest first. Of equal ones, the earlier wins. */
function highest(
  scores: Float64Array,
  count: number,
  isAllowed: (at: number) => boolean,
): number[] {
  const best: number[] = [];
  const scoreAt = (at: number | undefined): number => scores[at as number] as number;
  for (let at = 0; at < scores.length; at++) {
    if ((best.length === count && scoreAt(at) <= scoreAt(best.at(-1))) || !isAllowed(at)) continue;
    best.splice(best.findLastIndex((other) => scoreAt(other) >= scoreAt(at)) + 1, 0, at);
    if (best.length > count) best.pop();
  }
  return best;
}

type Choose = (state: Json) => Example[];

function compileChoice({ cases: text = "[]", nearest, withoutOwn }: Examples): Choose {
  const cases: Example[] = JSON.parse(text);
  const isAllowed = (at: number, state: Json): boolean =>
    !withoutOwn || !sameJson(cases[at]?.state, state);
  if (nearest === undefined) return (state) => cases.filter((_, at) => isAllowed(at, state));
  const likenessTo = indexOf(cases);
  return (state) =>
    highest(likenessTo(state), nearest, (at) => isAllowed(at, state))
      .reverse()
      .map((at) => cases[at] as Example);
}

/** Every run of a loaded workflow shares one index, which is built at its first request. */
const choices = new WeakMap<Examples, Choose>();

/** The `nearest` most like the state, the most alike last, or else all in the file's order. */
export function examplesFor(examples: Examples, state: Json): Example[] {
  const choose = choices.get(examples) ?? compileChoice(examples);
  choices.set(examples, choose);
  return choose(state);
}

/** The workflow as an evaluation runs it, so that no case is shown its own state as an example. */
export function withoutOwnExamples(definition: Definition): Definition {
  const changed = structuredClone(definition);
  for (const { node } of allNodes(changed)) {
    if ("examples" in node && node.examples) node.examples.withoutOwn = true;
  }
  return changed;
}
