// The run service on Temporal. The workers own the runs, so any number of these can serve them.
import { setTimeout as sleep } from "node:timers/promises";
import {
  ApplicationFailure,
  type Client,
  ServiceError,
  WorkflowNotFoundError,
  WorkflowUpdateFailedError,
} from "@temporalio/client";
import { DocketError, hasCode } from "../base/errors.js";
import { sameJson } from "../base/json.js";
import { quote } from "../base/wording.js";
import type { Budget } from "../generated/workflow.js";
import type { RunPage, RunQuery, RunSummary } from "../journal/listing.js";
import type { QuestionPage, QuestionQuery } from "../journal/questions.js";
import type { Workflow } from "../language/workflow.js";
import { createExpander } from "../protocol/compact-events.js";
import type { RunEvent } from "../protocol/events.js";
import { isFinished, type OpenQuestion, type RunResult } from "../protocol/outcome.js";
import {
  AlreadyAnswered,
  checkMaxLiveRuns,
  checkSomeDecision,
  runConflict,
  runFinished,
  serviceClosed,
} from "../runs/errors.js";
import { checkSequence, isUnderWay } from "../runs/follow.js";
import {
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
  prepareRequest,
  type ResumeOptions,
  requestResume,
  resume,
  runWith,
  startRun,
} from "./client.js";
import { connect, explained, withKey } from "./connection.js";
import {
  type FollowOptions as Attachment,
  closedResult,
  follow,
  PATIENCE_MS,
  readPage,
} from "./follow.js";
import { describeRun, readHeader } from "./history.js";
import { answerableRuns, checkPaging, listPage, placeOf, summaryOf } from "./listing.js";
import { LiveRuns } from "./live-runs.js";
import { Deltas } from "./live-text.js";
import {
  ANSWER_UPDATE,
  type Cursor,
  EVENTS_QUERY,
  REFUSAL_QUERY,
  type Refusal,
  STANDING_QUERY,
  type Standing,
  TERMINATE_SIGNAL,
} from "./protocol.js";
import { Records } from "./records.js";
import { sharedFiles, shareFiles } from "./shared-files.js";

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

const DEFAULT_MAX_LIVE_RUNS = 5_000;
const POLL_MS = 200;
/** How long a change to a run waits for a worker to take it. */
const WORKER_MS = 30_000;

function noWorker(runId: string): DocketError {
  return new DocketError("no_worker", `No worker has taken up the run ${quote(runId)} yet.`);
}

function errorOf({ code, message, answer }: Refusal): DocketError {
  return answer ? new AlreadyAnswered(answer) : new DocketError(code, message);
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
      await explained(this.#live.admit(runId, begin));
      return { runId, created: true };
    } catch (error) {
      // To ask again for a run that is there needs no room.
      if (hasCode(error, "too_many_runs"))
        await describeRun(client, runId).catch(() => Promise.reject(error));
      else if (!hasCode(error, "run_exists")) throw error;
    }
    const stored = await explained(readHeader(client, runId));
    const given = readInput(workflow, await shareFiles(input, sharedFiles(options.files, runId)));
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
    const request = await prepareRequest(runId, { ...decisions, files: this.options.files });
    const handle = this.client.workflow.getHandle(runId);
    const signal = AbortSignal.timeout(WORKER_MS);
    try {
      const send = () => handle.executeUpdate(ANSWER_UPDATE, { args: [request] });
      await explained(this.client.withAbortSignal(signal, send));
    } catch (error) {
      if (error instanceof WorkflowUpdateFailedError && error.cause instanceof ApplicationFailure)
        throw errorOf(error.cause.details?.[0] as Refusal);
      if (signal.aborted) throw noWorker(runId);
      if (!(error instanceof WorkflowNotFoundError)) throw error;
      // The workflow has closed, but can still say whether it had these very answers.
      const refusal = await explained(
        handle.query<Refusal | undefined, [unknown]>(REFUSAL_QUERY, request),
      );
      if (refusal) throw errorOf(refusal);
    }
  }

  async resume(runId: string, { budget }: { budget?: Budget } = {}): Promise<void> {
    this.#closing.signal.throwIfAborted();
    await this.#checkNotTerminated(runId);
    await explained(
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
    const { input, file } = await explained(readHeader(this.client, runId));
    const ending = isFinished(summary.status)
      ? await explained(closedResult(this.client, runId))
      : undefined;
    return {
      ...summary,
      ...(file !== undefined && { file }),
      input,
      questions: await this.#questionsOf(summary),
      ...(ending?.output !== undefined && { output: ending.output }),
      ...(ending?.escalation && { escalation: ending.escalation }),
    };
  }

  list(query: RunQuery = {}): Promise<RunPage> {
    return explained(listPage(this.client, query));
  }

  async questions(query: QuestionQuery = {}): Promise<QuestionPage> {
    checkPaging(query);
    const { runId, workflow, address, after = "", limit = Infinity } = query;
    const runs =
      runId === undefined
        ? await explained(answerableRuns(this.client, workflow, after))
        : [await this.#summary(runId)].filter((run) => (workflow ?? run.workflow) === run.workflow);
    const found: [place: string, question: QuestionPage["questions"][number]][] = [];
    for (const run of runs) {
      if (found.length > limit) break;
      if (`${placeOf(run)}\v` < after) continue;
      const asked = (await this.#questionsOf(run)).filter(
        (it) => (address ?? it.address) === it.address,
      );
      const open = asked.map((question): (typeof found)[number] => [
        `${placeOf(run)}\n${question.address.replace(/\d+/g, (digits) => digits.padStart(9, "0"))}`,
        { runId: run.runId, workflow: run.workflow, ...question },
      ]);
      found.push(...open.filter(([place]) => place > after).sort(([a], [b]) => (a < b ? -1 : 1)));
    }
    const page = found.slice(0, limit);
    const questions = page.map(([, question]) => question);
    return found.length > limit ? { questions, next: page.at(-1)?.[0] } : { questions };
  }

  async *follow(
    runId: string,
    { after = 0, signal }: FollowOptions = {},
  ): AsyncGenerator<FollowedEvent> {
    checkSequence(after);
    const expand = createExpander();
    const deltas = new Deltas(this.client);
    let [cursor, partial, sequence] = [[0, 0] as Cursor, "", 0];
    let isLast = !isUnderWay((await this.#summary(runId)).status);
    while (!signal?.aborted && !this.#closing.signal.aborted) {
      const page = await readPage(this.client, runId, cursor, EVENTS_QUERY);
      cursor = page?.next ?? cursor;
      const lines = (partial + (page?.text ?? "")).split("\n");
      partial = lines.pop() as string;
      for (const line of lines) {
        const event = expand<RunEvent>(JSON.parse(line));
        deltas.note(event);
        if (++sequence > after) yield { ...event, sequence };
      }
      if (page?.text) continue;
      if (page && isLast) return;
      await sleep(POLL_MS);
      if (this.#closing.signal.aborted) return;
      const run = await explained(describeRun(this.client, runId));
      isLast = !isUnderWay(summaryOf(run).status);
      yield* await deltas.take(run);
    }
  }

  read(runId: string, cursor = 0): Promise<RecordPage> {
    return explained(this.#records.read(runId, cursor));
  }

  async terminate(runId: string): Promise<void> {
    const giveUpAt = Date.now() + WORKER_MS;
    let run = await explained(describeRun(this.client, runId));
    await explained(this.client.workflow.getHandle(runId).signal(TERMINATE_SIGNAL)).catch(
      (error) => {
        if (!(error instanceof WorkflowNotFoundError)) throw error;
      },
    );
    while (run.status.name === "RUNNING") {
      if (Date.now() > giveUpAt) throw noWorker(runId);
      await sleep(POLL_MS);
      run = await explained(describeRun(this.client, runId));
    }
    this.#live.drop(runId);
    const { status } = summaryOf(run);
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
      const run = await explained(describeRun(this.client, runId));
      if (run.status.name !== "RUNNING") return explained(closedResult(this.client, runId));
      const standing = await this.#standing(runId);
      if (standing)
        return explained(follow(this.client, runId, standing.cursor, { ...watching, leave }));
      await sleep(POLL_MS);
    }
  }

  async #summary(runId: string): Promise<RunSummary> {
    return summaryOf(await explained(describeRun(this.client, runId)));
  }

  async #checkNotTerminated(runId: string): Promise<void> {
    if ((await this.#summary(runId)).status === "terminated") throw runTerminated(runId);
  }

  /** Undefined if no worker answered in time. */
  async #standing(runId: string): Promise<Standing | undefined> {
    const ask = () => this.client.workflow.getHandle(runId).query<Standing>(STANDING_QUERY);
    try {
      return await this.client.withDeadline(Date.now() + PATIENCE_MS, ask);
    } catch (error) {
      if (error instanceof ServiceError) return undefined;
      throw error;
    }
  }

  /** The memo has those of a run that has stopped, unless they were too large for it. */
  async #questionsOf({ runId, status, questions }: RunSummary): Promise<OpenQuestion[]> {
    if (status === "terminated") return [];
    if (questions || (status !== "running" && status !== "waiting")) return questions ?? [];
    return (await this.#standing(runId))?.questions ?? [];
  }
}

/** Opens the run service on Temporal. The workers supply the host. */
export async function openRuns(options: RunsOptions = {}): Promise<Runs> {
  checkMaxLiveRuns(options.maxLiveRuns);
  return new TemporalRuns(options.client ? withKey(options.client) : await connect(), options);
}
