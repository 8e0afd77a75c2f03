// The run service on Temporal. The workers own the runs, so any number of these can serve them.
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@temporalio/client";
import { DocketError, hasCode } from "../base/errors.js";
import { sameJson } from "../base/json.js";
import { quote } from "../base/wording.js";
import type { Budget } from "../generated/workflow.js";
import type { RunPage, RunQuery, RunSummary } from "../journal/listing.js";
import type { QuestionPage, QuestionQuery } from "../journal/questions.js";
import type { Workflow } from "../language/workflow.js";
import { isFinished, type RunResult } from "../protocol/outcome.js";
import {
  checkMaxLiveRuns,
  checkSomeDecision,
  runConflict,
  runFinished,
  serviceClosed,
} from "../runs/errors.js";
import { checkSequence } from "../runs/follow.js";
import {
  DEFAULT_MAX_LIVE_RUNS,
  type FollowedEvent,
  type FollowOptions,
  type RecordPage,
  type RunDetails,
  type RunStop,
  type Runs,
  type Started,
  type StartOptions,
  toRunStop,
} from "../runs/runs.js";
import { checkLoaded } from "../runtime/options.js";
import { checkDecisions, type Decisions, runTerminated } from "../runtime/questions.js";
import { newRunId, readInput } from "../runtime/run.js";
import {
  type StartOptions as OwnStartOptions,
  type ResumeOptions,
  resume,
  runWith,
  startRun,
} from "./client.js";
import { connect, explained, keyOf, withKey } from "./connection.js";
import { type FollowOptions as Attachment, closedResult, follow, POLL_MS } from "./follow.js";
import { describeRun, readHeader } from "./history.js";
import { listPage, summaryOf } from "./listing.js";
import { LiveRuns } from "./live-runs.js";
import { listQuestions, questionsOf, readStanding } from "./questions.js";
import { Records } from "./records.js";
import { requestAnswer, requestEnd, requestResume, WORKER_MS } from "./requests.js";
import { sharedFiles, shareFiles } from "./shared-files.js";
import { storedEvents } from "./stored-events.js";

export interface RunsOptions {
  /** The service does not close it. Default: a connection from Temporal's standard environment. */
  client?: Client;
  /** Default: `docket`. */
  taskQueue?: string;
  /** The folder of files that is shared with the workers. Runs with files need it. */
  files?: string;
  /** How many of the runs that this service started may be running at once. Default: 5,000. */
  maxLiveRuns?: number;
}

export class TemporalRuns implements Runs {
  readonly #records: Records;
  readonly #live: LiveRuns;
  readonly #closing = new AbortController();

  constructor(
    readonly client: Client,
    private readonly options: RunsOptions,
  ) {
    this.#records = new Records(client);
    this.#live = new LiveRuns(client, options.maxLiveRuns ?? DEFAULT_MAX_LIVE_RUNS);
  }

  async start(
    workflow: Workflow<unknown, unknown>,
    input: unknown = {},
    { runId = newRunId(), tags, budget, models }: StartOptions = {},
  ): Promise<Started> {
    this.#closing.signal.throwIfAborted();
    checkLoaded(workflow);
    const { client, options } = this;
    try {
      const start = { ...options, client, runId, tags, budget, models };
      const begin = async () => (await startRun(workflow, input, start)).executionId;
      await this.#explained(this.#live.admit(runId, begin));
      return { runId, created: true };
    } catch (error) {
      // To ask again for a run that is there needs no room.
      if (hasCode(error, "too_many_runs"))
        await describeRun(client, runId).catch(() => Promise.reject(error));
      else if (!hasCode(error, "run_exists")) throw error;
    }
    const stored = await this.#explained(readHeader(client, runId));
    const files = sharedFiles(options.files, runId, keyOf(client));
    const given = readInput(workflow, await shareFiles(input, files));
    if (stored.definition.name !== workflow.name || !sameJson(stored.input, given))
      throw runConflict(runId);
    return { runId, created: false };
  }

  /** Starts a new run, and gives its result when it stops. */
  runAttached(
    workflow: Workflow<unknown, unknown>,
    input: unknown,
    options: OwnStartOptions,
  ): Promise<RunResult> {
    return runWith(workflow, input, { ...this.options, ...options, client: this.client });
  }

  /** Goes on with a run, and gives its result when it stops. If it is running, it is handed the decisions. */
  async resumeAttached(runId: string, options: ResumeOptions & Attachment): Promise<RunResult> {
    const { answers, retry, by, budget = {} } = options;
    const own = { ...options, client: this.client, files: this.options.files };
    await this.#checkNotTerminated(runId);
    try {
      return await resume(runId, own);
    } catch (error) {
      if (!hasCode(error, "run_claimed") || Object.keys(budget).length > 0) throw error;
    }
    await this.answer(runId, { answers, retry, by });
    // As with a journal, whoever only answers a running run does not cancel it by leaving.
    const { signal, ...watching } = options;
    return this.#nextStop(runId, signal, watching).catch((error) => {
      if (!signal?.aborted) throw error;
      const message = `The answer is stored, and the run ${quote(runId)} goes on.`;
      throw new DocketError("run_claimed", message);
    });
  }

  async answer(runId: string, decisions: Decisions = {}): Promise<void> {
    this.#closing.signal.throwIfAborted();
    checkDecisions(decisions);
    checkSomeDecision(decisions);
    await this.#checkNotTerminated(runId);
    const options = { ...decisions, files: this.options.files };
    await this.#explained(requestAnswer(this.client, runId, options));
  }

  async resume(runId: string, { budget }: { budget?: Budget } = {}): Promise<void> {
    this.#closing.signal.throwIfAborted();
    await this.#checkNotTerminated(runId);
    await this.#explained(
      requestResume(this.client, runId, { budget, signal: AbortSignal.timeout(WORKER_MS) }),
    );
  }

  async result(runId: string, { signal }: { signal?: AbortSignal } = {}): Promise<RunStop> {
    const result = await this.#nextStop(runId, signal);
    this.#live.drop(runId);
    return toRunStop(result);
  }

  async get(runId: string): Promise<RunDetails> {
    const summary = await this.#summary(runId);
    const { input, file } = await this.#explained(readHeader(this.client, runId));
    const ending = isFinished(summary.status)
      ? await this.#explained(closedResult(this.client, runId))
      : undefined;
    return {
      ...summary,
      ...(file !== undefined && { file }),
      input,
      questions: await questionsOf(this.client, summary),
      ...(ending?.output !== undefined && { output: ending.output }),
      ...(ending?.escalation && { escalation: ending.escalation }),
    };
  }

  list(query: RunQuery = {}): Promise<RunPage> {
    return this.#explained(listPage(this.client, query));
  }

  questions(query: QuestionQuery = {}): Promise<QuestionPage> {
    return this.#explained(listQuestions(this.client, query));
  }

  async *follow(
    runId: string,
    { after = 0, signal }: FollowOptions = {},
  ): AsyncGenerator<FollowedEvent> {
    checkSequence(after);
    const hasLeft = (): boolean => signal?.aborted || this.#closing.signal.aborted;
    yield* storedEvents(this.client, runId, after, hasLeft);
  }

  read(runId: string, cursor = 0): Promise<RecordPage> {
    return this.#explained(this.#records.read(runId, cursor));
  }

  async terminate(runId: string): Promise<void> {
    const status = await this.#explained(requestEnd(this.client, runId));
    this.#live.drop(runId);
    if (status !== "terminated") throw runFinished(runId, status);
  }

  async close(): Promise<void> {
    if (this.#closing.signal.aborted) return;
    this.#closing.abort(serviceClosed());
    if (!this.options.client) await this.client.connection.close();
  }

  async #nextStop(runId: string, signal?: AbortSignal, watching?: Attachment): Promise<RunResult> {
    const leave = AbortSignal.any([this.#closing.signal, ...(signal ? [signal] : [])]);
    for (;;) {
      leave.throwIfAborted();
      const run = await this.#explained(describeRun(this.client, runId));
      if (run.status.name !== "RUNNING") return this.#explained(closedResult(this.client, runId));
      const standing = await readStanding(this.client, runId);
      if (standing)
        return this.#explained(follow(this.client, runId, standing.cursor, { ...watching, leave }));
      await sleep(POLL_MS);
    }
  }

  #explained<T>(work: Promise<T>): Promise<T> {
    return explained(this.client, work);
  }

  async #summary(runId: string): Promise<RunSummary> {
    return summaryOf(await this.#explained(describeRun(this.client, runId)));
  }

  async #checkNotTerminated(runId: string): Promise<void> {
    if ((await this.#summary(runId)).status === "terminated") throw runTerminated(runId);
  }
}

/** Opens the run service on Temporal. The workers supply the host. */
export async function openRuns(options: RunsOptions = {}): Promise<Runs> {
  checkMaxLiveRuns(options.maxLiveRuns);
  return new TemporalRuns(options.client ? withKey(options.client) : await connect(), options);
}
