// The run service on a journal.
import { setTimeout as sleep } from "node:timers/promises";
import { DocketError, hasCode, messageOf } from "../base/errors.js";
import { copy, type JsonObject, sameJson } from "../base/json.js";
import { quote } from "../base/wording.js";
import type { RunPage, RunQuery } from "../journal/listing.js";
import type { QuestionPage, QuestionQuery } from "../journal/questions.js";
import type { Journal } from "../journal/store.js";
import { checkTags } from "../journal/tags.js";
import type { Workflow } from "../language/workflow.js";
import type { RunEvent } from "../protocol/events.js";
import type { Models } from "../protocol/host.js";
import { isFinished, type RunResult } from "../protocol/outcome.js";
import { holdsFileObjects } from "../runtime/files.js";
import { storeHandedFiles } from "../runtime/handed-files.js";
import { checkIdIsText, checkLoaded, checkModels } from "../runtime/options.js";
import { checkDecisions, type Decisions } from "../runtime/questions.js";
import { resumeWith, wakeWith } from "../runtime/resume.js";
import { checkRunId, newRunId, type RunOptions, readInput, runWith } from "../runtime/run.js";
import type { OwnOptions, WalkOptions } from "../runtime/walk.js";
import { answerHeld, postDecisions } from "./answers.js";
import { Changes } from "./changes.js";
import { detailsOf, recordAfter } from "./details.js";
import { checkSomeDecision, runConflict, serviceClosed } from "./errors.js";
import { follow } from "./follow.js";
import { type LiveRun, LiveRuns, type OpenResponder } from "./live-runs.js";
import { nextStop } from "./next-stop.js";
import { Recovery, type RecoveryScope } from "./recovery.js";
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
} from "./runs.js";
import { terminate } from "./terminate.js";

export interface LocalRunsOptions {
  open: OpenResponder;
  recovery: RecoveryScope;
  maxLiveRuns?: number;
  /** For each run that is started, under its own. */
  models?: Models;
  /** Stored with each run that is started: see `RunHeader`. */
  settings?: JsonObject;
  onError?(error: unknown, runId?: string): void;
  /** Sees each event of the runs that are live here, and must not change it. */
  onEvent?(runId: string, event: RunEvent): void;
}

/** For a caller that stays with its run until it stops, as a command does. `signal` cancels the run. */
export type Attachment = Pick<WalkOptions, "signal" | "budget"> &
  Pick<OwnOptions, "watch" | "step" | "decisionsOnly">;
export type OwnStartOptions = StartOptions & Attachment & Pick<RunOptions, "reuse" | "redo">;

const POLL_MS = 50;

function warn(error: unknown, runId?: string): void {
  const subject = runId === undefined ? "The run service" : `The run ${quote(runId)}`;
  process.emitWarning(`${subject} cannot go on: ${messageOf(error)}`, "DocketWarning");
}

function attached(options: OwnOptions, { watch, ...given }: Attachment): OwnOptions & Attachment {
  return {
    ...given,
    ...options,
    watch(event) {
      options.watch?.(event);
      return watch?.(event);
    },
  };
}

export class LocalRuns implements Runs {
  readonly #live: LiveRuns;
  readonly #recovery: Recovery;
  readonly #changes: Changes;
  readonly #managed: boolean;
  #isClosed = false;

  constructor(
    readonly journal: Journal,
    private readonly options: LocalRunsOptions,
  ) {
    const { open, recovery, maxLiveRuns = DEFAULT_MAX_LIVE_RUNS, onError = warn } = options;
    this.#managed = recovery !== "none";
    this.#live = new LiveRuns(open, maxLiveRuns, onError, options.onEvent);
    this.#changes = new Changes(journal);
    this.#recovery = new Recovery(journal, this.#live, recovery, onError);
  }

  async start(
    workflow: Workflow<unknown, unknown>,
    input: unknown = {},
    { runId = newRunId(), tags, budget, models }: StartOptions = {},
  ): Promise<Started> {
    checkLoaded(workflow);
    checkRunId(runId);
    // Whether a start that is under way succeeds decides what this one is.
    let awaited: LiveRun | undefined;
    while (this.#live.get(runId) && !this.journal.has(runId)) {
      if (this.#live.get(runId) === awaited) {
        const message = `A run ${quote(runId)} was deleted, but has not stopped yet. Try again, or choose another id.`;
        throw new DocketError("run_claimed", message);
      }
      awaited = this.#live.get(runId);
      await awaited?.stored.catch(() => {});
    }
    try {
      if (!this.journal.has(runId)) {
        await this.#start(workflow, input, { runId, tags, budget, models }).stored;
        return { runId, created: true };
      }
    } catch (error) {
      if (!hasCode(error, "run_exists")) throw error;
    }
    // A start that would be refused anyway is not told that its id is taken.
    if (tags !== undefined) checkTags(tags);
    const given = readInput(workflow, await this.#withStoredFiles(input));
    const stored = this.journal.reader(runId).header();
    if (stored.definition.name !== workflow.name || !sameJson(stored.input, given))
      throw runConflict(runId);
    return { runId, created: false };
  }

  /** Starts a new run, and gives its result when it stops. */
  async runAttached(
    workflow: Workflow<unknown, unknown>,
    input: unknown,
    options: OwnStartOptions,
  ): Promise<RunResult> {
    return this.#start(workflow, input, options).stopped as Promise<RunResult>;
  }

  async answer(runId: string, given: Decisions = {}): Promise<void> {
    checkIdIsText(runId);
    checkDecisions(given);
    checkSomeDecision(given);
    const decisions = { ...given, answers: await this.#withStoredFiles(given.answers) };
    const walk = this.#live.get(runId)?.walk;
    if (walk && this.journal.isCurrent(walk.writer) && (await answerHeld(walk, decisions))) return;
    for (;;) {
      if (this.#live.isClosed) throw serviceClosed();
      const posting = await this.journal.post(runId, (desk) => {
        const posted = postDecisions(this.journal, runId, desk, decisions);
        if (posted.outcome === "posted" && !posted.isRunning && this.#managed) desk.manage();
        return posted;
      });
      if (posting.outcome === "posted" && !posting.isRunning) this.#recovery.request(runId);
      if (posting.outcome !== "resume") return;
      try {
        return await this.#resume(runId, { ...posting.decisions, decisionsOnly: true }).stored;
      } catch (error) {
        // Somebody else has just resumed it, so the decisions must be checked against that walk.
        if (!hasCode(error, "run_claimed")) throw error;
        await sleep(POLL_MS);
      }
    }
  }

  async resume(runId: string, { budget }: Pick<Attachment, "budget"> = {}): Promise<void> {
    checkIdIsText(runId);
    if (isFinished(this.journal.standing(runId).status)) return;
    await this.#resume(runId, { budget }).stored;
  }

  /**
   * Goes on with a run, and gives its result when it stops. If it is running already, here or in
   * another process, the decisions are handed to it.
   */
  async resumeAttached(runId: string, options: Decisions & Attachment): Promise<RunResult> {
    const { answers = {}, retry = [], by, budget = {}, signal } = options;
    try {
      return (await this.#resume(runId, options).stopped) as RunResult;
    } catch (error) {
      const isDecision = Object.keys(answers).length + retry.length > 0;
      if (!hasCode(error, "run_claimed") || !isDecision || Object.keys(budget).length > 0)
        throw error;
    }
    await this.answer(runId, { answers, retry, by });
    return this.#nextStop(runId, signal).catch((error) => {
      if (!signal?.aborted) throw error;
      const message = `The answer is stored, and the run ${quote(runId)} goes on in another process.`;
      throw new DocketError("run_claimed", message);
    });
  }

  /** Goes on with a due run until it stops. Undefined if somebody else has taken it meanwhile. */
  async wakeAttached(runId: string, given: Attachment): Promise<RunResult | undefined> {
    const own = { store: this.journal, managed: this.#managed };
    return this.#live.launch(this.journal.reader(runId).header(), (responder, options) =>
      wakeWith(responder, runId, { ...attached(options, given), ...own }),
    ).stopped;
  }

  async result(runId: string, { signal }: { signal?: AbortSignal } = {}): Promise<RunStop> {
    checkIdIsText(runId);
    return toRunStop(copy(await this.#nextStop(runId, signal)));
  }

  async get(runId: string): Promise<RunDetails> {
    checkIdIsText(runId);
    return detailsOf(this.journal, runId);
  }

  async list(query: RunQuery = {}): Promise<RunPage> {
    return this.journal.page(query);
  }

  async questions(query: QuestionQuery = {}): Promise<QuestionPage> {
    checkIdIsText(query.runId ?? "");
    return this.journal.questions(query);
  }

  follow(runId: string, options: FollowOptions = {}): AsyncIterable<FollowedEvent> {
    const service = { journal: this.journal, live: this.#live, changes: this.#changes };
    return follow({ ...service, isClosed: () => this.#isClosed }, runId, options);
  }

  async read(runId: string, cursor = 0): Promise<RecordPage> {
    checkIdIsText(runId);
    return recordAfter(this.journal, runId, cursor);
  }

  async terminate(runId: string): Promise<void> {
    checkIdIsText(runId);
    return terminate(this.journal, runId);
  }

  async close(): Promise<void> {
    this.#recovery.stop();
    await this.#live.park();
    this.#isClosed = true;
  }

  async #withStoredFiles<Value>(value: Value): Promise<Value> {
    return holdsFileObjects(value) ? storeHandedFiles(value, this.journal) : value;
  }

  #start(workflow: Workflow<unknown, unknown>, input: unknown, given: OwnStartOptions): LiveRun {
    const { runId = newRunId(), tags } = given;
    checkModels(given.models);
    const models = { ...this.options.models, ...given.models };
    const { definition, file } = workflow;
    const { settings } = this.options;
    const own = { runId, models, settings, store: this.journal, managed: this.#managed };
    return this.#live.launch(
      { runId, definition, file, models, tags, settings },
      (responder, options) =>
        runWith(responder, workflow, input, { ...attached(options, given), ...own }),
    );
  }

  #resume(runId: string, given: Decisions & Attachment): LiveRun {
    const own = { store: this.journal, managed: this.#managed };
    return this.#live.launch(this.journal.reader(runId).header(), (responder, options) =>
      resumeWith(responder, runId, { ...attached(options, given), ...own }),
    );
  }

  #nextStop(runId: string, signal: AbortSignal | undefined): Promise<RunResult> {
    const service = { journal: this.journal, live: this.#live, recovery: this.#recovery };
    return nextStop({ ...service, isClosed: () => this.#isClosed }, runId, signal);
  }
}
