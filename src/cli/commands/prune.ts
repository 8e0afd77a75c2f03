import { rmSync } from "node:fs";
import type { Command } from "commander";
import { DocketError } from "../../base/errors.js";
import { plural, quote } from "../../base/wording.js";
import type { Journal } from "../../journal/store.js";
import { isFinished } from "../../runtime/resume.js";
import { withJournal, workspaceOf } from "../home.js";
import { inform, print, printJson } from "../output.js";

interface Flags {
  all?: boolean;
  olderThan?: string;
  keep?: string;
  dryRun?: boolean;
  json?: boolean;
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1e3, m: 60e3, h: 3_600e3, d: 86_400e3 };

function refuse(message: string): never {
  throw new DocketError("invalid_usage", message);
}

/** Not `milliseconds`, which has no days and stops at the longest wait of a timer. */
function readAge(written: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([a-z]+)$/.exec(written) ?? [];
  if (Object.hasOwn(UNIT_MS, unit)) return Number(amount) * (UNIT_MS[unit] as number);
  return refuse(`--older-than takes an age such as 12h or 30d, but got ${quote(written)}.`);
}

function select(journal: Journal, { all, olderThan = "0s", keep = "0" }: Flags): string[] {
  if (!/^\d+$/.test(keep)) refuse(`--keep takes a whole number, but got ${quote(keep)}.`);
  const before = Date.now() - readAge(olderThan);
  const runs = journal.list();
  const selected = new Set<string>();
  for (const { runId, status, updatedAt } of runs.slice(Number(keep))) {
    const over = all ? status !== "running" : isFinished(status);
    if (over && updatedAt <= before) selected.add(runId);
  }
  // A run that may yet be resumed would have to pay for the replies that it reuses.
  for (const { runId, status } of runs) {
    if (selected.has(runId) || isFinished(status)) continue;
    selected.delete(journal.reader(runId).header().reuse ?? "");
  }
  return [...selected];
}

function prune(journal: Journal, names: string[], flags: Flags): void {
  if (names.length > 0 && (flags.all || flags.olderThan || flags.keep)) {
    refuse("Name the runs to delete, or select them with flags, but not both.");
  }
  const named = new Set(names.map((name) => journal.find(name)));
  const runIds = names.length > 0 ? [...named] : select(journal, flags);
  const left = journal.list().length - runIds.length;
  if (!flags.dryRun) {
    journal.remove(runIds);
    for (const runId of runIds) rmSync(workspaceOf(runId), { recursive: true, force: true });
  }
  if (flags.json) printJson({ runs: runIds });
  else if (runIds.length > 0) print(runIds.join("\n"));
  inform(
    `${flags.dryRun ? "Would delete" : "Deleted"} ${plural(runIds.length, "run")}, leaving ${left}.`,
  );
}

export function register(program: Command): void {
  program
    .command("prune")
    .description("delete the named runs, or else those that are complete or escalated")
    .argument("[runs...]", "ids, starts of ids, or last")
    .option("--all", "also delete runs that could be resumed")
    .option("--older-than <age>", "only runs last active this long ago, such as 30d")
    .option("--keep <count>", "spare this many of the newest runs")
    .option("--dry-run", "list the runs and delete nothing")
    .option("--json", "print the ids as JSON")
    .action((names: string[], flags: Flags) =>
      withJournal((journal) => prune(journal, names, flags)),
    );
}
