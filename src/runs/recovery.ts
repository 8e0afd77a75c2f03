// Going on with stored runs that need nobody: those that are due, answered or interrupted.

import { DocketError, hasCode } from "../base/errors.js";
import type { Journal } from "../journal/store.js";
import { isStoreFailure } from "../protocol/outcome.js";
import { isDue } from "../runtime/deadlines.js";
import { wakeWith } from "../runtime/resume.js";
import type { LiveRun, LiveRuns } from "./live-runs.js";

/**
 * - `own`: the due and interrupted runs that some service has run.
 * - `all`: those, and every other due run.
 * - `none`: only runs that are answered through this service.
 */
export type RecoveryScope = "own" | "all" | "none";

const SWEEP_MS = 200;
/** Looking for interrupted runs reads every claim, so it is done on only some of the sweeps. */
const SWEEPS_PER_SEARCH = 10;
const MOST_PER_SWEEP = 200;
/** After a run could not be woken, as when its host lacks a tool. */
const RETRY_MS = 60_000;

export class Recovery {
  /** Runs that are to be woken as soon as there is room. */
  readonly #queued = new Set<string>();
  /** When to try again, by run. */
  readonly #postponed = new Map<string, number>();
  #sweeps = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly journal: Journal,
    private readonly live: LiveRuns,
    private readonly scope: RecoveryScope,
    private readonly onError: (error: unknown, runId?: string) => void,
  ) {
    if (scope !== "none") this.#sweep();
  }

  /** Whether this service is going to wake the run, without anybody's doing. */
  wants(runId: string): boolean {
    if (this.live.isClosed) return false;
    const standing = this.journal.standing(runId);
    const due = isDue(standing, Date.now());
    if (!due && standing.status !== "interrupted") return false;
    if (this.#queued.has(runId) || (due && this.scope === "all")) return true;
    return standing.isManaged && this.scope !== "none";
  }

  /** Wakes the run now if there is room, and else as soon as there is. */
  request(runId: string): LiveRun | undefined {
    if (this.live.isClosed) return undefined;
    if (this.live.room > 0 && !this.live.get(runId)) return this.#wake(runId);
    this.#queued.add(runId);
    this.#timer ??= setTimeout(() => this.#sweep(), SWEEP_MS);
    return undefined;
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #sweep(): void {
    let failed = false;
    try {
      let room = Math.min(this.live.room, MOST_PER_SWEEP);
      for (const runId of this.#candidates()) {
        if (room <= 0) break;
        if (this.live.get(runId) || this.#postponed.has(runId)) continue;
        this.#wake(runId);
        room--;
      }
    } catch (error) {
      failed = true;
      if (this.journal.isOpen) this.onError(error);
    }
    const goesOn = this.journal.isOpen && (this.scope !== "none" || this.#queued.size > 0);
    this.#timer = goesOn
      ? setTimeout(() => this.#sweep(), failed ? RETRY_MS : SWEEP_MS)
      : undefined;
  }

  #candidates(): Set<string> {
    const now = Date.now();
    for (const [runId, time] of this.#postponed) if (time <= now) this.#postponed.delete(runId);
    if (this.scope === "none") return this.#queued;
    if (this.#sweeps++ % SWEEPS_PER_SEARCH === 0)
      for (const runId of this.journal.orphans()) this.#queued.add(runId);
    const limit = 2 * MOST_PER_SWEEP + this.#postponed.size;
    const due = this.journal.due(now, { managed: this.scope === "own", limit });
    return new Set([...this.#queued, ...due]);
  }

  #wake(runId: string): LiveRun | undefined {
    this.#queued.delete(runId);
    this.#postponed.delete(runId);
    const giveUp = (error: unknown): undefined => {
      if (hasCode(error, "unknown_run")) return;
      this.#postponed.set(runId, Date.now() + RETRY_MS);
      this.onError(error, runId);
    };
    try {
      const own = { store: this.journal, managed: this.scope !== "none" };
      const run = this.live.launch(this.journal.reader(runId).header(), (responder, options) =>
        wakeWith(responder, runId, { ...options, ...own }),
      );
      run.stored.catch(giveUp);
      // A run whose journal failed is interrupted again, and would pay for its last call at each search.
      run.stopped.then(
        (result) => {
          const error = result?.error;
          if (error && isStoreFailure(error)) giveUp(new DocketError(error.code, error.message));
        },
        () => {},
      );
      return run;
    } catch (error) {
      return giveUp(error);
    }
  }
}
