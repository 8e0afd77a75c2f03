// The workflow of a whole run: the messages that it takes, and what it ends with.
import {
  ApplicationFailure,
  CancellationScope,
  defineQuery,
  defineSignal,
  defineUpdate,
  setHandler,
} from "@temporalio/workflow";
import { DocketError } from "../../base/errors.js";
import { headOf } from "../../base/printable.js";
import type { RunResult } from "../../protocol/outcome.js";
import { AlreadyAnswered } from "../../runs/errors.js";
import { sizeOf, TEMPORAL_LIMITS } from "../limits.js";
import {
  ANSWER_UPDATE,
  type Cursor,
  EVENTS_QUERY,
  FEED_QUERY,
  type FeedPage,
  type Problem,
  REFUSAL_QUERY,
  RESUME_UPDATE,
  type Refusal,
  type ResumeRequest,
  type RunStart,
  STANDING_QUERY,
  STOP_SIGNAL,
  type Standing,
  TERMINATE_SIGNAL,
} from "../protocol.js";
import { Run } from "./run-state.js";

const resume = defineUpdate<Cursor, [ResumeRequest]>(RESUME_UPDATE);
const answer = defineUpdate<void, [ResumeRequest]>(ANSWER_UPDATE);
const terminate = defineSignal(TERMINATE_SIGNAL);
const readStanding = defineQuery<Standing>(STANDING_QUERY);
const readRefusal = defineQuery<Refusal | undefined, [ResumeRequest]>(REFUSAL_QUERY);
const stop = defineSignal(STOP_SIGNAL);
const readFeed = defineQuery<FeedPage, [Cursor, compact?: boolean]>(FEED_QUERY);
const readEvents = defineQuery<FeedPage, [Cursor]>(EVENTS_QUERY);

function refusalOf(check: () => unknown): Refusal | undefined {
  try {
    check();
    return undefined;
  } catch (error) {
    if (!(error instanceof DocketError)) throw error;
    const { code, message } = error;
    return { code, message, ...(error instanceof AlreadyAnswered && { answer: error.answer }) };
  }
}

/** Gives the result, unless it is too large for a payload. It can then be had from the history. */
export async function docketRun(start: RunStart): Promise<RunResult | undefined> {
  // The message of a failure is no payload, so no codec would hide it.
  const failure = ({ code, message }: Problem, details: unknown): ApplicationFailure =>
    ApplicationFailure.nonRetryable(
      start.encrypted ? "The message is in the encrypted details." : headOf(message, 1_000),
      code,
      details,
    );
  function validate(check: () => unknown): void {
    const refusal = refusalOf(check);
    if (refusal) throw failure(refusal, refusal);
  }

  const run = new Run(start);
  CancellationScope.current().cancelRequested.catch(() => {
    run.closing = true;
    run.outside.cancel();
  });
  setHandler(readFeed, (cursor, compact) => run.feed.page(cursor, compact));
  setHandler(readEvents, (cursor) => run.events(cursor));
  setHandler(stop, () => run.outside.cancel());
  setHandler(terminate, () => run.terminate());
  setHandler(readStanding, () => run.standing());
  setHandler(readRefusal, (request) => refusalOf(() => run.checkAnswered(request)));
  setHandler(answer, (request) => run.answer(request), {
    validator: (request) => validate(() => run.readAnswers(request)),
  });
  setHandler(resume, (request) => run.resume(request), {
    validator: (request) => validate(() => run.readRequest(request)),
  });

  // The engine does its own cancelling, which lets calls in flight hand in their replies.
  const result = await CancellationScope.nonCancellable(() => run.toEnd());
  const kept = sizeOf(result) <= TEMPORAL_LIMITS.payloadBytes ? result : undefined;
  if (!result.error) return kept;
  throw failure(result.error, kept);
}
