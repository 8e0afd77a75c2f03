// A claim on a run is a lock that the operating system holds on an empty file. It goes with its
// process, however that ends, so no process id or heartbeat has to be trusted. SQLite does the
// locking, as Node cannot, and also keeps two holders within one process apart.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { connect, isBusy, storeError } from "./database.js";

export interface Claim {
  /** Starts with the holder's process id, for messages. Never used twice. */
  name: string;
  release(): void;
}

function fileOf(directory: string, name: string): string {
  return join(directory, "claims", basename(name));
}

export function takeClaim(directory: string): Claim {
  const name = `${process.pid}-${randomUUID()}`;
  mkdirSync(join(directory, "claims"), { recursive: true });
  // The driver does not say why it cannot create a file.
  writeFileSync(fileOf(directory, name), "");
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
  const file = fileOf(directory, name);
  if (!existsSync(file)) return false;
  let probe: ReturnType<typeof connect> | undefined;
  try {
    probe = connect(file, 0);
    probe.exec("PRAGMA user_version");
    return false;
  } catch (error) {
    if (isBusy(error)) return true;
    throw storeError(file, error);
  } finally {
    probe?.close();
  }
}

export function discardClaim(directory: string, name: string): void {
  rmSync(fileOf(directory, name), { force: true });
}
