import type { Within } from "../base/diagnostic.js";

/** A quoted text, a placeholder, a word, or else one character. */
const TOKEN = /"[^"\n]*"|'[^'\n]*'|\$?\{+[^{}\n]*\}+|[\p{L}\p{M}\p{N}_$]+|./uy;

/** The length of the part of `value` that `within` points at. */
export function partLength(value: string, { offset = 0, text }: Within): number {
  if (text && value.startsWith(text, offset)) return text.length;
  TOKEN.lastIndex = offset;
  return TOKEN.exec(value)?.[0].length ?? 0;
}
