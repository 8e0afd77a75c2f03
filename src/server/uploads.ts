// Who may name or download a file. Knowing its hash is not enough.
import { existsSync } from "node:fs";
import { mkdir, readdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DocketError } from "../base/errors.js";
import { FILE_HASH, namedHashesIn } from "../base/file-reference.js";
import { quote } from "../base/wording.js";
import type { Journal } from "../journal/store.js";
import type { Runs } from "../runs/runs.js";
import { mayUse } from "./access.js";
import { unless } from "./errors.js";
import { type Caller, signWith } from "./tokens.js";

export type FileStore = Pick<Journal, "directory" | "putFile" | "readFile" | "fileHolders">;

/** As long as the store keeps a file that no run has taken. */
const RECEIPT_MS = 24 * 3_600_000;
const SWEEP_MS = 3_600_000;

/**
 * Each upload leaves a receipt, an empty file that outlasts a restart. Its name is signed with the
 * token, so it tells nobody else what was uploaded.
 */
export class Uploads {
  #sweptAt = 0;

  constructor(
    private readonly runs: Runs,
    private readonly store: FileStore | undefined,
  ) {}

  async put({ secret }: Caller, bytes: Uint8Array): Promise<string> {
    const hash = await this.#store().putFile(bytes);
    if (secret === undefined) return hash;
    await mkdir(this.#folder(), { recursive: true, mode: 0o700 });
    await writeFile(this.#receipt(secret, hash), "");
    await this.#sweep();
    return hash;
  }

  /** Undefined both if there is no such file and if it is not the caller's. */
  async read(caller: Caller, hash: string): Promise<Uint8Array | undefined> {
    if (!(await this.#mayName(caller, hash))) return undefined;
    return this.#store().readFile(hash).catch(unless("unknown_file"));
  }

  /** Refuses an input or answers with a file that is not the caller's to hand to a run. */
  async checkNamed(caller: Caller, value: unknown): Promise<void> {
    const names = new Map(namedHashesIn(value).map(({ $file, name = $file }) => [$file, name]));
    for (const [hash, name] of names) {
      if (await this.#mayName(caller, hash)) continue;
      const message = `The file ${quote(name)} is not one that you uploaded, or that is in a run that you may read. Upload it with POST /v1/files.`;
      throw new DocketError("unknown_file", message);
    }
  }

  async #mayName(caller: Caller, hash: string): Promise<boolean> {
    const { store, runs } = this;
    if (!store || !FILE_HASH.test(hash)) return false;
    if (caller.secret === undefined || existsSync(this.#receipt(caller.secret, hash))) return true;
    if (!caller.may.includes("read")) return false;
    for (const runId of store.fileHolders(hash)) {
      const run = await runs.get(runId).catch(unless("unknown_run"));
      if (run && mayUse(caller, run.workflow)) return true;
    }
    return false;
  }

  async #sweep(): Promise<void> {
    const now = Date.now();
    if (now - this.#sweptAt < SWEEP_MS) return;
    this.#sweptAt = now;
    for (const name of await readdir(this.#folder())) {
      const file = join(this.#folder(), name);
      // Another server on the same store may have swept it.
      const { mtimeMs = now } = (await stat(file).catch(() => undefined)) ?? {};
      if (now - mtimeMs > RECEIPT_MS) await rm(file, { force: true });
    }
  }

  #store(): FileStore {
    if (this.store) return this.store;
    throw new DocketError("not_found", "This server has no store for files.");
  }

  #folder(): string {
    return join(this.#store().directory, "uploads");
  }

  #receipt(secret: string, hash: string): string {
    return join(this.#folder(), signWith(secret, `upload ${hash}`));
  }
}
