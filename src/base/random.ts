/** A seeded source of choices (mulberry32), so that the same seed gives the same result. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = seed >>> 0;
  }

  /** From 0 up to, but not including, 1. */
  fraction(): number {
    this.#state = (this.#state + 0x6d2b79f5) >>> 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  /** Both ends are included. */
  integer(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  /** `options` must not be empty. */
  pick<T>(options: readonly T[]): T {
    return options[this.integer(0, options.length - 1)] as T;
  }

  shuffled<T>(items: readonly T[]): T[] {
    const order = [...items];
    for (let last = order.length - 1; last > 0; last--) {
      const other = this.integer(0, last);
      [order[last], order[other]] = [order[other] as T, order[last] as T];
    }
    return order;
  }

  /** One item from one of the lists, which are picked by their weights. Empty ones are passed over. */
  pickAmong<T>(lists: [weight: number, options: readonly T[]][]): T | undefined {
    const usable = lists.filter(([weight, options]) => weight > 0 && options.length > 0);
    let left = this.fraction() * usable.reduce((total, [weight]) => total + weight, 0);
    for (const [weight, options] of usable) {
      left -= weight;
      if (left < 0) return this.pick(options);
    }
    return undefined;
  }
}
