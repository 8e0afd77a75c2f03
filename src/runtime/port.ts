// The engine's port for a live run. Every call that reaches it is really made.

import { Failure } from "../base/errors.js";
import type { Cancellation } from "../engine/cancellation.js";
import type { Port } from "../engine/port.js";
import { Cancelled, Waiting } from "../engine/stops.js";
import { CallError } from "../protocol/call-error.js";
import type { Call, HostToolCall, Reply } from "../protocol/calls.js";
import { CALL_TRAITS, usageOf } from "../protocol/calls.js";
import type { CallEvent, EventOf } from "../protocol/events.js";
import type { Models } from "../protocol/host.js";
import type { Meter } from "./meter.js";
import type { Platform } from "./platform.js";
import { outcomeQuestion, waitForAnswer } from "./questions.js";
import { readReply } from "./replies.js";
import {
  type AttemptOptions,
  CancelledCall,
  isRepeatable,
  type Responder,
  UnknownOutcome,
} from "./responder.js";
import { type Trace, timed } from "./trace.js";
import { finishWait, sleepUnlessParked, startWait } from "./waits.js";

export interface PortOptions {
  platform: Platform;
  runId: string;
  responder: Responder;
  meter: Meter;
  models: Models;
  trace: Trace;
  /** Cancels the whole run. */
  outside: Cancellation;
  /** Lets calls in flight finish, and has the run stop as due before it would start another. */
  parking?: Cancellation;
  /** Holds back each call to the host until it resolves. Calls are then made one at a time. */
  step?(call: Call): Promise<void>;
}

type CallOutcome<Event = CallEvent> = Event extends { type: "call.end" }
  ? Omit<Event, "type" | "address" | "kind" | "source" | "durationMs">
  : never;

export function createPort(options: PortOptions): Port {
  const { platform, runId, responder, meter, models, trace, outside, parking, step } = options;
  const { performCall, runCode, openScript, yieldIfBusy, now } = platform;
  const attemptOptions: AttemptOptions = {
    responder,
    runId,
    outside,
    onRetry(call, attempt, { code, message, options: { usage, rejected } }, waitMs) {
      const { address } = call;
      if (usage) meter.add(usage, call);
      const error = { code, message, address };
      trace.emit({ type: "call.retry", address, attempt, error, waitMs, usage, rejected });
    },
    onDelta: ({ address }, attempt, text) =>
      trace.show({ type: "call.delta", address, attempt, text }),
    usageFirst: meter.limitsSpending || !trace.observed,
  };

  function endOf({ address, kind }: Call, startedAt: number, outcome: CallOutcome): CallEvent {
    const answeredBy = CALL_TRAITS[kind].answeredBy === "person" ? "person" : "host";
    const source = "reply" in outcome && "deadline" in outcome.reply ? "deadline" : answeredBy;
    const durationMs = Math.round((now() - startedAt) * 100) / 100;
    return { type: "call.end", address, kind, source, durationMs, ...outcome };
  }

  function ask(start: EventOf<"call.start">): Reply {
    const { call } = start;
    const attempt = { idempotencyKey: "", signal: new AbortController().signal };
    const answer = responder.respond(call, attempt);
    if (answer === undefined) throw waitForAnswer(start);
    return readReply(call, answer, true);
  }

  /** Records a call that gave no reply, and gives what the engine is to be thrown. */
  async function stop(call: Call, startedAt: number, thrown: unknown): Promise<unknown> {
    if (thrown instanceof CallError) {
      const { code, message } = thrown;
      const { usage, rejected } = thrown.options;
      if (usage) meter.add(usage, call);
      const error = { code, message, address: call.address };
      await trace.commit(endOf(call, startedAt, { status: "failed", error, usage, rejected }));
      return new Failure(code, message);
    }
    const question =
      thrown instanceof UnknownOutcome && outcomeQuestion(call as HostToolCall, thrown.cause);
    const stopped = question ? new Waiting([question]) : thrown;
    // A failure of the whole run is not the call's own, and must never be replayed as if it were.
    const status = stopped instanceof Waiting ? "waiting" : "cancelled";
    const usage =
      thrown instanceof UnknownOutcome || thrown instanceof CancelledCall
        ? thrown.usage
        : undefined;
    if (usage) meter.add(usage, call);
    trace.emit(endOf(call, startedAt, { status, ...(usage && { usage }) }));
    return outside.cancelled ? new Cancelled(question || undefined) : stopped;
  }

  async function call(call: Call, cancellation: Cancellation): Promise<Reply> {
    const pause = step && call.kind !== "ask" ? step(call) : yieldIfBusy();
    if (pause) await pause;
    cancellation.throwIfCancelled();
    trace.checkWritable();
    if (parking?.cancelled && call.kind !== "ask") throw new Waiting([], Date.now());
    meter.reserve(call);
    const repeatable = call.kind === "tool" ? isRepeatable(call, responder) : undefined;
    const model = responder.modelOf(call);
    const start = { type: "call.start", address: call.address, call, model, repeatable } as const;
    if (repeatable === false) await trace.commit(start);
    else if (trace.wanted) trace.emit(start);
    const startedAt = trace.wanted ? now() : 0;
    let reply: Reply;
    try {
      reply =
        call.kind === "ask"
          ? ask(timed(start))
          : await performCall(call, cancellation, attemptOptions);
    } catch (thrown) {
      throw await stop(call, startedAt, thrown);
    }
    const usage = usageOf(call, reply);
    if (usage) meter.add(usage, call);
    if (trace.wanted) {
      const end = endOf(call, startedAt, { status: "complete", reply });
      // Only a journal is awaited, so that an observer cannot change which branch gets ahead.
      if (trace.durable) await trace.commit(end);
      else trace.show(end);
    }
    meter.checkPriced();
    return reply;
  }

  return {
    call: call as Port["call"],
    async runCode(request, cancellation) {
      await yieldIfBusy();
      return runCode(request, cancellation);
    },
    openScript,
    async wait({ ms }, cancellation) {
      if (ms === 0 || responder.scripted) await yieldIfBusy();
      else await sleepUnlessParked(ms, Date.now(), cancellation, options);
    },
    async waitUntil(timer, context) {
      await yieldIfBusy();
      await finishWait(await startWait(timer, options), context, options);
    },
    countReview: () => meter.reserveReview(),
    emit: trace.wanted ? (event) => trace.emit(event) : undefined,
    beforeNode: responder.scripted?.beforeNode,
    toolNames: responder.toolNames,
    describeTool(name) {
      const { description, parameters } = responder.tool(name) ?? {};
      const described: ReturnType<Port["describeTool"]> = { name };
      if (description !== undefined) described.description = description;
      if (parameters !== undefined) described.parameters = parameters;
      return described;
    },
    models,
    serial: responder.scripted !== undefined || step !== undefined,
  };
}
