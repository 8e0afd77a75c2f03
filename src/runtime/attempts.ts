// Making one call: its attempts, their timeout, and their cancellation.

import { milliseconds } from "../base/duration.js";
import { messageOf } from "../base/errors.js";
import { keysIn, redact, redactMessage } from "../base/secrets.js";
import type { Cancellation } from "../engine/cancellation.js";
import { Cancelled, FatalFailure } from "../engine/stops.js";
import type { Retry } from "../generated/workflow.js";
import { CallError } from "../protocol/call-error.js";
import type { Call, Reply } from "../protocol/calls.js";
import { CALL_TRAITS } from "../protocol/calls.js";
import { readReply } from "./replies.js";
import {
  type Attempt,
  type AttemptOptions,
  CancelledCall,
  isRepeatable,
  type Responder,
  UnknownOutcome,
} from "./responder.js";
import { sleep } from "./timers.js";
import { ToolUsage } from "./tool-usage.js";

/** A cancelled call has this long to hand in a reply that is already paid for. */
const GRACE_MS = 500;
/** For a transient fault, such as a rate limit, on a node with no `retry`. */
const TRANSIENT_RETRY = { attempts: 3, backoff: "1s" };
/** How many of a call's failures may be left out of the count of its attempts. */
const MOST_UNCOUNTED = 10;

/** One attempt at a call. What few adapters read is made only when they do. */
class LiveAttempt implements Attempt {
  readonly toolUsage = new ToolUsage();
  readonly runId: string;
  readonly usageFirst: boolean;
  #controller?: AbortController;
  #timer?: NodeJS.Timeout;
  #isOver = false;

  constructor(
    readonly call: Call,
    readonly cancellation: Cancellation,
    readonly options: AttemptOptions,
    readonly repeatable: boolean,
    readonly number = 1,
    /** How many of the failures before it are left out of the count. */
    readonly uncounted = 0,
  ) {
    this.runId = options.runId;
    this.usageFirst = options.usageFirst ?? true;
  }

  get idempotencyKey(): string {
    return `${this.runId}:${this.call.address}`;
  }

  get signal(): AbortSignal {
    return this.#aborter.signal;
  }

  get onDelta(): Attempt["onDelta"] {
    return (delta) => {
      const text = delta?.text;
      // An adapter that ignores its signal may go on writing after the attempt has ended.
      if (!this.#isOver && this.call.kind === "agent" && text && typeof text === "string")
        this.options.onDelta?.(this.call, this.number, text);
    };
  }

  /** What aborts it. */
  get aborting(): Cancellation {
    return this.repeatable ? this.cancellation : this.options.outside;
  }

  get #aborter(): AbortController {
    this.#controller ??= new AbortController();
    return this.#controller;
  }

  /**
   * Gives the reply, or else what `retryAfter` makes of the failure. It does not wait beyond its
   * time, even if the adapter ignores its signal.
   */
  make(): Promise<Reply> {
    if (this.cancellation.cancelled) return Promise.reject(new Cancelled());
    const { call, aborting } = this;
    const { responder } = this.options;
    return new Promise((resolve) => {
      const fail = (error?: unknown): void => {
        if (this.#finish(stopListening)) resolve(retryAfter(error, this));
      };
      const succeed = (returned: unknown): void => {
        if (!this.#finish(stopListening)) return;
        try {
          const reply = readReply(call, returned, this.repeatable);
          const usage = this.toolUsage.plus();
          resolve(usage ? { ...reply, usage } : reply);
        } catch (error) {
          resolve(retryAfter(error, this));
        }
      };
      const stopListening = aborting.onCancel(() => {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(fail, GRACE_MS);
        this.#aborter.abort();
      });
      if (call.timeout !== undefined && !responder.scripted) this.#limitTime(call.timeout, fail);
      try {
        Promise.resolve(responder.respond(call, this)).then(succeed, fail);
      } catch (error) {
        fail(error);
      }
    });
  }

  #limitTime(timeout: string, fail: (error: CallError) => void): void {
    this.#timer = setTimeout(() => {
      const message = `The ${this.call.kind} did not answer within ${timeout} (timeout).`;
      const error = new CallError("timeout", message);
      fail(error);
      this.#aborter.abort(error);
    }, milliseconds(timeout));
  }

  /** False if the attempt was over already. */
  #finish(stopListening: () => void): boolean {
    if (this.#isOver) return false;
    this.#isOver = true;
    if (this.#timer) clearTimeout(this.#timer);
    stopListening();
    return true;
  }
}

function toCallError(
  call: Call,
  thrown: unknown,
  toolUsage: ToolUsage,
  { environment = process.env }: Responder,
): CallError {
  const keys = keysIn(environment);
  const message = redactMessage(messageOf(thrown), keys);
  const { code, options } =
    thrown instanceof CallError ? thrown : new CallError(CALL_TRAITS[call.kind].errorCode, message);
  return new CallError(code, message, {
    ...options,
    usage: toolUsage.plus(options.usage),
    ...(options.rejected !== undefined && { rejected: redact(options.rejected, keys) }),
  });
}

/** An agent's `retry` is written with its model in mind, so it repeats only a repeatable tool. */
export function retryOf(call: Call, repeatable: boolean): Retry | undefined {
  return repeatable || call.address === call.nodeAddress ? call.retry : undefined;
}

/** How long to wait before the next attempt, or undefined if there is none. */
function waitBeforeRetry(
  given: Retry | undefined,
  attempt: number,
  { options }: CallError,
): number | undefined {
  const retry = given ?? (options.retryable ? TRANSIENT_RETRY : undefined);
  if (!retry || attempt >= retry.attempts || options.retryable === false) return undefined;
  if (options.retryAfterMs !== undefined) return options.retryAfterMs;
  const backoff = retry.backoff ?? (options.retryable ? TRANSIENT_RETRY.backoff : "0s");
  return milliseconds(backoff) * 2 ** Math.min(attempt - 1, 30);
}

/** Throws the call's failure, or makes the next attempt. */
async function retryAfter(thrown: unknown, live: LiveAttempt): Promise<Reply> {
  const { call, cancellation, options, repeatable, number, uncounted, aborting, toolUsage } = live;
  const { responder } = options;
  // A tool that has timed out is aborted next, and may report its usage then.
  await undefined;
  // An adapter that gives up when it is aborted may return anything, which is no error of its own.
  if (thrown instanceof Cancelled || aborting.cancelled) {
    const usage = toolUsage.plus();
    throw repeatable
      ? new CancelledCall(usage)
      : new UnknownOutcome("The run was cancelled.", usage);
  }
  if (thrown instanceof FatalFailure) throw thrown;
  const error = toCallError(call, thrown, toolUsage, responder);
  if (!repeatable && (error.code === "timeout" || error.code === "outcome_unknown"))
    throw new UnknownOutcome(error.message, error.options.usage);
  const isFree = repeatable && error.options.uncounted && uncounted < MOST_UNCOUNTED;
  const waitMs = isFree
    ? (error.options.retryAfterMs ?? 0)
    : waitBeforeRetry(retryOf(call, repeatable), number - uncounted, error);
  if (waitMs === undefined) throw error;
  options.onRetry(call, number, error, waitMs);
  if (!responder.scripted) {
    await sleep(waitMs, cancellation).catch((stop) => {
      // Left as cancelled by a sibling, a side effect would get all its attempts anew at each resume.
      throw aborting.cancelled ? stop : new CallError(error.code, error.message);
    });
  }
  const free = uncounted + (isFree ? 1 : 0);
  return new LiveAttempt(call, cancellation, options, repeatable, number + 1, free).make();
}

export function performCall(
  call: Call,
  cancellation: Cancellation,
  options: AttemptOptions,
): Promise<Reply> {
  return new LiveAttempt(call, cancellation, options, isRepeatable(call, options.responder)).make();
}
