// The runtime's platform in workflow code: calls are activities, and quick code runs in local ones.
import {
  ActivityCancellationType,
  type ActivityOptions,
  CancellationScope,
  isCancellation,
  proxyActivities,
  proxyLocalActivities,
  rootCause,
  sleep,
  workflowInfo,
} from "@temporalio/workflow";
import type { Json } from "../../base/json.js";
import { createSlots } from "../../base/semaphore.js";
import type { Cancellation } from "../../engine/cancellation.js";
import { Cancelled, FatalFailure } from "../../engine/stops.js";
import { CallError } from "../../protocol/call-error.js";
import type { Call, Reply } from "../../protocol/calls.js";
import type {
  CancelSignal,
  CodeRequest,
  CodeResult,
  ScriptProgress,
  ScriptSession,
} from "../../protocol/sandbox.js";
import { passedLimit } from "../../protocol/sandbox.js";
import type { Platform } from "../../runtime/platform.js";
import {
  type AttemptOptions,
  CancelledCall,
  isRepeatable,
  UnknownOutcome,
} from "../../runtime/responder.js";
import { sizeOf, TEMPORAL_LIMITS } from "../limits.js";
import type {
  Activities,
  AttemptError,
  CallJob,
  CallReport,
  LargeInput,
  SandboxReport,
  ScriptJob,
  ScriptStep,
} from "../protocol.js";
import { SHARD_WORKFLOW } from "../protocol.js";
import { Alarms } from "./alarms.js";
import { LargeInputs } from "./large-inputs.js";
import { type Pace, settle } from "./pace.js";
import { Sessions } from "./sessions.js";
import { followsCurrentRules } from "./versions.js";

/** How many workers a call may lose before it is taken to be what kills them. */
const MOST_WORKERS = 10;
/** Longer requests for code are not remembered, as each would keep a copy of its state. */
const REMEMBERED_LENGTH = 16_000;
/** Code that takes longer leaves its local activity. */
const SLOW_CODE_MS = 500;

const CALL: ActivityOptions = {
  // A node's own timeout is kept by the worker, so that time in the queue does not count.
  startToCloseTimeout: "365 days",
  heartbeatTimeout: "8s",
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
};

export const local = proxyLocalActivities<Activities>({
  startToCloseTimeout: "10m",
  retry: { maximumAttempts: 3 },
});

const forSlowCode = proxyActivities<Activities>({
  ...CALL,
  // Code has no effects, so its end need not be waited for.
  cancellationType: ActivityCancellationType.TRY_CANCEL,
  retry: { maximumAttempts: MOST_WORKERS, backoffCoefficient: 1 },
});

function limitTo(count: number): <T>(work: () => Promise<T>) => Promise<T> {
  const inSlot = createSlots(count);
  return (work) => inSlot(new AbortController().signal, work);
}

function cancellable<T>(cancellation: CancelSignal, work: () => Promise<T>): Promise<T> {
  cancellation.throwIfCancelled();
  const scope = new CancellationScope();
  const result = scope.run(work);
  return result.finally(cancellation.onCancel(() => scope.cancel()));
}

const toCallError = ({ code, message, usage, rejected }: AttemptError): CallError =>
  new CallError(code, message, { usage, rejected });

/** Runs an activity of the sandbox until it is cancelled. */
function stoppable<T>(signal: CancelSignal | undefined, work: () => Promise<T>): Promise<T> {
  if (!signal || !followsCurrentRules()) return work();
  return cancellable(signal, work).catch((error) => {
    throw isCancellation(error) ? new Cancelled() : error;
  });
}

async function schedule(job: CallJob, cancellation: Cancellation): Promise<CallReport> {
  const { performCall } = proxyActivities<Activities>({
    ...CALL,
    summary: job.call.address.slice(-100),
    retry: { maximumAttempts: job.repeatable ? MOST_WORKERS : 1, backoffCoefficient: 1 },
  });
  try {
    return await cancellable(cancellation, () => performCall(job));
  } catch (error) {
    // An activity that has started reports its own cancellation, so this one never did.
    if (error instanceof Cancelled || isCancellation(error)) throw new Cancelled();
    const cause = `Its worker was lost (${rootCause(error)}).`;
    if (!job.repeatable) throw new UnknownOutcome(cause);
    cancellation.throwIfCancelled();
    throw new FatalFailure("worker_lost", `The call was started ${MOST_WORKERS} times. ${cause}`);
  }
}

/**
 * `version` is the sandbox's. `scripted` gives what a worker needs to answer from a scenario, if the
 * run has one.
 */
export function createPlatform(
  pace: Pace,
  version: number,
  scripted: () => CallJob["scripted"],
): Platform {
  /** So that a later walk adds nothing to the history for code that has already run. */
  const codeResults = new Map<string, CodeResult>();
  const asCall = limitTo(TEMPORAL_LIMITS.pendingCalls);
  // Results go into the current task whatever their size, so each is counted before the next is made.
  const inTurn = limitTo(1);
  const longSessions = new Sessions();
  const largeInputs = new LargeInputs();
  const alarms = new Alarms();
  const isShard = workflowInfo().workflowType === SHARD_WORKFLOW;
  let sessions = 0;

  async function performCall(
    call: Call,
    cancellation: Cancellation,
    options: AttemptOptions,
  ): Promise<Reply> {
    const { responder, runId, outside, usageFirst } = options;
    const repeatable = isRepeatable(call, responder);
    const aborting = repeatable ? cancellation : outside;
    const whole = { runId, call, repeatable, scripted: scripted() };
    const job =
      call.kind === "agent" && followsCurrentRules()
        ? longSessions.shorten({ ...whole, usageFirst })
        : whole;
    const { retries, ending } = await asCall(async () => {
      await pace.send("The request", job);
      cancellation.throwIfCancelled();
      return pace.roundTrip(schedule(job, aborting));
    });
    await pace.hold;
    for (const [index, { error, waitMs }] of retries.entries()) {
      responder.scripted?.skip(call);
      options.onRetry(call, index + 1, toCallError(error), waitMs);
    }
    if ("fatal" in ending) throw new FatalFailure(ending.fatal.code, ending.fatal.message);
    if ("cancelled" in ending) {
      if (aborting.cancelled) throw new CancelledCall(ending.usage);
      // It was its worker that stopped, so another one takes it.
      return performCall(call, cancellation, options);
    }
    responder.scripted?.skip(call);
    if ("unknown" in ending) throw new UnknownOutcome(ending.unknown, ending.usage);
    if ("error" in ending) throw toCallError(ending.error);
    return ending.reply;
  }

  /**
   * A local activity costs the history little, but its workflow hears nothing while it runs: no
   * cancellation, and no reply. So code that proves slow starts again as an ordinary activity.
   */
  async function inSandbox<Input extends CodeRequest | ScriptJob, Result extends object>(
    input: Input,
    signal: CancelSignal | undefined,
    work: (
      activities: Activities,
      input: Input | LargeInput,
      patienceMs?: number,
    ) => Promise<SandboxReport<Result>>,
  ): Promise<Result> {
    let report = await inTurn(async () => {
      const given = await stoppable(signal, () => work(local, input, SLOW_CODE_MS));
      await pace.spend(sizeOf(given));
      return given;
    });
    if ("slow" in report) {
      report = await asCall(() =>
        largeInputs.lend(input, async (sent) => {
          await pace.spend(sizeOf(sent));
          return pace.roundTrip(stoppable(signal, () => work(forSlowCode, sent)));
        }),
      );
    }
    if ("fatal" in report) throw new FatalFailure(report.fatal.code, report.fatal.message);
    await pace.hold;
    return report as Result;
  }

  async function runCode(request: CodeRequest, signal: CancelSignal): Promise<CodeResult> {
    const key = JSON.stringify(request);
    const result =
      codeResults.get(key) ??
      (await inSandbox<CodeRequest, CodeResult>(
        { ...request, version },
        signal,
        (activities, ...job) => activities.runCode(...job),
      ));
    if (key.length <= REMEMBERED_LENGTH && "value" in result) codeResults.set(key, result);
    return result;
  }

  function openScript(state: Json): ScriptSession {
    const newJob = (): ScriptJob => ({
      sessionId: `${workflowInfo().runId}/${sessions++}`,
      state,
      version,
      steps: [],
    });
    let job = newJob();
    function take(step: ScriptStep, signal?: CancelSignal): Promise<ScriptProgress> {
      job.steps.push(step);
      const progress = inSandbox<ScriptJob, ScriptProgress>(job, signal, (activities, ...sent) =>
        activities.runScript(...sent),
      );
      // A worker that took a step again might not meet the limit that it met here.
      const startAfresh = ({ result }: ScriptProgress): void => {
        if (passedLimit(result)) job = newJob();
      };
      progress.then(startAfresh, () => {});
      return progress;
    }
    return {
      start: (start, signal) => take({ start }, signal),
      settle: (settle, signal) => take({ settle }, signal),
      close() {},
    };
  }

  return {
    performCall,
    runCode,
    openScript,
    async sleep(ms, cancellation) {
      await pace.spend();
      await cancellable(cancellation, () => sleep(ms)).catch(() => {});
      await pace.hold;
      cancellation.throwIfCancelled();
    },
    yieldIfBusy: () => pace.spend()?.then(() => pace.hold) ?? pace.hold,
    settle,
    // A shard leaves the time to its parent, which alone knows whether an answer came before it.
    setAlarm: (time, ring) => (isShard ? () => {} : alarms.set(time, ring)),
    // Lingering would take a timer in the history.
    whenIdle(_, ring) {
      let isWanted = true;
      void settle().then(() => isWanted && ring());
      return () => {
        isWanted = false;
      };
    },
    now: () => Date.now(),
  };
}
