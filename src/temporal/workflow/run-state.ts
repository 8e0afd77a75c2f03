// A whole run within its workflow. It walks, and stays open for as long as a resume could take it further.
import { CancelledFailure, condition, upsertMemo } from "@temporalio/workflow";
import { DocketError, type ErrorInfo } from "../../base/errors.js";
import { mapValues } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import { Cancellation } from "../../engine/cancellation.js";
import { interpret } from "../../engine/interpret.js";
import type { Port } from "../../engine/port.js";
import { isFinished, type Outcome, type RunResult } from "../../protocol/outcome.js";
import { noUsage } from "../../protocol/usage.js";
import { questionClosed } from "../../runs/errors.js";
import { newAnswers } from "../../runs/late-answers.js";
import { goesOnNow } from "../../runtime/deadlines.js";
import { mergeBudget } from "../../runtime/meter.js";
import { Past } from "../../runtime/past.js";
import { readDecisions, runTerminated, terminated } from "../../runtime/questions.js";
import { sizeOf } from "../limits.js";
import type { Cursor, FeedPage, Memo, ResumeRequest, RunStart, Standing } from "../protocol.js";
import { sleepUntil } from "./alarms.js";
import { Answers } from "./answers.js";
import { Feed, pageOf } from "./feed.js";
import { log } from "./log.js";
import type { Orders } from "./messages.js";
import { local } from "./platform.js";
import { followsCurrentRules } from "./versions.js";
import { Walker } from "./walker.js";

const MEMO_BYTES = 100_000;

function memoOf({
  status,
  usage,
  questions,
  error,
  wakeAt,
  terminated,
}: RunResult): Memo["ending"] {
  const whole = { status, usage, questions, error, wakeAt, terminated };
  return sizeOf(whole) <= MEMO_BYTES ? whole : { status, usage, wakeAt, terminated };
}

const addressesOf = ({ answers = {}, retry = [] }: ResumeRequest): string[] => [
  ...Object.keys(answers),
  ...retry,
];

export class Run {
  readonly feed = new Feed();
  /** Cancels the walk that is under way, or about to be. */
  outside = new Cancellation();
  /** Set once Temporal has asked for the workflow to be cancelled, which is for good. */
  closing = false;
  #isTerminated = false;
  #hasEnded = false;
  readonly #answers = new Answers();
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
    if (this.#isTerminated) throw runTerminated(this.start.header.runId);
    if (this.#result) {
      return {
        answers: readDecisions(this.#past(), request),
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
      if (orders.answers.length > 0) this.#answers.remember(orders.answers, this.#past());
      this.#orders = { ...orders, ...this.#answers.takeWith(orders.answers, orders.retry) };
      this.#result = undefined;
      this.#cursor = this.feed.end;
      this.outside = new Cancellation();
    }
    return this.#cursor;
  }

  /** The request without the answers that the run has already. Changes nothing. */
  readAnswers(request: ResumeRequest): ResumeRequest | undefined {
    if (this.#isTerminated) throw runTerminated(this.start.header.runId);
    const past = this.#past();
    const answers = newAnswers(past, request.answers ?? {});
    const { retries, unknown } = this.#answers;
    const retry = (request.retry ?? []).filter((address) => this.#result || !retries.has(address));
    const rest = { ...request, answers, retry };
    const addresses = addressesOf(rest);
    if (addresses.length === 0) return undefined;
    const isQuestion = (address: string): boolean =>
      past.calls.get(address)?.start.call.kind === "ask";
    const asked = addresses.filter((address) => past.calls.get(address)?.end?.status === "waiting");
    // To resume for a question would revive a cancelled run, or make a failed run's side effect again.
    const hasStopped = this.#result !== undefined && this.#result.status !== "waiting";
    const isLeft = (address: string): boolean =>
      this.#hasEnded || (hasStopped ? isQuestion(address) : retries.has(address));
    const left = asked.find(isLeft);
    if (left !== undefined) throw questionClosed(left);
    readDecisions(this.#hasEnded ? new Past() : past, rest);
    // During a walk, a side effect with no end may simply be under way.
    if (!addresses.every((address) => isQuestion(address) || unknown.has(address)))
      this.readRequest(rest);
    return rest;
  }

  /** For a workflow that has closed, perhaps from outside: it takes nothing that it lacks. */
  checkAnswered(request: ResumeRequest): void {
    const [address] = addressesOf(this.readAnswers(request) ?? {});
    if (address !== undefined) throw questionClosed(address);
  }

  answer(request: ResumeRequest): void {
    const rest = this.readAnswers(request);
    if (!rest) return;
    if (this.#result) return void this.resume(rest);
    const past = this.#past();
    const answers = readDecisions(past, rest);
    this.#answers.remember(answers, past);
    this.#answers.post(answers, rest.retry);
    for (const address of addressesOf(rest)) this.#walker?.notify(address);
  }

  terminate(): void {
    this.#isTerminated = true;
    this.outside.cancel();
  }

  standing(): Standing {
    const questions = this.#result
      ? (this.#result.questions ?? [])
      : this.#answers.openQuestions(this.#past());
    return { cursor: this.#cursor, questions };
  }

  /** The events that a journal would hold, in their compact form. */
  events(cursor: Cursor): FeedPage {
    return pageOf(this.#walker?.stored ?? [], cursor);
  }

  #past(): Past {
    return this.#answers.complete(this.#walker?.past() ?? new Past());
  }

  async toEnd(): Promise<RunResult> {
    const { header, script } = this.start;
    const { runId, definition, input, models, sandboxVersion } = header;
    const checked = script ? { tools: {}, models: [] } : await local.checkHost(header, true);
    const catalogue = "refused" in checked ? { tools: {}, models: [] } : checked;
    const walker = new Walker(
      { runId, models, sandboxVersion, catalogue, script },
      this.#answers,
      (event) => this.feed.add(event),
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
      const { state, ...walked } = await walker.walk(this.#orders, this.outside, steps, start);
      const ending =
        this.#isTerminated && !isFinished(walked.status)
          ? { ...terminated(walked.questions), usage: walked.usage }
          : walked;
      this.#answers.noteStop(walker.past());
      walker.trace.emit({ type: "run.end", address: "", runId, ...ending });
      const result = { runId, ...ending, state } as RunResult;
      reported = result.error;
      this.#result = result;
      const isAnswered = result.status === "waiting" && this.#answers.hasPending;
      if ((isAnswered || goesOnNow(result, Date.now())) && !this.outside.cancelled) {
        this.resume({});
        continue;
      }
      this.#publish(result);
      this.#hasEnded = result.terminated || !walker.canGoOn(result);
      if (this.#hasEnded) return result;
      await this.#waitForOrders(result.wakeAt);
      if (this.#result && this.#isTerminated) {
        const last = { runId, ...terminated(result.questions), usage: result.usage };
        this.#cursor = this.feed.end;
        walker.trace.emit({
          type: "run.start",
          address: "",
          runId,
          workflow,
          resumed: true,
          budget,
        });
        walker.trace.emit({ type: "run.end", address: "", ...last });
        return this.#publish({ ...last, state } as RunResult);
      }
      this.#hasEnded = this.#result !== undefined;
      if (this.#result) throw new CancelledFailure("The run was cancelled.");
      upsertMemo({ ending: null });
    }
  }

  #publish(result: RunResult): RunResult {
    this.feed.add({ type: "result", result });
    log({ type: "result", result });
    upsertMemo({ ending: memoOf(result) });
    return result;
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
    const isWanted = (): boolean =>
      this.#result === undefined || this.closing || this.#isTerminated;
    if (wakeAt === undefined) return condition(isWanted);
    await sleepUntil(wakeAt, isWanted);
    if (!isWanted()) this.resume({});
  }
}
