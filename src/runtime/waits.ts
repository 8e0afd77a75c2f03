// A wait node: fixing the time at which it ends, and getting there.

import { timeAfter } from "../base/time.js";
import { Cancellation } from "../engine/cancellation.js";
import type { Port, Timer } from "../engine/port.js";
import { Waiting } from "../engine/stops.js";
import { LONGEST_SLEEP_MS } from "./deadlines.js";
import type { PortOptions } from "./port.js";

/** Journals when the wait ends, so that no resume moves it. A script ends it at once, or stops there. */
export async function startWait(timer: Timer, { responder, trace }: PortOptions): Promise<number> {
  const { address, node, until } = timer;
  const now = Date.now();
  const asked = "at" in until ? until.at : timeAfter(now, until.for);
  const stops = responder.scripted?.stopsAt?.(timer);
  const wakeAt = responder.scripted && !stops ? now : asked;
  await trace.commit({ type: "wait.start", address, node, wakeAt });
  if (stops) throw new Waiting([], wakeAt);
  return wakeAt;
}

/** If the run is parked meanwhile, the branch stops instead, due again at `wakeAt`. */
export async function sleepUnlessParked(
  ms: number,
  wakeAt: number,
  cancellation: Cancellation,
  { platform, parking }: PortOptions,
): Promise<void> {
  if (!parking) return platform.sleep(ms, cancellation);
  const either = new Cancellation();
  const listening = [cancellation, parking].map((cause) => cause.onCancel(() => either.cancel()));
  try {
    await platform.sleep(ms, either);
  } catch (thrown) {
    throw cancellation.cancelled ? thrown : new Waiting([], wakeAt);
  } finally {
    for (const stopListening of listening) stopListening();
  }
}

export async function finishWait(
  wakeAt: number,
  { cancellation, slots }: Parameters<Port["waitUntil"]>[1],
  options: PortOptions,
): Promise<void> {
  async function sleep(): Promise<void> {
    // One timer may be too short for it, or may fire a moment early.
    while (Date.now() < wakeAt)
      await sleepUnlessParked(wakeAt - Date.now(), wakeAt, cancellation, options);
  }

  cancellation.throwIfCancelled();
  const left = wakeAt - Date.now();
  if (left > LONGEST_SLEEP_MS && options.trace.durable) throw new Waiting([], wakeAt);
  if (left > 0) await (slots ? slots.lendDuring(sleep()) : sleep());
}
