// One walk of a workflow from its start, which is what `run` and `resume` have in common.

import { setMaxListeners } from "node:events";
import { type DocketError, messageOf } from "../base/errors.js";
import { copy } from "../base/json.js";
import { Cancellation } from "../engine/cancellation.js";
import { interpret } from "../engine/interpret.js";
import { FatalFailure } from "../engine/stops.js";
import type { Budget } from "../generated/workflow.js";
import type { Writer } from "../journal/writer.js";
import type { EventOf } from "../protocol/events.js";
import type { Host } from "../protocol/host.js";
import { isFinished, type RunResult } from "../protocol/outcome.js";
import type { RunHeader } from "../protocol/run-record.js";
import { sandboxVersionOf } from "../protocol/sandbox.js";
import { MemoryFiles, withFiles } from "./files.js";
import { Holding, type Inbox } from "./holding.js";
import type { Meter } from "./meter.js";
import { createPort, type PortOptions } from "./port.js";
import { terminated } from "./questions.js";
import { withRecordedCode } from "./recorded-code.js";
import { type Memory, withMemory } from "./replay.js";
import type { Responder, RunFiles } from "./responder.js";
import { SideEffects } from "./side-effects.js";
import { thisProcess } from "./this-process.js";
import { type Observers, Trace, timed } from "./trace.js";

export interface WalkOptions extends Pick<Observers, "onEvent"> {
  host?: Host;
  /** Replaces the limits in force, field by field. `Infinity` lifts one. */
  budget?: Budget;
  signal?: AbortSignal;
}

/** For Docket's own commands. None of it is promised to users. */
export interface OwnOptions
  extends Pick<Observers, "watch">,
    Pick<PortOptions, "step" | "parking"> {
  /** Set by a run service: whether any service may recover the run. */
  managed?: boolean;
  /** The run goes on only for somebody's decisions, so a side effect that it failed with stays failed. */
  decisionsOnly?: boolean;
  /** Told of each walk of a durable run, as it starts. */
  onWalk?(walk: LiveWalk): void;
}

/** What it takes to answer a walk's held questions from within its process. */
export interface LiveWalk {
  holding: Holding;
  writer: Writer;
}

export interface Walk {
  header: RunHeader;
  /** In the journal already, if there is one. */
  start: EventOf<"run.start">;
  responder: Responder;
  meter: Meter;
  /** The walk closes it. */
  writer?: Writer;
  memory?: Memory;
  /** For a run with no journal, the files of its input. */
  files?: RunFiles;
}

export function startOf(header: RunHeader, budget: Budget, resumed: boolean): Walk["start"] {
  const { runId, definition } = header;
  const workflow = definition.name;
  return timed({ type: "run.start", address: "", runId, workflow, resumed, budget });
}

function endOf({ state, ...ending }: RunResult): EventOf<"run.end"> {
  return timed({ type: "run.end", address: "", ...ending });
}

/** A run whose ending cannot be stored has failed: nobody could resume it or look it up. */
export async function keep(result: RunResult, writer: Writer): Promise<RunResult> {
  try {
    writer.append(endOf(result));
    writer.keepState(result.state);
    await writer.flush();
    return result;
  } catch (error) {
    const { code, message } = error as DocketError;
    const { runId, state, usage } = result;
    const address = result.error?.code === code ? result.error.address : "";
    return { runId, status: "failed", error: { code, message, address }, usage, state };
  } finally {
    writer.close();
  }
}

function inboxOf(writer: Writer): Inbox {
  return {
    ask: (question) => writer.ask(question),
    withdraw: (address) => writer.withdraw(address),
    posted(address) {
      try {
        return writer.mailbox.atLast(address);
      } catch (error) {
        throw new FatalFailure((error as DocketError).code, messageOf(error));
      }
    },
    take: (address) => writer.mailbox.take(address),
  };
}

export async function walk(
  { header, start, responder, meter, writer, memory, files }: Walk,
  { signal, step, parking, onEvent, watch, onWalk }: WalkOptions & OwnOptions,
): Promise<RunResult> {
  const { runId, definition, input, models } = header;
  const trace = new Trace({ onEvent, watch }, writer);
  const outside = new Cancellation();
  function cancel(): void {
    writer?.suspendRecovery();
    outside.cancel();
  }
  if (signal?.aborted) cancel();
  // A server gives one signal to all its runs, which Node would warn of as a leak from the eleventh.
  if (signal) setMaxListeners(Number.POSITIVE_INFINITY, signal);
  signal?.addEventListener("abort", cancel);
  trace.show(start);

  const options = {
    platform: thisProcess(runId, sandboxVersionOf(header)),
    runId,
    responder: withFiles(responder, writer ?? files ?? new MemoryFiles()),
    meter,
    models,
    trace,
    outside,
    parking,
    step,
  };
  const live = createPort(options);
  const port = memory ? withMemory(withRecordedCode(live, memory.past), memory, options) : live;
  const effects = new SideEffects(port, memory, options);
  const holding =
    writer && new Holding(effects, inboxOf(writer), options, Boolean(memory?.answers?.size));
  if (holding) onWalk?.({ holding, writer });
  let isTerminated = false;
  writer?.onMessage((message) => {
    if (!("terminate" in message)) return holding?.receive(message);
    isTerminated = true;
    outside.cancel();
  });
  const walked = await interpret(definition, input, (holding ?? effects).port, outside);
  const { state, ...outcome } = await effects.conclude(walked);
  signal?.removeEventListener("abort", cancel);

  holding?.close();

  const ending =
    isTerminated && !isFinished(outcome.status) ? terminated(outcome.questions) : outcome;
  const reached = { runId, ...ending, usage: meter.usage, state } as RunResult;
  const result = writer ? await keep(reached, writer) : reached;
  trace.show(endOf(result));
  // A copy, because literals in the result are shared with the workflow.
  return copy(result);
}
