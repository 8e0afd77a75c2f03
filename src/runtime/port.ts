// The engine's port for a run in this process.
import type { Cancellation } from "../engine/cancellation.js";
import type { Port } from "../engine/port.js";
import { Cancelled, endingOf, Waiting } from "../engine/stops.js";
import type { AskCall, Call, HostToolCall, Reply } from "../language/calls.js";
import { CallError, Failure } from "../language/errors.js";
import type { CallEvent, NodeEvent } from "../language/events.js";
import type { Models, ReplyDetails } from "../language/host.js";
import type { OpenQuestion } from "../language/outcome.js";
import { quote } from "../language/wording.js";
import { runCode } from "../sandbox/code.js";
import { openScript } from "../sandbox/script.js";
import { isRepeatable, performCall, UnknownOutcome } from "./attempts.js";
import { asksModel, type Meter } from "./meter.js";
import { readReply } from "./replies.js";
import type { Responder } from "./responder.js";
import { breathe, sleep } from "./timers.js";

export interface PortOptions {
  runId: string;
  responder: Responder;
  meter: Meter;
  models: Models;
  /** Cancels the whole run. */
  outside: Cancellation;
  emit?(event: NodeEvent | CallEvent): void;
}

function outcomeQuestion(
  { address, label, request, demands }: HostToolCall,
  cause: string,
): OpenQuestion {
  const question = `It is not known whether the tool ${quote(request.tool)} did its work. ${cause} Give its result, or order a retry.`;
  return { address, label, question, state: request.args, out: demands ?? {}, tool: request.tool };
}

export function createPort({ runId, responder, meter, models, outside, emit }: PortOptions): Port {
  function ask(call: AskCall): Reply {
    const answer = responder.respond(call, {
      idempotencyKey: "",
      signal: new AbortController().signal,
    });
    if (answer === undefined)
      throw new Waiting([{ address: call.address, label: call.label, ...call.request }]);
    return readReply(call, answer, true);
  }

  function perform(call: Call, cancellation: Cancellation): Promise<Reply> {
    const { address } = call;
    return performCall(call, {
      responder,
      runId,
      cancellation,
      outside,
      onRetry(attempt, { code, message, options: { usage } }, waitMs) {
        if (usage) meter.add(usage);
        emit?.({
          type: "call.retry",
          address,
          attempt,
          error: { code, message, address },
          waitMs,
          usage,
        });
      },
    });
  }

  async function call(call: Call, cancellation: Cancellation): Promise<Reply> {
    const pause = breathe();
    if (pause) await pause;
    cancellation.throwIfCancelled();
    meter.reserve(call);
    const { address, kind } = call;
    const startedAt = performance.now();
    const end = () =>
      ({
        type: "call.end",
        address,
        kind,
        source: kind === "ask" ? "person" : "host",
        durationMs: performance.now() - startedAt,
      }) as const;
    emit?.({
      type: "call.start",
      address,
      call,
      model: responder.modelOf(call),
      repeatable: kind === "tool" ? isRepeatable(call, responder) : undefined,
    });
    let reply: Reply;
    try {
      reply = call.kind === "ask" ? ask(call) : await perform(call, cancellation);
    } catch (thrown) {
      if (thrown instanceof CallError) {
        const {
          code,
          message,
          options: { usage },
        } = thrown;
        if (usage) meter.add(usage);
        emit?.({ ...end(), status: "failed", error: { code, message, address }, usage });
        throw new Failure(code, message);
      }
      const stop =
        thrown instanceof UnknownOutcome
          ? new Waiting([outcomeQuestion(call as HostToolCall, thrown.cause)])
          : thrown;
      emit?.({ ...end(), ...endingOf(stop) } as CallEvent);
      throw outside.cancelled ? new Cancelled() : stop;
    }
    if (asksModel(call)) meter.add((reply as ReplyDetails).usage);
    emit?.({ ...end(), status: "complete", reply });
    meter.checkPriced();
    return reply;
  }

  return {
    call: call as Port["call"],
    async runCode(request) {
      await breathe();
      return runCode(request);
    },
    openScript,
    async wait({ ms }, cancellation) {
      await (ms === 0 || responder.scripted ? breathe() : sleep(ms, cancellation));
    },
    countReview: () => meter.reserveReview(),
    emit,
    describeTool(name) {
      const { description, parameters } = responder.tool(name) ?? {};
      return {
        name,
        ...(description !== undefined && { description }),
        ...(parameters !== undefined && { parameters }),
      };
    },
    models,
    serial: responder.scripted !== undefined,
  };
}
