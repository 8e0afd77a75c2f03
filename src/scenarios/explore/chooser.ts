// Chooses single values: texts, numbers, lengths. It leans towards those that the workflow mentions
// and those that the run has already seen, as a quotation must match its source to count.
import { isObject, type Json } from "../../base/json.js";
import type { Random } from "../../base/random.js";
import type { Vocabulary } from "./vocabulary.js";

const PLAIN_TEXTS = ["alpha", "beta", "gamma", "alpha beta", "Alpha"];
const AWKWARD_TEXTS = [
  "",
  " ",
  " padded ",
  "two\nlines",
  `"quoted" and 'quoted'`,
  "{braces} $1 \\ (",
  "東京 🎉",
  "0",
  "null",
  "constructor",
  "__proto__",
];
const PLAIN_NUMBERS = [0, 1, 2, 3, 10, -1, 0.5, 1_000_000];

/** A longer list or text tells nothing new, and would slow the search. */
export const LONGEST = { list: 1000, text: 100_000 };
const MOST_SEEN = 300;

const beside = (number: number): number[] =>
  [0, -1, 1, -0.01, 0.01].map((step) => Math.round((number + step) * 1e9) / 1e9);

/** Whether two names are likely to be about one thing, as `sourceId` and `id` are. */
function areAlike(a: string, b: string): boolean {
  const [first, second] = [a.toLowerCase(), b.toLowerCase()];
  return first.includes(second) || second.includes(first);
}

/** The leanings of one run. Runs that each lean one way reach further than runs that all mix. */
interface Leanings {
  /** The text that nearly every text is, so that whatever is matched with whatever, matches. */
  oneText?: string;
  yes: number;
  absent: number;
  failure: number;
  /** Of a node giving its last reply again, which is what uses up rounds. */
  repeat: number;
}

export class Chooser {
  readonly leanings: Leanings;
  readonly #texts: [name: string, value: string][] = [];
  readonly #numbers: number[] = [];

  constructor(
    readonly random: Random,
    readonly vocabulary: Vocabulary,
  ) {
    const { texts } = vocabulary;
    const oneText = random.pickAmong([
      [2, ["alpha"]],
      [2, texts.filter((text) => text.trim() !== "")],
    ]);
    this.leanings = {
      oneText: random.chance(0.4) ? oneText : undefined,
      yes: random.pick([0.1, 0.5, 0.5, 0.9, 0.9]),
      absent: random.pick([0, 0.3, 0.7]),
      failure: random.pick([0, 0, 0, 0.1, 0.5]),
      repeat: random.pick([0, 0, 0.5, 1]),
    };
  }

  /** Takes in the texts and numbers of an input, a request or a reply. */
  see(value: Json | undefined, name = ""): void {
    if (this.#texts.length + this.#numbers.length > MOST_SEEN) return;
    if (typeof value === "string") this.#texts.push([name, value]);
    else if (typeof value === "number") this.#numbers.push(value);
    else if (Array.isArray(value)) for (const item of value.slice(0, 8)) this.see(item, name);
    else if (isObject(value)) for (const key of Object.keys(value)) this.see(value[key], key);
  }

  boolean(): boolean {
    return this.random.chance(this.leanings.yes);
  }

  text(name: string, least = 0, most = Number.POSITIVE_INFINITY): string {
    const { random, vocabulary, leanings } = this;
    const own = vocabulary.useOf(name).constants.filter((constant) => typeof constant === "string");
    let text: string;
    if (leanings.oneText !== undefined && own.length === 0 && random.chance(0.95)) {
      text = leanings.oneText;
    } else if (random.chance(0.1)) {
      text = "x".repeat(this.#lengthAtABound(least, most, LONGEST.text));
    } else {
      const alike = this.#texts.filter(([other]) => areAlike(name, other));
      text = random.pickAmong([
        [8, own],
        [3, alike.map(([, value]) => value)],
        [2, this.#texts.map(([, value]) => value)],
        [1.5, vocabulary.texts],
        [2, PLAIN_TEXTS],
        [1.5, AWKWARD_TEXTS],
      ]) as string;
      if (random.chance(0.05)) text += random.pick([...vocabulary.texts, ...PLAIN_TEXTS]);
    }
    const characters = [...text].slice(0, most);
    return characters.join("") + "x".repeat(Math.max(0, least - characters.length));
  }

  /** `bounds` are the schema's own constants. */
  number(name: string, bounds: number[], fits: (number: number) => boolean): number | undefined {
    const { random, vocabulary } = this;
    const own = vocabulary.useOf(name).constants.filter((constant) => typeof constant === "number");
    const around = (numbers: number[]): number[] => numbers.flatMap(beside).filter(fits);
    const [low = 0, high = low + 1000] = bounds;
    const between = low + random.fraction() * (high - low);
    return random.pickAmong([
      [5, around(own)],
      [2, around(vocabulary.numbers)],
      [2, around(this.#numbers.slice(-12))],
      [2, around(bounds)],
      [2, PLAIN_NUMBERS.filter(fits)],
      [1, [between, Math.round(between), Math.round(between * 100) / 100].filter(fits)],
    ]);
  }

  /** Mostly none, one or a few. Now and then the most, or one at a constant. */
  listLength(least: number, most: number): number {
    const { random } = this;
    if (random.chance(0.06)) return this.#lengthAtABound(least, most, LONGEST.list);
    return Math.min(Math.max(random.pick([0, 1, 1, 1, 1, 2, 2, 3]), least), most);
  }

  #lengthAtABound(least: number, most: number, longest: number): number {
    const fits = (length: number): boolean =>
      Number.isInteger(length) && length >= least && length <= Math.min(most, longest);
    const lengths = this.random.pickAmong([
      [1, [most].filter(fits)],
      [3, this.vocabulary.numbers.flatMap(beside).filter(fits)],
      [0.3, [5, 12].filter(fits)],
    ]);
    return lengths ?? least;
  }
}
