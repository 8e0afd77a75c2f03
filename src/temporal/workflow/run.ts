// The workflow of a whole run. It walks, and stays open for as long as a resume could take it further.
import {
  ApplicationFailure,
  CancellationScope,
  CancelledFailure,
  condition,
  defineQuery,
  defineSignal,
  defineUpdate,
  setHandler,
  upsertMemo,
} from "@temporalio/workflow";
import { DocketError, type ErrorInfo } from "../../base/errors.js";
import { mapValues } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import { Cancellation } from "../../engine/cancellation.js";
import { interpret } from "../../engine/interpret.js";
import type { Port } from "../../engine/port.js";
import type { Outcome, RunResult } from "../../protocol/outcome.js";
import { noUsage } from "../../protocol/usage.js";
import { goesOnNow } from "../../runtime/deadlines.js";
import { mergeBudget } from "../../runtime/meter.js";
import { readDecisions } from "../../runtime/questions.js";
import { sizeOf, TEMPORAL_LIMITS } from "../limits.js";
import {
  type Cursor,
  FEED_QUERY,
  type FeedPage,
  type Memo,
  RESUME_UPDATE,
  type ResumeRequest,
  type RunStart,
  STOP_SIGNAL,
} from "../protocol.js";
import { Feed } from "./feed.js";
import { log } from "./log.js";
import type { Orders } from "./messages.js";
import { local } from "./platform.js";
import { followsCurrentRules } from "./versions.js";
import { Walker } from "./walker.js";

const resume = defineUpdate<Cursor, [ResumeRequest]>(RESUME_UPDATE);
const stop = defineSignal(STOP_SIGNAL);
const readFeed = defineQuery<FeedPage, [Cursor, compact?: boolean]>(FEED_QUERY);

const MEMO_BYTES = 100_000;
/** A year. Temporal's timers cannot reach every time that a workflow can name. */
const LONGEST_TIMER_MS = 365 * 86_400_000;

function memoOf({ status, usage, questions, error, wakeAt }: RunResult): Memo["ending"] {
  const whole = { status, usage, questions, error, wakeAt };
  return sizeOf(whole) <= MEMO_BYTES ? whole : { status, usage, wakeAt };
}

class Run {
  readonly feed = new Feed();
  /** Cancels the walk that is under way, or about to be. */
  outside = new Cancellation();
  /** Set once Temporal has asked for the workflow to be cancelled, which is for good. */
  closing = false;
  #orders: Orders;
  #walker?: Walker;
  /** Where the current walk starts in the feed. */
  #cursor = this.feed.end;
  /** Absent during a walk. */
  #result?: RunResult;

  constructor(private readonly start: RunStart) {
    const { budget, stopped } = start;
    if (stopped) this.outside.cancel();
    this.#orders = { budget, used: noUsage(), answers: [], retry: [] };
  }

  /** The orders for the next walk, or undefined to just follow this one. Changes nothing. */
  readRequest(request: ResumeRequest): Orders | undefined {
    const { answers = {}, retry = [], budget = {} } = request;
    if (this.#walker && this.#result) {
      return {
        answers: readDecisions(this.#walker.past(), request),
        retry,
        budget: mergeBudget(
          this.#orders.budget,
          mapValues(budget, (limit) => limit ?? Infinity),
        ),
        used: this.#result.usage,
      };
    }
    if ([answers, retry, budget].every((given) => Object.keys(given).length === 0))
      return undefined;
    throw new DocketError(
      "run_claimed",
      `The run ${quote(this.start.header.runId)} is running, and takes answers, retries and limits only once it has stopped.`,
    );
  }

  resume(request: ResumeRequest): Cursor {
    const orders = this.readRequest(request);
    if (orders) {
      this.#orders = orders;
      this.#result = undefined;
      this.#cursor = this.feed.end;
      this.outside = new Cancellation();
    }
    return this.#cursor;
  }

  async toEnd(): Promise<RunResult> {
    const { header, script } = this.start;
    const { runId, definition, input, models, sandboxVersion } = header;
    const checked = script ? { tools: {}, models: [] } : await local.checkHost(header);
    const catalogue = "refused" in checked ? { tools: {}, models: [] } : checked;
    const walker = new Walker({ runId, models, sandboxVersion, catalogue, script }, (event) =>
      this.feed.add(event),
    );
    this.#walker = walker;

    const workflow = definition.name;
    const steps = async (port: Port): Promise<Outcome> =>
      "refused" in checked
        ? { status: "failed", state: input, error: { ...checked.refused, address: "" } }
        : interpret(definition, input, port, this.outside);

    let reported: ErrorInfo | undefined;
    for (let resumed = false; ; resumed = true) {
      if (resumed && followsCurrentRules()) await this.#bringUpToDate(reported);
      const { budget } = this.#orders;
      const start = { type: "run.start", address: "", runId, workflow, resumed, budget } as const;
      const { state, ...ending } = await walker.walk(this.#orders, this.outside, steps, start);
      walker.trace.emit({ type: "run.end", address: "", runId, ...ending });
      const result = { runId, ...ending, state } as RunResult;
      reported = result.error;
      this.#result = result;
      if (goesOnNow(result, Date.now()) && !this.outside.cancelled) {
        this.resume({});
        continue;
      }
      this.feed.add({ type: "result", result });
      log({ type: "result", result });
      upsertMemo({ ending: memoOf(result) });
      if (!walker.canGoOn(result)) return result;
      await this.#waitForOrders(result.wakeAt);
      if (this.#result) throw new CancelledFailure("The run was cancelled.");
      upsertMemo({ ending: null });
    }
  }

  /** Tells the next walk how the last one ended, and what the workers' tools look like now. */
  async #bringUpToDate(reported: ErrorInfo | undefined): Promise<void> {
    const { header, script } = this.start;
    const checked = script ? undefined : await local.checkHost(header);
    // A tool that has gone fails the run only if it is called.
    const catalogue = checked && "tools" in checked ? checked : undefined;
    this.#orders = { ...this.#orders, reported, catalogue };
  }

  /** A run with a time to wake at resumes itself then, unless somebody else has. */
  async #waitForOrders(wakeAt: number | undefined): Promise<void> {
    const isWanted = (): boolean => this.#result === undefined || this.closing;
    if (wakeAt === undefined) return condition(isWanted);
    while (!isWanted() && Date.now() < wakeAt)
      await condition(isWanted, Math.min(wakeAt - Date.now(), LONGEST_TIMER_MS));
    if (!isWanted()) this.resume({});
  }
}

/** Gives the result, unless it is too large for a payload. It can then be had from the history. */
export async function docketRun(start: RunStart): Promise<RunResult | undefined> {
  const run = new Run(start);
  CancellationScope.current().cancelRequested.catch(() => {
    run.closing = true;
    run.outside.cancel();
  });
  setHandler(readFeed, (cursor, compact) => run.feed.page(cursor, compact));
  setHandler(stop, () => run.outside.cancel());
  setHandler(resume, (request) => run.resume(request), {
    validator(request) {
      try {
        run.readRequest(request);
      } catch (error) {
        throw error instanceof DocketError
          ? ApplicationFailure.nonRetryable(error.message, error.code)
          : error;
      }
    },
  });

  // The engine does its own cancelling, which lets calls in flight hand in their replies.
  const result = await CancellationScope.nonCancellable(() => run.toEnd());
  const kept = sizeOf(result) <= TEMPORAL_LIMITS.payloadBytes ? result : undefined;
  if (!result.error) return kept;
  throw ApplicationFailure.nonRetryable(
    result.error.message.slice(0, 1_000),
    result.error.code,
    kept,
  );
}
