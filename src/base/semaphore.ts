type InSlot = <T>(signal: AbortSignal, work: () => Promise<T>) => Promise<T>;

/** Runs at most `count` pieces of work at once, in the order of their arrival. */
export function createSlots(count: number): InSlot {
  const waiting = new Set<() => void>();
  let free = count;

  function turn(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      function leave(): void {
        waiting.delete(enter);
        reject(signal.reason);
      }
      function enter(): void {
        waiting.delete(enter);
        signal.removeEventListener("abort", leave);
        resolve();
      }
      waiting.add(enter);
      signal.addEventListener("abort", leave, { once: true });
    });
  }

  return async (signal, work) => {
    signal.throwIfAborted();
    if (free > 0) free--;
    else await turn(signal);
    try {
      return await work();
    } finally {
      const [next] = waiting;
      if (next) next();
      else free++;
    }
  };
}
