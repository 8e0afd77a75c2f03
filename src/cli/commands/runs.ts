import type { Command } from "commander";
import { plural } from "../../base/wording.js";
import type { RunSummary } from "../../journal/store.js";
import { withJournal } from "../home.js";
import { inform, print, printJson } from "../output.js";
import { formatUsage } from "../result.js";
import { formatTable } from "../table.js";

/** The Swedish locale writes local time as `2030-01-31 18:05`. */
const TIME = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "short" });

function cellsOf({
  runId,
  workflow,
  status,
  startedAt,
  usage,
  questions,
  error,
}: RunSummary): string[] {
  const detail = questions ? plural(questions.length, "question") : error?.code;
  const ending = detail === undefined ? status : `${status} (${detail})`;
  return [runId, workflow, ending, TIME.format(startedAt), formatUsage(usage)];
}

export function register(program: Command): void {
  program
    .command("runs")
    .description("list the runs in the journal, newest first")
    .option("--json", "print them as a list")
    .action(({ json }: { json?: boolean }) =>
      withJournal((journal) => {
        const runs = journal.list();
        if (json) printJson(runs);
        else if (runs.length === 0) inform(`There are no runs in ${journal.directory}.`);
        else
          print(
            formatTable([["RUN", "WORKFLOW", "STATUS", "STARTED", "USAGE"], ...runs.map(cellsOf)]),
          );
      }),
    );
}
