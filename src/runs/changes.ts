// Tells readers which runs have new events, with one query for them all. Were each to ask the journal
// by itself, a thousand idle streams would take the time that the runs need.
import type { Journal } from "../journal/store.js";

const POLL_MS = 25;
/** A deleted run leaves no new event, so each reader also looks for itself this often. */
const LOOK_MS = 2_000;

interface Subscription {
  /** Resolves once the run may have changed since the last call, or `isReady` says so. */
  next(isReady: () => boolean): Promise<void>;
  close(): void;
}

interface Subscriber {
  runId: string;
  hasChanged: boolean;
}

export class Changes {
  readonly #subscribers = new Set<Subscriber>();
  /** Each ends its wait if it can. */
  readonly #waits = new Set<(now: number) => void>();
  #mark: number | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly journal: Journal) {}

  subscribe(runId: string): Subscription {
    if (this.#subscribers.size === 0) this.#mark = this.journal.changedSince(undefined).mark;
    const subscriber = { runId, hasChanged: false };
    this.#subscribers.add(subscriber);
    return {
      next: (isReady) => this.#wait(subscriber, isReady),
      close: () => void this.#subscribers.delete(subscriber),
    };
  }

  #wait(subscriber: Subscriber, isReady: () => boolean): Promise<void> {
    const lookAt = Date.now() + LOOK_MS;
    this.#timer ??= setTimeout(() => this.#poll(), POLL_MS);
    return new Promise((resolve) => {
      const check = (now: number): void => {
        if (!subscriber.hasChanged && now < lookAt && !isReady()) return;
        subscriber.hasChanged = false;
        this.#waits.delete(check);
        resolve();
      };
      this.#waits.add(check);
    });
  }

  #poll(): void {
    const changed = this.#changedRuns();
    for (const subscriber of this.#subscribers)
      subscriber.hasChanged ||= changed?.has(subscriber.runId) ?? true;
    const now = Date.now();
    for (const check of this.#waits) check(now);
    this.#timer = this.#waits.size > 0 ? setTimeout(() => this.#poll(), POLL_MS) : undefined;
  }

  /** Undefined if any may have changed. Each reader's own look then meets the journal's fault, if it has one. */
  #changedRuns(): Set<string> | undefined {
    try {
      const { mark, runIds } = this.journal.changedSince(this.#mark);
      this.#mark = mark;
      return runIds && new Set(runIds);
    } catch {
      return undefined;
    }
  }
}
