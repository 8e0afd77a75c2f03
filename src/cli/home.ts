import { createHash } from "node:crypto";
import { join } from "node:path";

/** Where runs are journaled. */
export function docketHome(): string {
  return process.env.DOCKET_HOME || ".docket";
}

/** A run's own folder for the file tools. An id is a user's text, so only a plain one is a name. */
export function workspaceOf(runId: string): string {
  const name = /^\w[\w.-]{0,99}$/.test(runId)
    ? runId
    : createHash("sha256").update(runId).digest("hex").slice(0, 32);
  return join(docketHome(), "workspaces", name);
}
