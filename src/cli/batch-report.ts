// What `docket batch` says before and after its runs.
import { sameJson } from "../base/json.js";
import { listOf, plural, quote } from "../base/wording.js";
import { versionOf } from "../evaluation/workflows/subject.js";
import type { Definition } from "../language/definition.js";
import type { Models } from "../protocol/host.js";
import type { Batch } from "../runs/batch/batch.js";
import type { Estimate, Forecast, Tally } from "../runs/batch/tally.js";
import { formatCount, money } from "../runs/tree/describe.js";
import type { BatchRuns } from "./batch-runs.js";
import { shellWord } from "./next-steps.js";
import { EXIT } from "./output.js";
import { describeError } from "./result.js";

const MOST_LISTED = 5;

function firstOf(lines: string[]): string[] {
  const more = lines.length - MOST_LISTED;
  return [...lines.slice(0, MOST_LISTED), ...(more > 0 ? [`and ${more} more`] : [])];
}

/** The rows that are not as they were when the batch was last run. */
export function describeChanges(batch: Batch, places: string[]): string[] {
  const current = new Set(batch.runIds);
  const gone = [...batch.earlier.values()].filter(({ runId }) => !current.has(runId));
  const unstarted = batch.chosen.filter(
    (index) => !batch.earlier.has(batch.runIds[index] as string),
  );
  const lines: string[] = [];
  if (gone.length > 0 && unstarted.length > 0) {
    const names = listOf(
      unstarted.map((index) => places[index] as string),
      "and",
    );
    lines.push(
      `The inputs have changed: ${plural(gone.length, "earlier run matches", "earlier runs match")} no row now. Changed, new or not yet run: ${names}.`,
    );
  }
  const open = gone.filter(({ status }) => status === "waiting").map(({ runId }) => runId);
  if (open.length > 0) {
    lines.push(
      `warning: ${plural(open.length, "run still waits", "runs still wait")} for a row that has changed or is gone. To end that:`,
      ...firstOf(open.map((runId) => `docket terminate ${shellWord(runId)}`)).map(
        (line) => `  ${line}`,
      ),
    );
  }
  return lines;
}

/** Says so if the batch's first run had another version of the workflow, or other models. */
export async function describeVersion(
  headerOf: BatchRuns["headerOf"],
  batch: Batch,
  definition: Definition,
  models: Models,
): Promise<string[]> {
  const current = new Set(batch.runIds);
  const first = [...batch.earlier.keys()].findLast((runId) => current.has(runId));
  if (first === undefined) return [];
  const header = await headerOf(first);
  const changes = [
    versionOf(header.definition) !== versionOf(definition) && "another version of the workflow",
    !sameJson({ ...header.models }, { ...models }) && "other models",
  ].filter((change) => change !== false);
  if (changes.length === 0) return [];
  return [
    `warning: This batch began with ${listOf(changes, "and")}. A row that has a run keeps what it began with. To run every row anew, give another --name.`,
  ];
}

export function describeUnfinished(
  { unfinished }: Tally,
  places: string[],
  { name, temporal }: { name: string; temporal?: boolean },
): string[] {
  const failures = unfinished
    .filter(({ status }) => status === "failed")
    .sort((a, b) => a.index - b.index)
    .map(
      ({ index, runId, error }) =>
        `${places[index]}: ${error ? describeError(error) : "failed"} (run ${runId})`,
    );
  const flag = temporal ? " --temporal" : "";
  const waits = unfinished.some(({ status }) => status === "waiting");
  return [
    ...firstOf(failures),
    ...(waits
      ? [
          `To see what waits: docket runs --tag ${shellWord(name)} --status waiting${flag}`,
          `To answer in the inbox: docket view${flag}`,
        ]
      : []),
  ];
}

export function describeCounts({ counts }: Tally): string {
  return Object.entries(counts)
    .sort(([, a], [, b]) => b - a)
    .map(([status, count]) => `${count} ${status}`)
    .join(", ");
}

export function describeForecast(forecast: Forecast | undefined, rows: number): string {
  if (!forecast) return "No forecast: no run of the sample has finished.";
  const { sampled, costUsd, tokens } = forecast;
  const describe = ({ total, interval }: Estimate, format: (amount: number) => string): string =>
    `${format(total)} (95% interval ${interval.map(format).join(" to ")})`;
  const amount = costUsd
    ? describe(costUsd, money)
    : `${describe(tokens, (count) => formatCount(Math.round(count)))} tokens, as a reply had no price`;
  return `Forecast for all ${plural(rows, "row")}, from ${sampled} finished: ${amount}.`;
}

export function describeStart(name: string, batch: Batch): string {
  const { runIds, chosen, unfinished } = batch;
  const sample = chosen.length < runIds.length ? `, ${chosen.length} in the sample` : "";
  return `Batch ${quote(name)}: ${plural(runIds.length, "row")}${sample}, ${unfinished.length} to run.`;
}

/** A terminated run was ended on purpose, and no later command could change it. */
export function exitCodeOf({ counts }: Tally, batch: Batch, isStopped: boolean): number {
  if (isStopped) return EXIT.cancelled;
  const isCutShort = batch.budget.exhausted !== undefined && (counts.pending || counts.interrupted);
  if (counts.failed || counts.cancelled || isCutShort) return EXIT.failed;
  return counts.waiting ? EXIT.waiting : EXIT.complete;
}
