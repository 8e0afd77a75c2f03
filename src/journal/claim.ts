// A claim on a run is a lock that the operating system holds on an empty file. It goes with its
// process, however that ends, so no process id or heartbeat has to be trusted. SQLite does the
// locking, as Node cannot, and also keeps two holders within one process apart.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { connect, isBusy } from "./database.js";

export interface Claim {
  /** Starts with the holder's process id, for messages. Never used twice. */
  name: string;
  release(): void;
}

function fileOf(directory: string, name: string): string {
  return join(directory, "claims", name);
}

export function takeClaim(directory: string): Claim {
  const name = `${process.pid}-${randomUUID()}`;
  mkdirSync(join(directory, "claims"), { recursive: true });
  const lock = connect(fileOf(directory, name), 0);
  lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  return {
    name,
    release() {
      lock.exec("ROLLBACK");
      lock.close();
      discardClaim(directory, name);
    },
  };
}

export function isHeld(directory: string, name: string): boolean {
  if (!existsSync(fileOf(directory, name))) return false;
  const probe = connect(fileOf(directory, name), 0);
  try {
    probe.exec("PRAGMA user_version");
    return false;
  } catch (error) {
    if (isBusy(error)) return true;
    throw error;
  } finally {
    probe.close();
  }
}

export function discardClaim(directory: string, name: string): void {
  rmSync(fileOf(directory, name), { force: true });
}
