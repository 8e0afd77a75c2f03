// A batch's progress as one line: how far it is, and the time and money so far and to go.
import { formatCost, formatDuration } from "../runs/tree/describe.js";
import { type Look, type Piece, paint } from "./line.js";

export interface BatchProgress {
  /** Rows, with those that were done earlier. */
  total: number;
  done: number;
  failed: number;
  waiting: number;
  /** The rows that have stopped this time, and in how long. */
  fresh: number;
  elapsedMs: number;
  /** Of the whole batch so far, and of a finished row on average. Null if it is not known. */
  costUsd: number | null;
  meanCostUsd: number | null;
}

const LONGEST_BAR = 30;
const SHORTEST_BAR = 5;

export function progressText(progress: BatchProgress): string {
  const { total, done, failed, waiting, fresh, elapsedMs, costUsd, meanCostUsd } = progress;
  const left = total - done;
  const withRest = (soFar: string, rest: string | false): string =>
    soFar && rest && left > 0 ? `${soFar}, ${rest} to go` : soFar;
  return [
    `${done}/${total}`,
    withRest(formatDuration(elapsedMs), fresh > 0 && formatDuration((elapsedMs / fresh) * left)),
    withRest(formatCost({ costUsd }), formatCost({ costUsd: (meanCostUsd ?? 0) * left })),
    failed > 0 && `${failed} failed`,
    waiting > 0 && `${waiting} waiting`,
  ]
    .filter(Boolean)
    .join(" · ");
}

export function progressBar(progress: BatchProgress, look: Look): string {
  const text = progressText(progress);
  const width = Math.min(LONGEST_BAR, (look.width ?? Infinity) - text.length - 2);
  const filled = Math.floor((width * progress.done) / Math.max(1, progress.total));
  const bar: Piece[] =
    width < SHORTEST_BAR
      ? []
      : [
          ["█".repeat(filled), progress.failed > 0 ? "yellow" : "green"],
          ["░".repeat(width - filled), "dim"],
          [" "],
        ];
  return paint([...bar, [text]], look);
}
