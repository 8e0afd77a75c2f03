import { once } from "node:events";
import { basename, resolve } from "node:path";
import type { Command } from "commander";
import { DocketError } from "../../base/errors.js";
import { CaseFiles } from "../../evaluation/cases/case-files.js";
import { Batch, DEFAULT_CONCURRENCY } from "../../runs/batch/batch.js";
import { refuseChangedColumns } from "../../runs/batch/columns.js";
import { type Inputs, readInputs } from "../../runs/batch/inputs.js";
import { Results } from "../../runs/batch/results.js";
import { Tally } from "../../runs/batch/tally.js";
import { load } from "../../runtime/load.js";
import { showProgress } from "../batch-progress.js";
import {
  describeChanges,
  describeCounts,
  describeForecast,
  describeStart,
  describeUnfinished,
  describeVersion,
  exitCodeOf,
} from "../batch-report.js";
import { withBatchRuns } from "../batch-runs.js";
import { addBudgetFlag, readBudget } from "../budget.js";
import { readCount } from "../flag-values.js";
import { addHostFlags, type HostFlags, loadDotenv, modelsOf } from "../host.js";
import { collect, splitAssignment } from "../input.js";
import { inform, print, printJson, reserveStdout } from "../output.js";
import { formatUsage } from "../result.js";
import { checkTemporalFlags, type TemporalFlags } from "../temporal.js";

interface Flags extends HostFlags, TemporalFlags {
  inputs: string;
  name?: string;
  output?: string;
  set?: string[];
  as?: string;
  sample?: string;
  concurrency?: string;
  budget?: string[];
  tag?: string[];
  json?: boolean;
  quiet?: boolean;
}

/** A quiet start on Temporal is most often a missing worker. */
const PATIENCE_MS = 10_000;

async function runRows(batch: Batch, rows: Inputs, results: Results, flags: Flags): Promise<Tally> {
  const tally = new Tally();
  const display = showProgress(batch, flags);
  // After a sample, the rows that were not run would push the others off the screen.
  const isOnScreen = flags.output === undefined && process.stdout.isTTY;
  const hint = () =>
    inform("No run has stopped yet. Is `docket worker` running on this task queue?");
  const patience = flags.temporal ? setTimeout(hint, PATIENCE_MS) : undefined;
  try {
    for await (const row of batch.run()) {
      if (row.isFresh) clearTimeout(patience);
      if (row.status !== "pending" || !isOnScreen)
        results.add(rows.isFolder ? (rows.places[row.index] as string) : row.index + 1, row);
      tally.add(row);
      display.add(row);
    }
  } finally {
    clearTimeout(patience);
    display.stop();
  }
  return tally;
}

async function deliver(results: Results, { output, json }: Flags): Promise<void> {
  if (output !== undefined) {
    results.save();
    inform(`Wrote ${output}.`);
  } else if (!json) {
    for (const line of results.lines()) {
      print(line.trimEnd());
      if (process.stdout.writableNeedDrain) await once(process.stdout, "drain").catch(() => {});
    }
  }
}

async function runBatch(file: string, flags: Flags): Promise<void> {
  checkTemporalFlags(flags);
  reserveStdout();
  const [sample, concurrency] = (["sample", "concurrency"] as const).map((flag) =>
    flags[flag] === undefined ? undefined : readCount(`--${flag}`, flags[flag], 1),
  );
  const budget = readBudget(flags.budget);
  if (flags.output !== undefined && resolve(flags.output) === resolve(flags.inputs))
    throw new DocketError(
      "invalid_usage",
      "The output would replace the inputs. Name another file.",
    );
  const workflow = await load(file);
  if (!flags.temporal) loadDotenv(flags, workflow.definition);
  const files = new CaseFiles();
  const rows = readInputs(workflow, flags.inputs, {
    shared: Object.fromEntries((flags.set ?? []).map((pair) => splitAssignment("--set", pair))),
    fileKey: flags.as,
    except: flags.output,
    withFiles: (input, folder) => files.resolve(input, workflow.definition, folder),
  });
  const { name = `${workflow.name}-${basename(resolve(flags.inputs))}` } = flags;
  const { inputs, places } = rows;
  const models = modelsOf(flags);
  const results = new Results(flags.output);

  await withBatchRuns(flags, async ({ runs, headerOf, signal, park }) => {
    const batch = await Batch.open(runs, {
      ...{ name, workflow, inputs, sample, concurrency, budget, models, signal, park },
      tags: flags.tag,
      handOver: (input) => files.handOver(input),
    });
    await refuseChangedColumns(runs, batch, workflow, rows);
    const notices = [
      describeStart(name, batch),
      ...describeChanges(batch, places),
      ...(await describeVersion(headerOf, batch, workflow.definition, models)),
    ];
    for (const line of notices) inform(line);
    const tally = await runRows(batch, rows, results, flags);
    await deliver(results, flags);

    const isStopped = signal?.aborted ?? false;
    const { usage, refusal } = batch.budget;
    const forecast = sample === undefined ? undefined : tally.forecast(batch.chosen);
    const ending = [
      ...(isStopped ? [] : describeUnfinished(tally, places, { name, temporal: flags.temporal })),
      `${describeCounts(tally)}: ${formatUsage(usage)} (batch ${name})`,
      ...(sample === undefined ? [] : [describeForecast(forecast, inputs.length)]),
      ...(refusal === undefined ? [] : [refusal]),
      ...(isStopped || tally.counts.failed
        ? ["The same command again does what is unfinished."]
        : []),
    ];
    for (const line of ending) inform(line);
    if (flags.json) printJson({ name, rows: inputs.length, counts: tally.counts, usage, forecast });
    process.exitCode = exitCodeOf(tally, batch, isStopped);
  }).finally(() => results.close());
}

export function register(program: Command): void {
  const command = program
    .command("batch")
    .description("run a workflow once for each row, or for each file of a folder")
    .argument("<file>", "the workflow")
    .requiredOption("--inputs <path>", "the rows, as CSV, TSV, JSONL, JSON or YAML, or a folder")
    .option(
      "--name <name>",
      "the batch's name and tag (default: after the workflow and the inputs)",
    )
    .option("-o, --output <file>", "the results, as .csv or .jsonl (default: JSON lines on stdout)")
    .option("--set <key=value>", "set one key of every row's input (repeatable)", collect)
    .option("--as <key>", "with a folder, the key of the input that takes each file")
    .option("--sample <n>", "run n random rows, and forecast what all will cost")
    .option("--concurrency <n>", `runs at once (default: ${DEFAULT_CONCURRENCY})`)
    .option("--tag <tag>", "a further text to find the runs by (repeatable)", collect)
    .option("--temporal", "run them on Temporal, where `docket worker` makes the calls")
    .option("--task-queue <name>", "the workers' task queue (default: docket)")
    .option(
      "--files <folder>",
      "with --temporal, the folder of files that is shared with the workers",
    );
  addBudgetFlag(addHostFlags(command))
    .option("--json", "print a summary, with the forecast, in place of the rows")
    .option("--quiet", "show no progress")
    .action(runBatch);
}
