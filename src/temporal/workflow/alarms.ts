// Any number of alarms on one Temporal timer. A timer each would add to the history at every walk.
import { condition } from "@temporalio/workflow";
import { settle } from "./pace.js";

/** A year. Temporal's timers cannot reach every time that a workflow can name. */
const LONGEST_TIMER_MS = 365 * 86_400_000;

/** Resolves at that time, or as soon as the test holds. */
export async function sleepUntil(time: number, test: () => boolean): Promise<void> {
  while (!test() && Date.now() < time)
    await condition(test, Math.min(time - Date.now(), LONGEST_TIMER_MS));
}

export class Alarms {
  readonly #alarms = new Set<{ time: number; ring(): void }>();
  #isWatching = false;

  /** Gives what cancels it. */
  set(time: number, ring: () => void): () => void {
    const alarm = { time, ring };
    this.#alarms.add(alarm);
    if (!this.#isWatching) void this.#watch();
    return () => void this.#alarms.delete(alarm);
  }

  #earliest(): number {
    return Math.min(...[...this.#alarms].map(({ time }) => time));
  }

  async #watch(): Promise<void> {
    this.#isWatching = true;
    // Alarms are set and cancelled many at a time.
    for (await settle(); this.#alarms.size > 0; await settle()) {
      const time = this.#earliest();
      await sleepUntil(time, () => this.#earliest() !== time);
      for (const alarm of this.#alarms) {
        if (alarm.time <= Date.now() && this.#alarms.delete(alarm)) alarm.ring();
      }
    }
    this.#isWatching = false;
  }
}
