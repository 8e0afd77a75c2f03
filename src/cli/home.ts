import { readEnvironment } from "../adapters/dotenv.js";
import { Journal } from "../journal/store.js";
import { workspaceIn } from "../runs/workspace.js";

/** Where runs are journaled. */
function docketHome(): string {
  return process.env.DOCKET_HOME || ".docket";
}

/** Lends the journal to a command. Nothing is created on disk until a run starts. */
export async function withJournal<T>(work: (journal: Journal) => T | Promise<T>): Promise<T> {
  const key = readEnvironment(["."]).DOCKET_ENCRYPTION_KEY || undefined;
  const journal = new Journal(docketHome(), { key });
  try {
    return await work(journal);
  } finally {
    journal.close();
  }
}

/** A run's own folder for the file tools. */
export function workspaceOf(runId: string, home = docketHome()): string {
  return workspaceIn(home, runId);
}
