/**
 * Works on so many items at once, and yields each result as it comes. After an error, or when the
 * reader leaves, it starts nothing more and waits for what is under way.
 */
export async function* asTheyEnd<Item, Result>(
  items: readonly Item[],
  concurrency: number,
  work: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  const ended: Promise<Result>[] = [];
  const underWay = new Set<Promise<void>>();
  let wake = () => {};
  let next = 0;
  try {
    while (next < items.length || underWay.size + ended.length > 0) {
      while (next < items.length && underWay.size + ended.length < concurrency) {
        const result = work(items[next++] as Item);
        const end = (): void => {
          underWay.delete(ending);
          ended.push(result);
          wake();
        };
        const ending = result.then(end, end);
        underWay.add(ending);
      }
      if (ended.length === 0) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
      yield await (ended.shift() as Promise<Result>);
    }
  } finally {
    await Promise.all(underWay);
  }
}
