import { Cancelled } from "./stops.js";

/** Far cheaper than an AbortController, of which a large map would need thousands. */
export class Cancellation {
  cancelled = false;
  /** Most have one listener at a time, and a set that fills and empties for each call makes much garbage. */
  #first: (() => void) | undefined;
  #later: Set<() => void> | undefined;

  cancel(): void {
    if (this.cancelled) return;
    this.cancelled = true;
    this.#first?.();
    for (const listener of this.#later ?? []) listener();
  }

  /** Calls back at once if it is already cancelled. Returns a function that stops listening. */
  onCancel(listener: () => void): () => void {
    if (this.cancelled) listener();
    else if (!this.#first && !this.#later?.size) this.#first = listener;
    else this.#later = (this.#later ?? new Set()).add(listener);
    return () => {
      if (this.#first === listener) this.#first = undefined;
      else this.#later?.delete(listener);
    };
  }

  throwIfCancelled(): void {
    if (this.cancelled) throw new Cancelled();
  }
}
