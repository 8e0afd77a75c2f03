// Long work on a journal, cut into steps between which other writers get their turn.
import { setTimeout as sleep } from "node:timers/promises";

/** Yields after each step how many milliseconds to pause. */
export type Steps<Result = void> = Generator<number, Result>;

/** Lets this process's own runs go on too. */
export async function finish<Result>(steps: Steps<Result>): Promise<Result> {
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    await sleep(step.value);
  }
}

export function finishBlocking(steps: Steps<unknown>): void {
  const never = new Int32Array(new SharedArrayBuffer(4));
  for (const pause of steps) Atomics.wait(never, 0, 0, pause);
}
