// What a state says, as the terms that a text classifier or a search counts. Learned judges
// and the choice of examples are stored, so the terms of a state must never change.
import { isObject, type Json } from "./json.js";

/** In scripts without spaces each character is a word. Their pairs then do the work of words. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const WORD = new RegExp(
  String.raw`[${UNSPACED}]\p{M}*|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+|[\p{Extended_Pictographic}\p{Sc}]`,
  "gu",
);

/** One value of a state. The items of a list share its `path`. */
export interface Field {
  path: string;
  words: string[];
  isText: boolean;
}

/** Its exact value, and the steps that it has passed, so that near numbers share most terms. */
function numberWords(number: number): string[] {
  const steps = Math.min(Math.floor(4 * Math.log2(1 + Math.abs(number))), 160);
  const sign = number < 0 ? "<" : ">";
  return [`=${number}`, ...Array.from({ length: steps + 1 }, (_, step) => sign + step)];
}

export function fieldsOf(value: Json, path = ""): Field[] {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, path));
  if (isObject(value)) {
    // Sorted, as the order of keys means nothing.
    const keys = Object.keys(value).sort();
    return keys.flatMap((key) => fieldsOf(value[key] as Json, `${path}.${key}`));
  }
  if (typeof value === "string") {
    return [{ path, words: value.normalize("NFKC").toLowerCase().match(WORD) ?? [], isText: true }];
  }
  const words = typeof value === "number" ? numberWords(value) : [`=${value}`];
  return [{ path, words, isText: false }];
}

/** Words, and pairs of them. */
export function wordTerms({ words, isText }: Field): string[] {
  const pairs = isText ? words.slice(1).map((word, index) => `${words[index]} ${word}`) : [];
  return [...words, ...pairs];
}

/** Runs of three to five characters within words, which see through endings and misspellings. */
export function pieceTerms({ words, isText }: Field): string[] {
  const pieces: string[] = [];
  for (const word of isText ? words : []) {
    const padded = `_${word}_`;
    for (let length = 3; length <= 5; length++) {
      for (let at = 0; at + length <= padded.length; at++) {
        pieces.push(`#${padded.slice(at, at + length)}`);
      }
    }
  }
  return pieces;
}
