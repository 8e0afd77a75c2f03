import { createHash } from "node:crypto";
import { join } from "node:path";
import { Journal } from "../journal/store.js";

/** Where runs are journaled. */
export function docketHome(): string {
  return process.env.DOCKET_HOME || ".docket";
}

/** Lends the journal to a command. Nothing is created on disk until a run starts. */
export async function withJournal<T>(work: (journal: Journal) => T | Promise<T>): Promise<T> {
  const journal = new Journal(docketHome());
  try {
    return await work(journal);
  } finally {
    journal.close();
  }
}

/** A run's own folder for the file tools. An id is a user's text, so only a plain one is a name. */
export function workspaceOf(runId: string, home = docketHome()): string {
  const name = /^\w[\w.-]{0,99}$/.test(runId)
    ? runId
    : createHash("sha256").update(runId).digest("hex").slice(0, 32);
  return join(home, "workspaces", name);
}
