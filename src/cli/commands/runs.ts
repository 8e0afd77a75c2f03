import type { Command } from "commander";
import { plural } from "../../base/wording.js";
import type { RunPage, RunSummary, RunTotals } from "../../journal/listing.js";
import type { Journal } from "../../journal/store.js";
import { money } from "../../runs/tree/describe.js";
import { withJournal } from "../home.js";
import { shellWord } from "../next-steps.js";
import { inform, print, printJson } from "../output.js";
import { formatUsage } from "../result.js";
import { addFilterFlags, type FilterFlags, queryOf } from "../run-filters.js";
import { formatTable } from "../table.js";
import { withTemporal } from "../temporal.js";

type Flags = FilterFlags & { temporal?: boolean; json?: boolean };

/** The Swedish locale writes local time as `2030-01-31 18:05`. */
const TIME = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "short" });

function describeStatus({ status, questions, wakeAt, error }: RunSummary): string {
  const details = [
    questions?.length ? plural(questions.length, "question") : "",
    wakeAt === undefined ? "" : `until ${TIME.format(wakeAt)}`,
    error?.code,
  ].filter(Boolean);
  return details.length === 0 ? status : `${status} (${details.join(", ")})`;
}

function formatRuns(runs: RunSummary[]): string {
  const hasTags = runs.some(({ tags }) => tags);
  const rows = runs.map((run) => [
    run.runId,
    run.workflow,
    describeStatus(run),
    TIME.format(run.startedAt),
    ...(hasTags ? [run.tags?.join(", ") ?? ""] : []),
    formatUsage(run.usage),
  ]);
  const titles = ["RUN", "WORKFLOW", "STATUS", "STARTED", ...(hasTags ? ["TAGS"] : []), "USAGE"];
  return formatTable([titles, ...rows]);
}

function describeTotals({ runs, costUsd, unpriced }: RunTotals): string {
  const cost = money(costUsd);
  if (unpriced === 0) return `${plural(runs, "run")}, ${cost}.`;
  if (unpriced === runs) return `${plural(runs, "run")}, of unknown cost.`;
  return `${plural(runs, "run")}, ${cost} without the ${unpriced} of unknown cost.`;
}

function printTotals({ runs, next }: RunPage, totals: RunTotals): void {
  inform(`In all: ${describeTotals(totals)}`);
  const last = shellWord((runs.at(-1) as RunSummary).runId);
  if (next !== undefined) inform(`For the next page, add: --after ${last}`);
}

function list(journal: Journal, flags: Flags): void {
  const query = queryOf(flags);
  const after = flags.after === undefined ? undefined : journal.cursorAt(journal.find(flags.after));
  const page = journal.page({ ...query, after });
  if (flags.json) printJson(page.runs);
  else if (page.runs.length === 0) {
    const which = journal.count() === 0 ? "runs" : "such runs";
    inform(`There are no ${which} in ${journal.directory}.`);
  } else {
    print(formatRuns(page.runs));
    printTotals(page, journal.totals(query));
  }
}

async function listOnTemporal(flags: Flags): Promise<void> {
  const query = queryOf(flags);
  await withTemporal(async (client) => {
    const { findRun } = await import("../../temporal/history.js");
    const { listPage, listTotals, placeOf, summaryOf } = await import("../../temporal/listing.js");
    const after = flags.after && placeOf(summaryOf(await findRun(client, flags.after)));
    const page = await listPage(client, { ...query, after });
    if (flags.json) return printJson(page.runs);
    if (page.runs.length === 0)
      return inform(`There are no such runs in Temporal's namespace ${client.options.namespace}.`);
    // The page need not wait for the totals, which read every run that fits.
    print(formatRuns(page.runs));
    printTotals(page, await listTotals(client, query));
  });
}

export function register(program: Command): void {
  addFilterFlags(program.command("runs").description("list the runs in the journal, newest first"))
    .option("--temporal", "list the runs on Temporal")
    .option("--json", "print them as a list")
    .action((flags: Flags) =>
      flags.temporal ? listOnTemporal(flags) : withJournal((journal) => list(journal, flags)),
    );
}
