// A port that answers from the run's own journal, or from an earlier run's, before it goes live.

import { Failure } from "../base/errors.js";
import { getOwn, type JsonObject, sameJson } from "../base/json.js";
import { listOf, quote } from "../base/wording.js";
import type { Cancellation } from "../engine/cancellation.js";
import type { Port } from "../engine/port.js";
import { FatalFailure, Waiting } from "../engine/stops.js";
import type { Call, Reply } from "../protocol/calls.js";
import { asksModel } from "../protocol/calls.js";
import type { EventOf } from "../protocol/events.js";
import { Backlog } from "./backlog.js";
import { expiryOf, hasExpired } from "./deadlines.js";
import { type Past, type PastCall, standingOf } from "./past.js";
import type { PortOptions } from "./port.js";
import { recordedQuestions, waitForAnswer } from "./questions.js";
import type { ReusableReplies } from "./reuse.js";
import { trackedSandbox } from "./tracking.js";
import { finishWait } from "./waits.js";

export interface Memory {
  past: Past;
  reusable?: ReusableReplies;
  /** What people gave for this resume, by address. It is in the journal already. */
  answers?: Map<string, EventOf<"call.end">>;
  /** The addresses of calls to be made again although they are not repeatable. */
  retry?: Set<string>;
  /** Whether an answer waits in the run's mailbox, so that its question may not expire. */
  isPosted?(address: string): boolean;
  /** Throws if the host no longer has what a call needs that is not in the journal. */
  checkCall?(call: Call): void;
}

/** An agent's `tools` are the host's words, which a deploy may change under a finished call. */
function checkSame(call: Call, recorded: Call): void {
  const [now, then] = [call.request, recorded.request] as [JsonObject, JsonObject];
  const changed = Object.keys({ ...then, ...now }).filter(
    (key) => key !== "tools" && !sameJson(getOwn(now, key), getOwn(then, key)),
  );
  if (changed.length === 0) return;
  throw new FatalFailure(
    "replay_mismatch",
    `The request at ${call.address} differs from its record in ${listOf(changed.map(quote), "and")}. Resume with the version of Docket that started the run, or start a new run that reuses this one.`,
  );
}

export function withMemory(
  live: Port,
  { past, reusable, answers, retry, isPosted, checkCall }: Memory,
  options: PortOptions,
): Port {
  const { platform, responder, meter, trace } = options;
  const backlog = new Backlog(platform);
  const questionOf = recordedQuestions(past);

  async function expire(call: Call, { start }: PastCall): Promise<Reply> {
    checkSame(call, start.call);
    trace.show({ ...start, time: Date.now() } as typeof start);
    await backlog.track(trace.commit(expiryOf(call.address, Date.now())));
    return { deadline: true };
  }

  function replay(call: Call, { start, end: recorded }: PastCall): Reply {
    const { address, kind } = call;
    checkSame(call, start.call);
    trace.show({ ...start, time: Date.now() } as typeof start);
    const answer = answers?.get(address);
    const end = answer ?? (recorded && { ...recorded, source: "replayed" as const });
    if (end) trace.show({ ...end, time: Date.now() } as typeof end);
    else {
      const source = "host";
      trace.emit({ type: "call.end", address, kind, source, durationMs: 0, status: "waiting" });
    }
    if (end?.status === "failed") throw new Failure(end.error.code, end.error.message);
    if (end?.status !== "complete")
      throw kind === "ask" ? waitForAnswer(start) : new Waiting([questionOf(call)]);
    meter.checkPriced();
    return end.reply;
  }

  async function reuse(call: Call, cancellation: Cancellation): Promise<Reply | undefined> {
    const { address, kind } = call;
    const model = responder.modelOf(call);
    let reply = reusable?.takeOwn(call, model);
    if (!reply) {
      // Calls that are on their way to their own replies get them first.
      await backlog.drained();
      cancellation.throwIfCancelled();
      reply = reusable?.takeAny(call, model);
    }
    if (!reply) return undefined;
    responder.scripted?.skip(call);
    trace.emit({ type: "call.start", address, call, model });
    const source = "reused";
    trace.emit({
      type: "call.end",
      address,
      kind,
      source,
      durationMs: 0,
      status: "complete",
      reply,
    });
    return reply;
  }

  const stands = (recorded: PastCall): boolean =>
    standingOf(recorded) !== "unfinished" && !retry?.has(recorded.start.address);

  async function call(call: Call, cancellation: Cancellation): Promise<Reply> {
    const pause = platform.yieldIfBusy();
    if (pause) await backlog.track(pause);
    cancellation.throwIfCancelled();
    const recorded = past.calls.get(call.address);
    if (recorded) {
      for (let count = 0; count < recorded.attempts; count++) responder.scripted?.skip(call);
      const isOpen = standingOf(recorded) === "open" && !answers?.has(call.address);
      if (isOpen && hasExpired(recorded, Date.now()) && !isPosted?.(call.address))
        return expire(call, recorded);
      if (stands(recorded)) return replay(call, recorded);
    }
    const reused = reusable && asksModel(call) && (await reuse(call, cancellation));
    if (reused) return reused;
    await backlog.drained();
    // A branch that the replay has cancelled again needs nothing of the host.
    if (!cancellation.cancelled) checkCall?.(call);
    return live.call(call, cancellation);
  }

  return {
    ...live,
    call: call as Port["call"],
    ...trackedSandbox(live, (work) => backlog.track(work)),
    wait(wait, cancellation) {
      const due = wait.ms > 0 && !past.reached("loop.waited", wait.address, wait.round);
      if (due) return live.wait(wait, cancellation);
      return backlog.track(live.wait({ ...wait, ms: 0 }, cancellation));
    },
    earlierCheck({ address, caught }) {
      const recorded = past.calls.get(address);
      // A side effect is retried as it was first made: refusing it now would bury its outcome.
      if (recorded && (stands(recorded) || recorded.start.repeatable === false)) return {};
      const { error } = past.nodeEnds.get(address) ?? {};
      const refusal = caught && error?.code === "invalid_arguments" ? error.message : undefined;
      const problem = past.handled.get(address)?.error ?? refusal;
      return problem === undefined ? undefined : { problem };
    },
    async waitUntil(timer, context) {
      const started = past.waits.get(timer.address);
      if (!started) return live.waitUntil(timer, context);
      // As with a replayed call, the script's lists must keep their place.
      responder.scripted?.stopsAt?.(timer);
      trace.show({ ...started, time: Date.now() } as typeof started);
      return finishWait(started.wakeAt, context, options);
    },
    countReview(address, round) {
      if (!past.reached("review.start", address, round)) live.countReview(address, round);
    },
    emit: (event) => (past.has(event) ? trace.show(event) : trace.emit(event)),
  };
}
