// The ways in which a node ends other than by completing. Each is thrown, and unwinds the walk.
import { type ErrorInfo, Failure, messageOf } from "../base/errors.js";
import type { Json } from "../base/json.js";
import type { NodeStatus } from "../protocol/events.js";
import type { Escalation, OpenQuestion } from "../protocol/outcome.js";

/** A failure of the run itself, such as an exhausted budget. Nothing in a workflow catches it. */
export class FatalFailure extends Failure {}

export class Escalated {
  constructor(readonly escalation: Escalation) {}
}

export class Waiting {
  constructor(
    readonly questions: OpenQuestion[],
    /** The earliest moment at which a wait ends or a question expires. */
    readonly wakeAt?: number,
  ) {}
}

/** An end node, on its way out of its own workflow. With no `result` it leaves the final state. */
export class Ended {
  constructor(readonly outcome: { result?: Json } | Failure) {}
}

export class Cancelled {
  /** `cutOff`: what to ask about the side effect that was under way. */
  constructor(readonly cutOff?: OpenQuestion) {}
}

/** A rejection on its way to the enclosing verify that `returnTo` named. */
export class Returned {
  constructor(
    readonly target: string,
    readonly reasons: string[],
  ) {}
}

/** Whether `failedAs`, `itemErrorsAs` or a model may take what was thrown. */
export function isCatchable(thrown: unknown): thrown is Failure {
  return thrown instanceof Failure && !(thrown instanceof FatalFailure);
}

/** Whether what was thrown is something that the workflow itself came to. */
export function isOwnOutcome(thrown: unknown): boolean {
  return isCatchable(thrown) || thrown instanceof Escalated || thrown instanceof Returned;
}

/** How an event reports what was thrown. */
export function endingOf(thrown: unknown): { status: NodeStatus; error?: ErrorInfo } {
  if (thrown instanceof Escalated) return { status: "escalated" };
  if (thrown instanceof Waiting) return { status: "waiting" };
  if (thrown instanceof Cancelled) return { status: "cancelled" };
  if (thrown instanceof Returned) return { status: "rejected" };
  if (thrown instanceof Ended)
    return thrown.outcome instanceof Failure ? endingOf(thrown.outcome) : { status: "complete" };
  const failure =
    thrown instanceof Failure ? thrown : new Failure("internal_error", messageOf(thrown));
  return { status: "failed", error: failure.info };
}

/** The one thing to throw for work that ran side by side, given what each part threw, in order. */
export function firstStop(stops: readonly unknown[]): unknown {
  const end = stops.findIndex((stop) => !(stop instanceof Waiting));
  const waiting = stops.slice(0, end < 0 ? undefined : end) as Waiting[];
  // An earlier part that waits may yet fail or escalate itself, so a later outcome must hold off.
  if (end === 0 || (end > 0 && !isOwnOutcome(stops[end]))) return stops[end];
  const earliest = waiting.reduce((time, { wakeAt = time }) => Math.min(time, wakeAt), Infinity);
  const questions = waiting.flatMap(({ questions }) => questions);
  return new Waiting(questions, earliest === Infinity ? undefined : earliest);
}
