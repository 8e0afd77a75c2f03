import { createHash } from "node:crypto";
import { join } from "node:path";

/** A run's own folder in a store's. An id is a user's text, so only a plain one is a name. */
export function workspaceIn(directory: string, runId: string): string {
  const name = /^\w[\w.-]{0,99}$/.test(runId)
    ? runId
    : createHash("sha256").update(runId).digest("hex").slice(0, 32);
  return join(directory, "workspaces", name);
}
