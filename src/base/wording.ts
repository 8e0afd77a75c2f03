// Small pieces of the sentences in diagnostics and errors.

function editDistance(a: string, b: string): number {
  let beforeLast: number[] = [];
  let last = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(
        (last[j] as number) + 1,
        (row[j - 1] as number) + 1,
        (last[j - 1] as number) + (a[i - 1] === b[j - 1] ? 0 : 1),
        swapped ? (beforeLast[j - 2] as number) + 1 : Number.POSITIVE_INFINITY,
      );
    }
    [beforeLast, last] = [last, row];
  }
  return last[b.length] as number;
}

/** The candidate that `name` is most likely a slip for, if any is close. */
export function nearMiss(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length > 100) return undefined;
  let best: string | undefined;
  let bound = Math.max(1, Math.floor(name.length / 3)) + 1;
  for (const candidate of candidates) {
    if (candidate === name || Math.abs(candidate.length - name.length) >= bound) continue;
    const distance = editDistance(name.toLowerCase(), candidate.toLowerCase());
    if (distance < Math.min(bound, name.length)) [best, bound] = [candidate, distance];
  }
  return best;
}

/** ` Did you mean "x"?`, or nothing. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  const near = nearMiss(name, candidates);
  return near === undefined ? "" : ` Did you mean ${quote(near)}?`;
}

/** What a message suggests in the words of `didYouMean`, if anything. */
export function suggestionIn(message: string): string | undefined {
  const quoted = / Did you mean ("(?:[^"\\]|\\.)*")\?/.exec(message)?.[1];
  return quoted === undefined ? undefined : JSON.parse(quoted);
}

/** A value as JSON, shortened to fit in a sentence. */
export function quote(value: unknown): string {
  const text = JSON.stringify(value) ?? "undefined";
  // Feedback to models quotes this, and a resume compares it with the record, so the cut cannot move.
  return text.length > 80 ? `${text.slice(0, 77)}…` : text;
}

/** `a, b or c`. A long list is cut, with a count of the rest. */
export function listOf(words: readonly string[], conjunction: "and" | "or" = "or"): string {
  const shown = words.length > 16 ? [...words.slice(0, 12), `${words.length - 12} more`] : words;
  if (shown.length < 2) return shown.join("");
  return `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.at(-1)}`;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  integer: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  undefined: "missing",
};

/** A JSON Schema type in plain words. */
export function typeName(type: string): string {
  return TYPE_NAMES[type] ?? type;
}

/** What a value is, in plain words. */
export function kindOf(value: unknown): string {
  if (value === null || typeof value === "boolean") return String(value);
  return typeName(Array.isArray(value) ? "array" : typeof value);
}
