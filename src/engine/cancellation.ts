import { Cancelled } from "./stops.js";

/** Far cheaper than an AbortController, of which a large map would need thousands. */
export class Cancellation {
  cancelled = false;
  readonly #listeners = new Set<() => void>();

  cancel(): void {
    if (this.cancelled) return;
    this.cancelled = true;
    for (const listener of this.#listeners) listener();
  }

  /** Calls back at once if it is already cancelled. Returns a function that stops listening. */
  onCancel(listener: () => void): () => void {
    if (this.cancelled) listener();
    else this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  throwIfCancelled(): void {
    if (this.cancelled) throw new Cancelled();
  }
}
