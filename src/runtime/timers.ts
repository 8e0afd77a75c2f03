import { setImmediate } from "node:timers/promises";
import { LONGEST_WAIT_MS } from "../base/duration.js";
import type { Cancellation } from "../engine/cancellation.js";

/** Waits, and throws as soon as it is cancelled. */
export async function sleep(ms: number, cancellation: Cancellation): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  let stopListening = () => {};
  await new Promise<void>((wake) => {
    timer = setTimeout(wake, Math.min(ms, LONGEST_WAIT_MS));
    stopListening = cancellation.onCancel(wake);
  });
  clearTimeout(timer);
  stopListening();
  cancellation.throwIfCancelled();
}

const LONGEST_STRETCH_MS = 10;
let stretchStart = 0;
let pause: Promise<void> | undefined;

/**
 * Code and instant replies never leave the microtask queue, so signals and timers would starve.
 * This gives a promise to await now and then, and nothing the rest of the time.
 */
export function yieldIfBusy(): Promise<void> | undefined {
  if (performance.now() - stretchStart < LONGEST_STRETCH_MS) return undefined;
  pause ??= setImmediate().then(() => {
    stretchStart = performance.now();
    pause = undefined;
  });
  return pause;
}

export function setAlarm(time: number, ring: () => void): () => void {
  let timer: NodeJS.Timeout | undefined;
  // One timer may be too short for it, or may fire a moment early.
  function watchClock(): void {
    const left = time - Date.now();
    if (left <= 0) ring();
    else timer = setTimeout(watchClock, Math.min(left, LONGEST_WAIT_MS));
  }
  watchClock();
  return () => clearTimeout(timer);
}

export function whenIdle(lingerMs: number, ring: () => void): () => void {
  if (lingerMs > 0) {
    const timer = setTimeout(ring, lingerMs);
    return () => clearTimeout(timer);
  }
  const immediate = globalThis.setImmediate(ring);
  return () => clearImmediate(immediate);
}
