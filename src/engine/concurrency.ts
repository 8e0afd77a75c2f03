import { LIMITS } from "../base/limits.js";
import { Cancellation } from "./cancellation.js";
import type { Context } from "./frame.js";
import type { Port } from "./port.js";
import { Slots } from "./slots.js";
import { Cancelled, firstStop, isOwnOutcome, Waiting } from "./stops.js";

interface Lane {
  index: number;
  context: Context;
}

/**
 * Does `count` pieces of work, at most `limit` at a time, and gives their results in order.
 *
 * The outcome does not depend on timing: a piece that stops cancels only later pieces, and the
 * earliest stop is the one that is thrown. A piece that waits just frees its slot.
 */
export async function runConcurrently<T>(
  count: number,
  limit: number,
  context: Context,
  work: (index: number, context: Context) => Promise<T>,
): Promise<T[]> {
  const results = new Array<T>(count);
  const stops = new Map<number, unknown>();
  const width = Math.min(count, context.port.serial ? 1 : limit, LIMITS.concurrency);
  const slots = new Slots(width, startLane, context.slots);
  const lanes: Lane[] = [];
  const running: Promise<void>[] = [];
  let next = 0;
  let end = count;

  function startLane(): boolean {
    if (next >= end) return false;
    const lane = { index: -1, context: { ...context, cancellation: new Cancellation(), slots } };
    lanes.push(lane);
    running.push(runLane(lane));
    return true;
  }

  function cancelAfter(index: number): void {
    for (const lane of lanes) if (lane.index > index) lane.context.cancellation.cancel();
  }

  async function runLane(lane: Lane): Promise<void> {
    do {
      const index = next++;
      lane.index = index;
      try {
        if (context.cancellation.cancelled) throw new Cancelled();
        results[index] = await work(index, lane.context);
      } catch (thrown) {
        stops.set(index, thrown);
        if (thrown instanceof Waiting || index >= end) continue;
        end = index;
        // When the budget runs out, calls in flight are already paid for, and are left to finish.
        if (isOwnOutcome(thrown)) cancelAfter(index);
      }
    } while (next < end && !slots.wanted);
    slots.release();
  }

  const stopListening = context.cancellation.onCancel(() => cancelAfter(-1));
  for (let slot = 0; slot < width; slot++) if (!startLane()) slots.release();
  // A lane that sleeps starts another in its place.
  do await Promise.all(running.splice(0));
  while (running.length > 0);
  stopListening();
  if (stops.size === 0) return results;
  throw firstStop([...stops].sort(([a], [b]) => a - b).map(([, thrown]) => thrown));
}

/**
 * What to throw for concurrent nodes that stopped with `thrown`. A failure, an escalation or a
 * rejection holds off while a tool in a branch that it cancelled has an unknown outcome.
 */
export async function stopFor(thrown: unknown, port: Port, addresses: string[]): Promise<unknown> {
  const unknown = (isOwnOutcome(thrown) && (await port.abandon?.(addresses))) || [];
  return unknown.length > 0 ? new Waiting(unknown) : thrown;
}
