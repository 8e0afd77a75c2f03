import type { Command } from "commander";
import { DocketError } from "../../base/errors.js";
import { plural } from "../../base/wording.js";
import type { Journal } from "../../journal/store.js";
import { deleteRuns, selectRuns } from "../../runs/prune.js";
import { readAge, readCount } from "../flag-values.js";
import { withJournal } from "../home.js";
import { inform, print, printJson } from "../output.js";
import { type TemporalFlags, withTemporal } from "../temporal.js";

interface Flags extends TemporalFlags {
  all?: boolean;
  olderThan?: string;
  keep?: string;
  dryRun?: boolean;
  json?: boolean;
}

async function select(journal: Journal, names: string[], flags: Flags): Promise<string[]> {
  const { all, olderThan = "0s", keep = "0" } = flags;
  if (names.length === 0) {
    const olderThanMs = readAge("--older-than", olderThan);
    return selectRuns(journal, { all, olderThanMs, keep: readCount("--keep", keep) });
  }
  if (all || flags.olderThan || flags.keep) {
    const message = "Name the runs to delete, or select them with flags, but not both.";
    throw new DocketError("invalid_usage", message);
  }
  return [...new Set(names.map((name) => journal.find(name)))];
}

async function prune(journal: Journal, names: string[], flags: Flags): Promise<void> {
  const selected = await select(journal, names, flags);
  const runIds = flags.dryRun ? selected : await deleteRuns(journal, selected);
  const left = journal.count() - (flags.dryRun ? runIds.length : 0);
  if (flags.json) printJson({ runs: runIds });
  else if (runIds.length > 0) print(runIds.join("\n"));
  inform(
    `${flags.dryRun ? "Would delete" : "Deleted"} ${plural(runIds.length, "run")}, leaving ${left}.`,
  );
}

async function pruneOnTemporal(names: string[], flags: Flags): Promise<void> {
  const { files, dryRun, all, olderThan, keep } = flags;
  if (files === undefined || names.length > 0 || all || olderThan || keep) {
    const message =
      "Temporal deletes runs itself, when their retention period ends. With --temporal, give just --files DIR, to delete the files that those runs left.";
    throw new DocketError("invalid_usage", message);
  }
  const { deleted, left } = await withTemporal(async (client) => {
    const { pruneFiles } = await import("../../temporal/prune-files.js");
    return pruneFiles(client, files, { dryRun });
  });
  if (flags.json) printJson({ files: deleted });
  else if (deleted.length > 0) print(deleted.join("\n"));
  inform(
    `${dryRun ? "Would delete" : "Deleted"} ${plural(deleted.length, "file")}, leaving ${left}.`,
  );
}

export function register(program: Command): void {
  program
    .command("prune")
    .description("delete the named runs, or else those that are complete or escalated")
    .argument("[runs...]", "ids, starts of ids, or last")
    .option("--all", "also delete evaluations, labelled runs, and runs that could be resumed")
    .option("--older-than <age>", "only runs last active this long ago, such as 30d")
    .option("--keep <count>", "spare this many of the newest runs")
    .option("--dry-run", "list the runs and delete nothing")
    .option("--json", "print the ids as JSON")
    .option("--temporal", "with --files: delete the files that no run on Temporal holds")
    .option("--files <folder>", "the folder of files that is shared with the workers")
    .action((names: string[], flags: Flags) => {
      if (flags.temporal) return pruneOnTemporal(names, flags);
      if (flags.files !== undefined)
        throw new DocketError("invalid_usage", "--files needs --temporal.");
      return withJournal((journal) => prune(journal, names, flags));
    });
}
