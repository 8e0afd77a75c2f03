// Writes that are ready at one moment share one commit, as the sync to disk is most of its cost.

/** A commit takes no more work once it is this old, so that the event loop gets its turn. */
const SLICE_MS = 5;

interface Job {
  work(): unknown;
  onUndone?(error: unknown): void;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** Does the job, and gives a function that tells its owner how it went. */
function attempt(job: Job): () => void {
  try {
    const value = job.work();
    return () => job.resolve(value);
  } catch (error) {
    job.onUndone?.(error);
    return () => job.reject(error);
  }
}

export class GroupCommit {
  readonly #queue: Job[] = [];
  #scheduled = false;

  constructor(private readonly transaction: (work: () => void) => void) {}

  /**
   * Does the work soon, and resolves once that is on disk. It must write as one transaction of its
   * own, which nests in the shared one if there is other work. `onUndone` learns of a failure at once,
   * before any work that could build on this is committed.
   */
  add<T>(work: () => T, onUndone?: Job["onUndone"]): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      this.#queue.push({ work, onUndone, resolve, reject });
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
    if (this.#queue.length === 0) {
      attempt(first)();
      return;
    }
    const taken = [first];
    const outcomes: (() => void)[] = [];
    try {
      this.transaction(() => {
        const end = performance.now() + SLICE_MS;
        for (const job of taken) {
          outcomes.push(attempt(job));
          if (performance.now() < end) taken.push(...this.#queue.splice(0, 1));
        }
      });
    } catch (error) {
      for (const job of taken) {
        job.onUndone?.(error);
        job.reject(error);
      }
      return;
    }
    for (const settle of outcomes) settle();
  }
}
