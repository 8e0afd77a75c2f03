// The limit on the runs that one service has started and that are still running. Temporal can count
// open workflows, but cannot tell those that wait, so each is looked up once the limit is reached.
import type { Client } from "@temporalio/client";
import { tooManyRuns } from "../runs/errors.js";
import { summaryOf } from "./listing.js";

/** At the limit, starts are refused for this long without another look. */
const FRESH_MS = 1_000;
/** A run that Temporal's list lacks for this long has been deleted. */
const LAG_MS = 60_000;
const IDS_PER_QUERY = 100;

export class LiveRuns {
  /** By Temporal's id of the execution, which unlike a run's id is safe in a query. */
  readonly #runs = new Map<string, { runId: string; startedAt: number }>();
  #starting = 0;
  #look?: Promise<void>;
  #lookedAt = 0;

  constructor(
    private readonly client: Client,
    private readonly limit: number,
  ) {}

  /** `start` gives the id of the execution. */
  async admit(runId: string, start: () => Promise<string>): Promise<void> {
    if (this.#isFull() && Date.now() - this.#lookedAt > FRESH_MS) {
      this.#look ??= this.#dropStopped().finally(() => {
        this.#look = undefined;
        this.#lookedAt = Date.now();
      });
      await this.#look;
    }
    if (this.#isFull()) throw tooManyRuns(this.limit);
    this.#starting++;
    try {
      this.#runs.set(await start(), { runId, startedAt: Date.now() });
    } finally {
      this.#starting--;
    }
  }

  /** For a run that is known to have stopped, which the list may not show yet. */
  drop(runId: string): void {
    for (const [id, run] of this.#runs) if (run.runId === runId) this.#runs.delete(id);
  }

  #isFull(): boolean {
    return this.#runs.size + this.#starting >= this.limit;
  }

  async #dropStopped(): Promise<void> {
    const all = [...this.#runs];
    for (let from = 0; from < all.length; from += IDS_PER_QUERY) {
      const some = all.slice(from, from + IDS_PER_QUERY);
      const statuses = new Map<string, string>();
      const query = `RunId IN (${some.map(([id]) => `'${id}'`)})`;
      for await (const run of this.client.workflow.list({ query }))
        statuses.set(run.runId, summaryOf(run).status);
      for (const [id, { startedAt }] of some) {
        const isLive = statuses.has(id)
          ? statuses.get(id) === "running"
          : Date.now() - startedAt < LAG_MS;
        if (!isLive) this.#runs.delete(id);
      }
    }
  }
}
