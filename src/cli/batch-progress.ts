// What a person sees on stderr while a batch goes on.
import { isFinished } from "../protocol/outcome.js";
import type { Batch, BatchRow } from "../runs/batch/batch.js";
import { type BatchProgress, progressBar, progressText } from "../terminal/batch-bar.js";
import { LiveLines } from "../terminal/live.js";
import { inform } from "./output.js";

/** Where there is no terminal, as in CI. */
const LOG_MS = 10_000;

export interface BatchDisplay {
  add(row: BatchRow): void;
  stop(): void;
}

export function showProgress(batch: Batch, { quiet }: { quiet?: boolean }): BatchDisplay {
  const left = new Set(batch.unfinished);
  if (quiet || left.size === 0) return { add() {}, stop() {} };
  const chosen = new Set(batch.chosen);
  const started = Date.now();
  const counts = { done: chosen.size - left.size, failed: 0, waiting: 0, fresh: 0 };
  const finished = { rows: 0, costUsd: 0 };

  const now = (): BatchProgress => ({
    ...counts,
    total: chosen.size,
    elapsedMs: Date.now() - started,
    costUsd: batch.budget.usage.costUsd,
    meanCostUsd: finished.rows > 0 ? finished.costUsd / finished.rows : null,
  });

  function add({ index, status, usage, isFresh }: BatchRow): void {
    if (!chosen.has(index) || status === "interrupted" || status === "running") return;
    if (isFresh) {
      counts.done++;
      counts.fresh++;
    }
    if (status === "failed" || status === "waiting") counts[status]++;
    if (!isFinished(status)) return;
    finished.rows++;
    finished.costUsd += usage.costUsd ?? 0;
  }

  if (process.stderr.isTTY && process.env.TERM !== "dumb") {
    const lines = new LiveLines((look) => [progressBar(now(), look)], process.stderr, [
      process.stdout,
    ]);
    return { add, stop: () => lines.close() };
  }
  const timer = setInterval(() => inform(progressText(now())), LOG_MS).unref();
  return {
    add,
    stop() {
      clearInterval(timer);
      inform(progressText(now()));
    },
  };
}
