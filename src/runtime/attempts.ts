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
    private readonly call: Call,
    private readonly number: number,
    private readonly options: AttemptOptions,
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
        this.options.onDelta?.(this.number, text);
    };
  }

  get #aborter(): AbortController {
    this.#controller ??= new AbortController();
    return this.#controller;
  }

  /** Settles on time even if the adapter ignores its signal. */
  make(cancellation: Cancellation): Promise<unknown> {
    const { call } = this;
    const { responder } = this.options;
    return new Promise((resolve, reject) => {
      const fail = (error?: unknown): void => {
        this.#finish(stopListening);
        reject(cancellation.cancelled ? new Cancelled() : error);
      };
      const stopListening = cancellation.onCancel(() => {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(fail, GRACE_MS);
        this.#aborter.abort();
      });
      if (call.timeout !== undefined && !responder.scripted) this.#limitTime(call.timeout, fail);
      try {
        Promise.resolve(responder.respond(call, this)).then((returned) => {
          this.#finish(stopListening);
          resolve(returned);
        }, fail);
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

  #finish(stopListening: () => void): void {
    this.#isOver = true;
    if (this.#timer) clearTimeout(this.#timer);
    stopListening();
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

export async function performCall(call: Call, options: AttemptOptions): Promise<Reply> {
  const { responder, cancellation, outside } = options;
  const repeatable = isRepeatable(call, responder);
  const aborting = repeatable ? cancellation : outside;
  let uncounted = 0;
  for (let attempt = 1; ; attempt++) {
    cancellation.throwIfCancelled();
    const live = new LiveAttempt(call, attempt, options);
    const { toolUsage } = live;
    try {
      const returned = await live.make(aborting);
      const reply = readReply(call, returned, repeatable);
      const usage = toolUsage.plus();
      return usage ? { ...reply, usage } : reply;
    } catch (thrown) {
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
      if (isFree) uncounted++;
      const waitMs = isFree
        ? (error.options.retryAfterMs ?? 0)
        : waitBeforeRetry(retryOf(call, repeatable), attempt - uncounted, error);
      if (waitMs === undefined) throw error;
      options.onRetry(attempt, error, waitMs);
      if (responder.scripted) continue;
      await sleep(waitMs, cancellation).catch((stop) => {
        // Left as cancelled by a sibling, a side effect would get all its attempts anew at each resume.
        throw aborting.cancelled ? stop : new CallError(error.code, error.message);
      });
    }
  }
}
