// What became of a batch's rows, and what a sample says that all of them will cost.
import { forecastSum, type Interval, sum } from "../../base/statistics.js";
import { isFinished } from "../../protocol/outcome.js";
import { totalTokens, type Usage } from "../../protocol/usage.js";
import type { BatchRow } from "./batch.js";

export interface Estimate {
  total: number;
  interval: Interval;
}

export interface Forecast {
  /** The finished rows of the sample, on which it rests. A run that stopped early would pull it down. */
  sampled: number;
  /** Null if a reply had no price. */
  costUsd: Estimate | null;
  tokens: Estimate;
}

export class Tally {
  readonly counts: Partial<Record<BatchRow["status"], number>> = {};
  /** The rows that have a run which is not finished, without their questions. */
  readonly unfinished: Pick<BatchRow, "index" | "runId" | "status" | "error" | "wakeAt">[] = [];
  readonly #finished = new Map<number, Usage>();
  #rows = 0;

  add({ index, runId, status, usage, error, wakeAt }: BatchRow): void {
    this.#rows++;
    this.counts[status] = (this.counts[status] ?? 0) + 1;
    if (isFinished(status)) this.#finished.set(index, usage);
    else if (status !== "pending") this.unfinished.push({ index, runId, status, error, wakeAt });
  }

  /** For the whole batch, the finished rows at what they did cost. Undefined if none of the sample is. */
  forecast(sample: readonly number[]): Forecast | undefined {
    const sampled = sample.flatMap((index) => this.#finished.get(index) ?? []);
    if (sampled.length === 0) return undefined;
    const finished = [...this.#finished.values()];
    const estimate = (amountOf: (usage: Usage) => number): Estimate => {
      const known = sum(finished.map(amountOf));
      const rest = forecastSum(sampled.map(amountOf), this.#rows - finished.length);
      const [low, high] = rest.interval;
      return { total: known + rest.sum, interval: [known + low, known + high] };
    };
    const isPriced = finished.every(({ costUsd }) => costUsd !== null);
    return {
      sampled: sampled.length,
      costUsd: isPriced ? estimate(({ costUsd }) => costUsd as number) : null,
      tokens: estimate(totalTokens),
    };
  }
}
