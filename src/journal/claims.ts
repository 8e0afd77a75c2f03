// Who is running which run. A store that runs any holds the lock on one file, `claims/<holder>`, and
// has an empty file `claims/<holder>.<number>` for each. A claim stands while its file exists and its
// holder is locked. So it ends with its process, no process id or heartbeat has to be trusted, and
// giving it up needs no room on the disk. In format 1 each claim was a holder of its own.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { namesIn } from "./file-folder.js";
import { createPrivately, FileLock, isLocked } from "./sqlite.js";

export interface Claim {
  /** Starts with the holder's process id, for messages. Never used twice. */
  name: string;
  release(): void;
}

const CLAIM_NAME = /^\d+-[\da-f-]{36}(\.\d+)?$/;

const holderOf = (claim: string): string => claim.replace(/\.\d+$/, "");

export const processOf = (claim: string): number => Number.parseInt(claim, 10);

export class Claims {
  readonly #folder: string;
  readonly #own = new Set<string>();
  #holder: { name: string; lock: FileLock } | undefined;
  #taken = 0;

  constructor(directory: string) {
    this.#folder = join(directory, "claims");
  }

  /** How many this store holds. */
  get count(): number {
    return this.#own.size;
  }

  /** Only within a transaction, as `discard` could take a new holder for a dead one. */
  take(): Claim {
    this.#holder ??= this.#newHolder();
    const name = `${this.#holder.name}.${++this.#taken}`;
    this.#own.add(name);
    try {
      createPrivately(this.#fileOf(name));
    } catch (error) {
      this.#release(name);
      throw error;
    }
    return { name, release: () => this.#release(name) };
  }

  isHeld(name: string): boolean {
    if (this.#own.has(name)) return true;
    return existsSync(this.#fileOf(name)) && isLocked(this.#fileOf(holderOf(name)));
  }

  /** Every claim that stands, whichever process has it. */
  held(): string[] {
    const names = this.#names();
    const holders = [...new Set(names.map(holderOf))];
    const live = new Set(holders.filter((holder) => isLocked(this.#fileOf(holder))));
    return names.filter((name) => live.has(holderOf(name)));
  }

  /** Deletes what a killed process left of a claim. Only within a transaction. */
  discard(name: string): void {
    if (!existsSync(this.#fileOf(name)) || isLocked(this.#fileOf(holderOf(name)))) return;
    for (const dead of [name, holderOf(name)]) rmSync(this.#fileOf(dead), { force: true });
  }

  #names(): string[] {
    return namesIn(this.#folder).filter((name) => CLAIM_NAME.test(name));
  }

  #fileOf(name: string): string {
    return join(this.#folder, basename(name));
  }

  #newHolder(): { name: string; lock: FileLock } {
    const name = `${process.pid}-${randomUUID()}`;
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    const lock = new FileLock(this.#fileOf(name));
    lock.acquire();
    return { name, lock };
  }

  #release(name: string): void {
    if (!this.#own.delete(name)) return;
    rmSync(this.#fileOf(name), { force: true });
    if (this.#own.size > 0 || !this.#holder) return;
    this.#holder.lock.release();
    this.#holder.lock.close();
    rmSync(this.#fileOf(this.#holder.name), { force: true });
    this.#holder = undefined;
  }
}
