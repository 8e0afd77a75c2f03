// The one place that decides when a question expires, and when a waiting run is due to go on.

import { timeAfter } from "../base/time.js";
import type { EventOf } from "../protocol/events.js";
import type { Outcome } from "../protocol/outcome.js";
import type { PastCall } from "./past.js";

/** A run that can be resumed sleeps through a wait of up to this, and stops for a longer one. */
export const LONGEST_SLEEP_MS = 60_000;

/** The time of a question's `call.start` is when it was asked. A resume never starts it again. */
export function dueAtOf({ call, time }: EventOf<"call.start">): number | undefined {
  if (call.kind !== "ask" || call.deadline === undefined) return undefined;
  return timeAfter(time, call.deadline);
}

/** Whether it is too late to answer, whether or not the run has noticed yet. */
export function hasExpired({ start, end }: PastCall, now: number): boolean {
  if (end?.status === "complete") return end.source === "deadline";
  return end?.status !== "failed" && now >= (dueAtOf(start) ?? Infinity);
}

/** The end of a question that has expired. It is journaled as an answer is. */
export function expiryOf(address: string, now: number): EventOf<"call.end"> {
  return {
    type: "call.end",
    address,
    kind: "ask",
    source: "deadline",
    durationMs: 0,
    status: "complete",
    reply: { deadline: true },
    time: now,
  };
}

/**
 * Whether a walk that has just ended should be followed by another at once: while other branches
 * worked, a question expired or a wait came near its end.
 */
export function goesOnNow(
  { wakeAt, questions = [] }: Pick<Outcome, "wakeAt" | "questions">,
  now: number,
): boolean {
  if (wakeAt === undefined) return false;
  const isDeadline = questions.some(({ dueAt }) => dueAt === wakeAt);
  return wakeAt - now <= (isDeadline ? 0 : LONGEST_SLEEP_MS);
}

/** Whether a stored run waits for nothing but somebody to resume it. */
export function isDue(
  { status, wakeAt = Infinity }: { status: string; wakeAt?: number },
  now: number,
): boolean {
  return status === "waiting" && wakeAt <= now;
}
