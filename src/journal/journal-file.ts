// A store's file, opened only once it is needed: to read if that is enough, and again if it is replaced.
import { join } from "node:path";
import { DocketError } from "../base/errors.js";
import { didYouMean, listOf, quote } from "../base/wording.js";
import { Claims } from "./claims.js";
import type { Database } from "./database.js";
import { storeClosed } from "./errors.js";
import { FORMAT, formatOf } from "./format.js";
import { Listing, type RunHead, type RunRow } from "./listing.js";
import type { MailDelivery } from "./mailbox.js";
import { type Opened, openToDelete, openToRead, openToWrite } from "./open.js";
import type { Steps } from "./steps.js";

export class JournalFile {
  readonly path: string;
  readonly claims: Claims;
  readonly #key: Uint8Array | undefined;
  #opened: Opened | undefined;
  #closed = false;

  constructor(
    readonly directory: string,
    key: Uint8Array | undefined,
  ) {
    this.path = join(directory, "journal.db");
    this.claims = new Claims(directory);
    this.#key = key;
  }

  get isOpen(): boolean {
    return !this.#closed;
  }

  /** Present once the file is open for writing. */
  get delivery(): MailDelivery | undefined {
    return this.#opened?.delivery;
  }

  /** A connection that is replaced is left to the garbage collector, as a reader may be using it. */
  reading(): Database | undefined {
    this.#checkOpen();
    if (!this.#opened?.isCurrent()) this.#opened = openToRead(this.path, this.#key);
    return this.#opened?.database;
  }

  writing(): Database {
    this.#checkOpen();
    if (!this.#opened?.delivery || !this.#opened.isCurrent())
      this.#opened = openToWrite(this.path, this.#key, this.claims);
    return this.#opened.database;
  }

  /** Lends `work` a connection for deleting runs, which leaves the journal in its format. */
  *deleting<T>(work: (database: Database) => Steps<T>): Steps<T> {
    const current = this.reading();
    if (!current || formatOf(current) === FORMAT) return yield* work(this.writing());
    const database = openToDelete(this.path, this.claims);
    try {
      return yield* work(database);
    } finally {
      database.close();
    }
  }

  /** Undefined if there is no journal yet. */
  listing(): Listing | undefined {
    const database = this.reading();
    return database && new Listing(database, this.claims);
  }

  row(runId: string): RunRow {
    return this.#found(runId, this.listing()?.row(runId));
  }

  head(runId: string): RunHead {
    return this.#found(runId, this.listing()?.head(runId));
  }

  keyOf(runId: string): number {
    return this.#found(runId, this.listing()?.key(runId));
  }

  find(name: string): string {
    const listing = this.listing();
    if (listing?.key(name) !== undefined) return name;
    const all = listing?.ids(name === "last" ? 1 : undefined) ?? [];
    const matches = name === "last" ? all : all.filter((id) => id.startsWith(name));
    if (name === "" || matches[0] === undefined) throw this.#unknownRun(name, all);
    if (matches.length === 1) return matches[0];
    throw new DocketError(
      "ambiguous_run",
      `${quote(name)} is ambiguous: it could be the run ${listOf(matches.map(quote))}.`,
    );
  }

  #unknownRun(name: string, ids: string[]): DocketError {
    return new DocketError(
      "unknown_run",
      `There is no run ${quote(name)} in ${this.directory}.${didYouMean(name, ids)}`,
    );
  }

  /** Makes the writes that wait for a shared commit. */
  catchUp(): void {
    this.#opened?.database.catchUp();
  }

  /** The connection stays until no claim is left, so call it again when one is released. */
  close(): void {
    this.#closed = true;
    if (this.claims.count > 0) return;
    this.#opened?.database.close();
    this.#opened = undefined;
  }

  #found<T>(runId: string, found: T | undefined): T {
    if (found === undefined) throw this.#unknownRun(runId, []);
    return found;
  }

  #checkOpen(): void {
    if (this.#closed) throw storeClosed(this.directory);
  }
}
