// Writes that are ready at one moment share one commit, as the sync to disk is most of its cost.

/** A commit takes no more work once it is this old, so that the event loop gets its turn. */
const SLICE_MS = 5;

interface Job {
  work(): unknown;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

export class GroupCommit {
  readonly #queue: Job[] = [];
  #scheduled = false;

  /** `transaction` must nest, so that a job which throws takes back only its own writes. */
  constructor(private readonly transaction: <T>(work: () => T) => T) {}

  /** Does the work in a transaction soon, and resolves once that is on disk. */
  add<T>(work: () => T): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      this.#queue.push({ work, resolve, reject });
      this.#schedule();
    });
  }

  finish(): void {
    while (this.#queue.length > 0) this.#commit();
  }

  #schedule(): void {
    if (this.#scheduled || this.#queue.length === 0) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      if (this.#queue.length > 0) this.#commit();
      this.#schedule();
    });
  }

  #commit(): void {
    const first = this.#queue.shift() as Job;
    const taken = [first];
    const outcomes: (() => void)[] = [];
    const isAlone = this.#queue.length === 0;
    try {
      this.transaction(() => {
        const end = performance.now() + SLICE_MS;
        for (const job of taken) {
          try {
            const value = isAlone ? job.work() : this.transaction(job.work);
            outcomes.push(() => job.resolve(value));
          } catch (error) {
            if (isAlone) throw error;
            outcomes.push(() => job.reject(error));
          }
          if (performance.now() < end) taken.push(...this.#queue.splice(0, 1));
        }
      });
    } catch (error) {
      for (const job of taken) job.reject(error);
      return;
    }
    for (const settle of outcomes) settle();
  }
}
