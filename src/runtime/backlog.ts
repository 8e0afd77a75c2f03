import type { Platform } from "./platform.js";

/**
 * The work that a run can do without its host: replaying, reusing and running code. A live call
 * waits for all of it, because it may be about to cancel the branch that the call is in.
 */
export class Backlog {
  #busy = 0;
  #drained?: Promise<void>;

  constructor(private readonly platform: Platform) {}

  async track<T>(work: T | Promise<T>): Promise<T> {
    this.#busy++;
    try {
      return await work;
    } finally {
      this.#busy--;
    }
  }

  drained(): Promise<void> {
    this.#drained ??= this.#drain();
    return this.#drained;
  }

  async #drain(): Promise<void> {
    // Between tracked pieces of work the engine uses only microtasks, which all run before this wakes.
    await this.platform.settle(() => this.#busy === 0);
    this.#drained = undefined;
  }
}
