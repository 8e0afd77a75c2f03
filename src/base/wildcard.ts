/**
 * Whether `items` fit `pattern`, in which `star` stands for any run of items. Unlike a regular
 * expression, no pattern can make it take longer than the product of the two lengths.
 */
export function fitsPattern(
  pattern: readonly string[],
  items: readonly string[],
  star: string,
  fits: (part: string, item: string) => boolean,
): boolean {
  // reached[n]: the parts so far can cover exactly the first n items.
  let reached = [true, ...items.map(() => false)];
  for (const part of pattern) {
    const before = reached;
    const first = before.indexOf(true);
    if (first < 0) return false;
    reached =
      part === star
        ? before.map((_, count) => count >= first)
        : [false, ...items.map((item, index) => before[index] === true && fits(part, item))];
  }
  return reached.at(-1) === true;
}

/** In `pattern`, `*` stands for any text and `?` for one character. */
export function matchesWildcard(pattern: string, text: string): boolean {
  return fitsPattern([...pattern], [...text], "*", (part, item) => part === "?" || part === item);
}
