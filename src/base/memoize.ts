/** In characters of the texts, with `ENTRY_SIZE` added for each. */
const MOST_REMEMBERED = 400_000;
const ENTRY_SIZE = 100;

/**
 * Remembers what a pure function gave for each text, so its results must never be changed. When it
 * is full it starts again, which is cheaper than tracking what is in use.
 */
export function memoize<T extends object>(compute: (text: string) => T): (text: string) => T {
  const results = new Map<string, T>();
  let size = 0;
  return (text) => {
    const known = results.get(text);
    if (known) return known;
    const result = compute(text);
    if (size > MOST_REMEMBERED) {
      results.clear();
      size = 0;
    }
    size += text.length + ENTRY_SIZE;
    results.set(text, result);
    return result;
  };
}
