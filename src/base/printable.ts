// Users' and models' text, made safe to show.

/** Control characters, those that reorder what follows them, and halves of a surrogate pair. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const CONTROL = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069\p{Cs}]/gu;

/** Text that a terminal or a page shows and does not obey: control characters become `\u001b` escapes. */
export function printable(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(CONTROL, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

let graphemes: Intl.Segmenter | undefined;

/** The first `length` code units, or fewer if that would split an emoji or a letter from its accent. */
export function headOf(text: string, length: number): string {
  if (text.length <= length) return text;
  graphemes ??= new Intl.Segmenter();
  return text.slice(0, graphemes.segment(text.slice(0, length + 2)).containing(length)?.index);
}

/** At most `length` code units, ending in `…` if something was left out. */
export function shortened(text: string, length: number): string {
  return text.length <= length ? text : `${headOf(text, length - 1)}…`;
}

/** For a search that ignores letter case, and how a character is encoded. */
export const folded = (text: string): string => text.normalize("NFKC").toLowerCase();
