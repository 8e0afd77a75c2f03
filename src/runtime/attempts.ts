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

class LazyAttempt implements Attempt {
  #controller?: AbortController;

  constructor(
    readonly idempotencyKey: string,
    readonly runId: string,
    readonly onDelta: Attempt["onDelta"],
    readonly usageFirst: boolean,
    readonly toolUsage: ToolUsage,
  ) {}

  get controller(): AbortController {
    this.#controller ??= new AbortController();
    return this.#controller;
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }
}

/** Settles on time even if the adapter ignores its signal. */
function attemptOnce(
  call: Call,
  number: number,
  { responder, runId, onDelta, usageFirst = true }: AttemptOptions,
  cancellation: Cancellation,
  toolUsage: ToolUsage,
): Promise<unknown> {
  // An adapter that ignores its signal may go on writing after the attempt has ended.
  let isOver = false;
  const attempt = new LazyAttempt(
    `${runId}:${call.address}`,
    runId,
    (delta) => {
      const text = delta?.text;
      if (!isOver && call.kind === "agent" && text && typeof text === "string")
        onDelta?.(number, text);
    },
    usageFirst,
    toolUsage,
  );
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const stopListening = cancellation.onCancel(() => {
      clearTimeout(timer);
      timer = setTimeout(fail, GRACE_MS);
      attempt.controller.abort();
    });

    function finish(): void {
      isOver = true;
      clearTimeout(timer);
      stopListening();
    }

    function fail(error?: unknown): void {
      finish();
      reject(cancellation.cancelled ? new Cancelled() : error);
    }

    if (call.timeout !== undefined && !responder.scripted) {
      timer = setTimeout(() => {
        const error = new CallError(
          "timeout",
          `The ${call.kind} did not answer within ${call.timeout} (timeout).`,
        );
        fail(error);
        attempt.controller.abort(error);
      }, milliseconds(call.timeout));
    }
    try {
      Promise.resolve(responder.respond(call, attempt)).then((returned) => {
        finish();
        resolve(returned);
      }, fail);
    } catch (error) {
      fail(error);
    }
  });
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
    const toolUsage = new ToolUsage();
    try {
      const returned = await attemptOnce(call, attempt, options, aborting, toolUsage);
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
