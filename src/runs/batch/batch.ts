// A batch: one ordinary run for each input. It stores nothing of its own, so there is nothing that a
// crash could leave out of step with the runs.
import { setMaxListeners } from "node:events";
import { DocketError, type ErrorInfo } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import type { Budget } from "../../generated/workflow.js";
import type { RunSummary } from "../../journal/listing.js";
import type { AnyWorkflow } from "../../language/workflow.js";
import type { Models } from "../../protocol/host.js";
import { hasEnded, isStoreFailure } from "../../protocol/outcome.js";
import { noUsage, type Usage } from "../../protocol/usage.js";
import type { RunDetails, Runs } from "../runs.js";
import { asTheyEnd } from "./as-they-end.js";
import { checkBatchName, isRunOf, runIdOf, runIdsOf } from "./run-ids.js";
import { exhaustedField, type Grant, limitsOf, SharedBudget } from "./shared-budget.js";

/** Where a run of the batch stands. `pending`: it has not been started. */
export interface BatchRun
  extends Pick<RunDetails, "runId" | "usage" | "output" | "escalation" | "error" | "wakeAt">,
    Pick<RunSummary, "questions"> {
  status: RunSummary["status"] | "pending";
  /** Whether it was started, resumed or waited for this time. */
  isFresh: boolean;
}

export interface BatchRow extends BatchRun {
  /** Its place among the inputs, from 0. */
  index: number;
}

export interface BatchOptions {
  /** The same name and inputs give the same runs. It is a tag of each. */
  name: string;
  workflow: AnyWorkflow;
  /** Already checked, with references for files. */
  inputs: readonly Json[];
  /** Gives an input with `File` objects for its references, as its run is about to start. */
  handOver?(input: Json): Promise<unknown>;
  concurrency?: number;
  /** Over all the batch's runs, those of earlier times too. The workflow's own still holds for each. */
  budget?: Budget;
  models?: Models;
  tags?: string[];
  /** Runs only so many rows, picked at random. A larger sample of the same batch holds a smaller one. */
  sample?: number;
  /** Whether to resume a run that had failed. Default: each one. */
  retries?(runId: string): boolean;
  /** Awaited for each row in its slot, before the row is yielded. */
  after?(row: BatchRow): Promise<void>;
  /** Starts no more runs, and stops waiting for the live ones once `park` is done. */
  signal?: AbortSignal;
  park?(): Promise<void>;
}

interface Job {
  runId: string;
  workflow: AnyWorkflow;
  input: Json;
  models?: Models;
}

export const DEFAULT_CONCURRENCY = 8;
const PAGE = 1_000;
/** Refusals to start that say nothing about the other rows. */
const ROW_REFUSALS = ["unsupported_file", "invalid_input", "unknown_file", "temporal_limit"];

const codeOf = (error: unknown): string => (error instanceof DocketError ? error.code : "");

/** The service leaves a run that it stops as waiting, though it waits for no answer and no time. */
function isParked({ status, questions, wakeAt = Infinity }: BatchRun): boolean {
  return status === "waiting" && !questions?.length && wakeAt <= Date.now();
}

function batchRunOf(run: Omit<BatchRun, "isFresh">, isFresh: boolean): BatchRun {
  const { runId, status, usage, output, escalation, error, questions, wakeAt } = run;
  return { runId, status, usage, output, escalation, error, questions, wakeAt, isFresh };
}

export class Batch {
  /** By row. */
  readonly runIds: string[];
  /** The batch's runs as they were when it was opened, newest first. */
  readonly earlier = new Map<string, RunSummary>();
  /** The rows that may be run, in the order in which they are: all, or the sample. */
  readonly chosen: number[];
  readonly budget: SharedBudget;
  readonly #concurrency: number;
  readonly #leaving = new AbortController();
  #rowsLeft = 0;

  private constructor(
    private readonly runs: Runs,
    private readonly options: BatchOptions,
  ) {
    const { name, workflow, inputs, sample, concurrency = DEFAULT_CONCURRENCY } = options;
    checkBatchName(name);
    const runIds = runIdsOf(name, workflow.name, inputs);
    const rows = [...runIds.keys()];
    // The ids end in hashes, so their order is a shuffle that is the same each time.
    const byId = (a: number, b: number) => ((runIds[a] as string) < (runIds[b] as string) ? -1 : 1);
    this.runIds = runIds;
    this.chosen = sample === undefined ? rows : rows.sort(byId).slice(0, sample);
    this.#concurrency = concurrency;
    setMaxListeners(0, this.#leaving.signal);
    this.budget = new SharedBudget(options.budget, () => Math.min(concurrency, this.#rowsLeft));
  }

  /** Finds what is already done, and starts nothing. */
  static async open(runs: Runs, options: BatchOptions): Promise<Batch> {
    const batch = new Batch(runs, options);
    let after: string | undefined;
    do {
      const page = await runs.list({ tags: [options.name], limit: PAGE, after });
      for (const run of page.runs.filter(({ runId }) => isRunOf(options.name, runId))) {
        batch.earlier.set(run.runId, run);
        batch.budget.charge(run.runId, run.usage);
      }
      after = page.next;
    } while (after !== undefined);
    return batch;
  }

  /** The chosen rows that have work left. */
  get unfinished(): number[] {
    return this.chosen.filter((index) => {
      const run = this.earlier.get(this.runIds[index] as string);
      return !run || this.#canGoOn(run);
    });
  }

  /** Does what is unfinished. Yields every row once, as it stops, even one that is not run. */
  async *run(): AsyncGenerator<BatchRow> {
    const { workflow, inputs, models, signal, park, after } = this.options;
    const unfinished = new Set(this.unfinished);
    const others = [...this.runIds.keys()].filter((index) => !unfinished.has(index));
    // Runs that have begun come first, as they may be running, and hold a part of the budget.
    const hasBegun = (index: number) => Number(this.earlier.has(this.runIds[index] as string));
    const order = [...others, ...[...unfinished].sort((a, b) => hasBegun(b) - hasBegun(a))];
    this.#rowsLeft = unfinished.size;

    const stop = async (): Promise<void> => {
      this.budget.close();
      await park?.().catch(() => {});
      this.#leaving.abort();
    };
    const runRow = async (index: number): Promise<BatchRow> => {
      const runId = this.runIds[index] as string;
      const job = { runId, workflow, input: inputs[index] as Json, models };
      const isDue = unfinished.has(index);
      const row = { index, ...(await (isDue ? this.#finish(job) : this.#standing(runId))) };
      if (signal?.aborted && isParked(row)) row.status = "interrupted";
      await after?.(row);
      if (isDue) this.#rowsLeft--;
      return row;
    };
    if (signal?.aborted) void stop();
    signal?.addEventListener("abort", stop);
    try {
      yield* asTheyEnd(order, this.#concurrency, runRow);
    } finally {
      signal?.removeEventListener("abort", stop);
    }
  }

  /**
   * For `after`: a further run in the batch and under its budget, such as a grader's. The same
   * `identity` gives the same run.
   */
  runAlso(identity: Json, workflow: AnyWorkflow, input: Json, models?: Models): Promise<BatchRun> {
    const runId = runIdOf(this.options.name, [identity, workflow.name, input]);
    return this.#finish({ runId, workflow, input, models });
  }

  #canGoOn({ runId, status, wakeAt, error }: RunSummary | Omit<BatchRun, "isFresh">): boolean {
    if (status === "waiting") return wakeAt !== undefined && wakeAt <= Date.now();
    if (status === "failed" && error && !exhaustedField(error)) {
      // A failure since this began is the work of another command, whose try counts for both.
      const before = this.earlier.get(runId);
      const hadFailed = before?.status === "failed" && !exhaustedField(before.error);
      return hadFailed && (this.options.retries?.(runId) ?? true);
    }
    return !hasEnded(status);
  }

  async #standing(runId: string): Promise<BatchRun> {
    if (this.earlier.has(runId)) return this.#read(runId, false);
    return { runId, status: "pending", usage: noUsage(), isFresh: false };
  }

  async #read(runId: string, isFresh: boolean): Promise<BatchRun> {
    const run = await this.runs.get(runId);
    this.budget.charge(runId, run.usage);
    return batchRunOf(run, isFresh);
  }

  /** Takes a run as far as it can go, with a new grant whenever it outgrows one. */
  async #finish(job: Job): Promise<BatchRun> {
    const { budget } = this;
    const own = job.workflow.definition.budget;
    let run = await this.#standing(job.runId);
    if (!this.#canGoOn(run)) return run;
    let outgrown: Usage | undefined;
    try {
      for (;;) {
        const grant = await budget.request(outgrown);
        if (!grant) {
          // The run's own message would name its grant, which nobody chose.
          const { refusal: message } = budget;
          const isCut = message !== undefined && run.error && exhaustedField(run.error);
          return isCut ? { ...run, error: { ...(run.error as ErrorInfo), message } } : run;
        }
        const limits = limitsOf(grant, run.usage, own);
        run = await this.#advance(job, run, limits, grant);
        const field = exhaustedField(run.error);
        if (!field || limits[field] === (own?.[field] ?? Infinity)) return run;
        if (grant.isLast || budget.limits[field] === 0) budget.close(field);
        outgrown = run.usage;
      }
    } catch (error) {
      budget.close();
      throw error;
    } finally {
      budget.serve();
    }
  }

  async #advance(job: Job, before: BatchRun, limits: Budget, grant: Grant): Promise<BatchRun> {
    const { runId } = job;
    const { signal } = this.#leaving;
    try {
      const exists = before.status !== "pending" || !(await this.#start(job, limits));
      const stop = exists
        ? await this.#resume(runId, limits)
        : await this.runs.result(runId, { signal });
      this.budget.charge(runId, stop.usage);
      // With a journal that cannot be written, every further row would pay for a call and lose it.
      if (stop.error && isStoreFailure(stop.error))
        throw new DocketError(stop.error.code, stop.error.message);
      // The run cannot tell what the reply cost, so neither can the batch.
      if (stop.usage.costUsd === null && "costUsd" in this.budget.limits)
        this.budget.close("costUsd");
      return batchRunOf(stop, true);
    } catch (error) {
      const code = codeOf(error);
      if (code === "service_closed") return before;
      if (error === signal.reason) return await this.#read(runId, true);
      if (!ROW_REFUSALS.includes(code)) throw error;
      const { message } = error as DocketError;
      return { ...before, status: "failed", error: { code, message, address: "" }, isFresh: true };
    } finally {
      this.budget.release(grant);
    }
  }

  /** False if the run is there already: another process was quicker, or the list lagged. */
  async #start({ runId, workflow, input, models }: Job, budget: Budget): Promise<boolean> {
    const { name, tags = [], handOver } = this.options;
    const given = handOver ? await handOver(input) : input;
    const options = { runId, tags: [name, ...tags], budget, models };
    return (await this.runs.start(workflow, given, options)).created;
  }

  /** A run that is running somewhere else is waited for, and taken over if its process dies. */
  async #resume(runId: string, budget: Budget): Promise<Omit<BatchRun, "isFresh">> {
    for (;;) {
      const run = await this.runs.get(runId);
      if (!this.#canGoOn(run)) return run;
      try {
        if (run.status !== "running") await this.runs.resume(runId, { budget });
        return await this.runs.result(runId, { signal: this.#leaving.signal });
      } catch (error) {
        if (!["run_claimed", "run_interrupted"].includes(codeOf(error))) throw error;
      }
    }
  }
}
