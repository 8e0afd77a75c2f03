// The runs that this process is running now: each with its host, from a start or resume until it stops.
import { DocketError } from "../base/errors.js";
import { createSlots } from "../base/semaphore.js";
import { quote } from "../base/wording.js";
import { Cancellation } from "../engine/cancellation.js";
import type { RunEvent } from "../protocol/events.js";
import type { RunResult } from "../protocol/outcome.js";
import type { RunHeader } from "../protocol/run-record.js";
import type { Responder } from "../runtime/responder.js";
import type { LiveWalk, OwnOptions } from "../runtime/walk.js";
import { serviceClosed, tooManyRuns } from "./errors.js";

/** What is known of a run when its host is opened. */
export type HostedRun = Pick<
  RunHeader,
  "runId" | "definition" | "file" | "models" | "tags" | "settings"
>;

/** Gives what answers a run's calls. `close` is called when the run stops. */
export type OpenResponder = (
  run: HostedRun,
) => Promise<{ responder: Responder; close?(): unknown }>;

export interface LiveRun {
  /** Resolves once the start or resume is on disk. Rejects if it was refused. */
  stored: Promise<void>;
  /** Undefined if it turned out that there was nothing to do. */
  stopped: Promise<RunResult | undefined>;
  /** Its latest walk, once one has started. */
  walk?: LiveWalk;
}

type Work = (responder: Responder, options: OwnOptions) => Promise<RunResult | undefined>;

/** Further runs wait their turn to begin, so that thousands at once do not stall the event loop. */
const MOST_BEGINNING = 32;

export class LiveRuns {
  readonly #runs = new Map<string, LiveRun>();
  readonly #watchers = new Map<string, Set<(event: RunEvent) => void>>();
  readonly #parking = new Cancellation();
  readonly #inTurn = createSlots(MOST_BEGINNING);

  constructor(
    private readonly open: OpenResponder,
    private readonly limit: number,
    /** Told of what goes wrong after a run was stored, when no caller is left to throw to. */
    private readonly onError: (error: unknown, runId: string) => void,
    private readonly onEvent?: (runId: string, event: RunEvent) => void,
  ) {}

  get isClosed(): boolean {
    return this.#parking.cancelled;
  }

  /** How many more may be live. */
  get room(): number {
    return this.limit - this.#runs.size;
  }

  get(runId: string): LiveRun | undefined {
    return this.#runs.get(runId);
  }

  launch(run: HostedRun, work: Work): LiveRun {
    const { runId } = run;
    if (this.#runs.has(runId))
      throw new DocketError("run_claimed", `The run ${quote(runId)} is already running.`);
    if (this.isClosed) throw serviceClosed();
    if (this.room <= 0) throw tooManyRuns(this.limit);
    let isStored = false;
    let endTurn = () => {};
    const turnOver = new Promise<void>((resolve) => {
      endTurn = resolve;
    });
    const watch = (event: RunEvent): void => {
      if (event.type === "run.start") {
        isStored = true;
        endTurn();
      }
      this.onEvent?.(runId, event);
      for (const watcher of this.#watchers.get(runId) ?? []) watcher(event);
    };
    const turn = new Promise<void>((begin) => {
      void this.#inTurn(new AbortController().signal, () => {
        begin();
        return turnOver;
      });
    });
    const onWalk = (walk: LiveWalk): void => {
      live.walk = walk;
    };
    const stopped = turn
      .then(() => this.#run(run, work, { parking: this.#parking, watch, onWalk }))
      .finally(() => this.#runs.delete(runId));
    const stored = Promise.race([turnOver, stopped.then(() => {})]);
    stored.then(endTurn, endTurn);
    stopped.catch((error) => isStored && this.onError(error, runId));
    const live: LiveRun = { stored, stopped };
    this.#runs.set(runId, live);
    return live;
  }

  /** Shows the watcher each event of the run while it is live here, until the returned function is called. */
  watch(runId: string, watcher: (event: RunEvent) => void): () => void {
    const watchers = this.#watchers.get(runId) ?? new Set();
    this.#watchers.set(runId, watchers.add(watcher));
    return () => {
      if (watchers.delete(watcher) && watchers.size === 0) this.#watchers.delete(runId);
    };
  }

  /** Resolves once every run has stopped. */
  async park(): Promise<void> {
    this.#parking.cancel();
    await Promise.allSettled([...this.#runs.values()].map(({ stopped }) => stopped));
  }

  async #run(run: HostedRun, work: Work, options: OwnOptions): Promise<RunResult | undefined> {
    const host = await this.open(run);
    try {
      return await work(host.responder, options);
    } finally {
      try {
        await host.close?.();
      } catch (error) {
        this.onError(error, run.runId);
      }
    }
  }
}
