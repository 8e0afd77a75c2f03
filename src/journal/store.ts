// A store is a folder of runs, shared by any number of processes.
import { join, resolve } from "node:path";
import { DocketError } from "../base/errors.js";
import { didYouMean, listOf, quote } from "../base/wording.js";
import type { RunEvent } from "../protocol/events.js";
import type { RunHeader, RunRecord } from "../protocol/run-record.js";
import { readKey } from "./cipher.js";
import { type Claim, Claims, processOf } from "./claims.js";
import type { Database } from "./database.js";
import { keepReserve, releaseReserve } from "./disk-space.js";
import { mayBeFull, noRoomToUpgrade, storeClosed } from "./errors.js";
import { Files, unknownFile } from "./files.js";
import { FORMAT, formatOf } from "./format.js";
import {
  type DueQuery,
  Listing,
  type RunFilter,
  type RunPage,
  type RunQuery,
  type RunRow,
  type RunStanding,
  type RunSummary,
  type RunTotals,
} from "./listing.js";
import type { MailDelivery } from "./mailbox.js";
import { type Opened, openToRead, openToWrite } from "./open.js";
import { type PostingDesk, postingDesk } from "./posting.js";
import { listQuestions, type QuestionPage, type QuestionQuery } from "./questions.js";
import { Reader } from "./reader.js";
import { needsPurge, Removal, unlistedIds } from "./removal.js";
import { finishBlocking, type Steps } from "./steps.js";
import { joinTags } from "./tags.js";
import { Writer } from "./writer.js";

const CHECKS_PER_STEP = 200;

export interface StoreOptions {
  /** 32 bytes, or those in base64, that encrypt all content. Default: `DOCKET_ENCRYPTION_KEY`. */
  key?: string | Uint8Array;
}

/** A run as `Store.list` gives it. Programs switch over these statuses, so none may be added. */
export interface StoredRun extends Omit<RunSummary, "status"> {
  status: Exclude<RunSummary["status"], "terminated">;
  /** Set on a cancelled run that was ended for good. */
  terminated?: true;
}

/** What the package promises of a store. The rest of `Journal` is for Docket's own use. */
export type Store = Pick<Journal, "directory" | "list" | "remove" | "close">;

/** Opens the journal in `directory`, creating both if need be. */
export function openStore(directory: string, options?: StoreOptions): Journal {
  return new Journal(directory, options).open();
}

export function journalOf(store: Store | undefined): Journal {
  if (store instanceof Journal) return store;
  throw new DocketError(
    "missing_store",
    'To journal, resume or reuse a run, pass what openStore(directory) returns as "store".',
  );
}

/** Constructing one touches no file, and reading a journal that does not exist finds no runs. */
export class Journal {
  readonly directory: string;
  readonly #file: string;
  readonly #key: Uint8Array | undefined;
  readonly #claims: Claims;
  #opened: Opened | undefined;
  #closed = false;

  constructor(directory: string, options?: StoreOptions) {
    this.directory = resolve(directory);
    this.#file = join(this.directory, "journal.db");
    this.#key = readKey(options?.key);
    this.#claims = new Claims(this.directory);
  }

  open(): this {
    if (!this.#reading()) this.#writing();
    return this;
  }

  get isOpen(): boolean {
    return !this.#closed;
  }

  /** Every run, newest first. */
  list(): StoredRun[] {
    return this.page({}).runs.map((run) =>
      run.status === "terminated"
        ? { ...run, status: "cancelled", terminated: true }
        : { ...run, status: run.status },
    );
  }

  /** The runs that fit the query, newest first. */
  page(query: RunQuery): RunPage {
    return this.#listing()?.page(query) ?? { runs: [] };
  }

  /** The `after` of the page that follows this run. */
  cursorAt(runId: string): string {
    return String(this.#row(runId).key);
  }

  count(): number {
    return this.#listing()?.count() ?? 0;
  }

  totals(filter: RunFilter = {}): RunTotals {
    return this.#listing()?.totals(filter) ?? { runs: 0, costUsd: 0, unpriced: 0 };
  }

  /** The ids of the waiting runs whose `wakeAt` has come, the longest overdue first. */
  due(now = Date.now(), query: DueQuery = {}): string[] {
    return this.#listing()?.due(now, query) ?? [];
  }

  /** The ids of the interrupted runs that a service has run, oldest first. */
  orphans(): string[] {
    return this.#listing()?.orphans() ?? [];
  }

  /** Cheaper than `summary`, which decodes the run's questions. */
  standing(runId: string): RunStanding {
    const row = this.#row(runId);
    return (this.#listing() as Listing).standing(row);
  }

  /** Lets `decide` look at a run and post to it, with no other write in between. */
  async post<T>(runId: string, decide: (desk: PostingDesk) => T): Promise<T> {
    this.#row(runId);
    const database = this.#writing();
    const decided = await database.transactionSoon(() =>
      decide(postingDesk(database, this.#row(runId).key)),
    );
    this.#opened?.delivery?.deliver();
    return decided;
  }

  /** The open questions of all runs, those that are running too, oldest first. */
  questions(query: QuestionQuery = {}): QuestionPage {
    const database = this.#reading();
    return database ? listQuestions(database, query) : { questions: [] };
  }

  has(runId: string): boolean {
    return this.#listing()?.row(runId) !== undefined;
  }

  summary(runId: string): RunSummary {
    const row = this.#row(runId);
    return (this.#listing() as Listing).summarize(row);
  }

  /** The id of the run that `name` means: an id, the start of just one id, or `last`. */
  find(name: string): string {
    if (this.has(name)) return name;
    const all = this.#listing()?.ids(name === "last" ? 1 : undefined) ?? [];
    const matches = name === "last" ? all : all.filter((id) => id.startsWith(name));
    if (name === "" || matches[0] === undefined) throw this.#unknown(name, all);
    if (matches.length === 1) return matches[0];
    throw new DocketError(
      "ambiguous_run",
      `${quote(name)} is ambiguous: it could be the run ${listOf(matches.map(quote))}.`,
    );
  }

  /** Large values are shared within the record, so it must not be changed. */
  read(runId: string): RunRecord {
    const reader = this.reader(runId);
    return { ...reader.header(), events: [...reader.events()] };
  }

  /** The events after `cursor` (0 is the start), and the cursor to ask with next time. */
  eventsAfter(runId: string, cursor: number): { events: RunEvent[]; cursor: number } {
    const reader = this.reader(runId, cursor);
    return { events: [...reader.events()], cursor: reader.cursor };
  }

  /** For going through a run without holding all of it in memory. */
  reader(runId: string, cursor = 0): Reader {
    const { key } = this.#row(runId);
    return new Reader(this.#reading() as Database, key, cursor);
  }

  /** Starts a run, claimed by the caller until the writer is closed. It holds the header's `files`. */
  create(header: RunHeader, ...events: RunEvent[]): Writer {
    return this.#create(header, events, false);
  }

  /** As `create` for a run service, which starts many: they share commits, and `managed` is `Writer.manage`. */
  async createSoon(header: RunHeader, start: RunEvent, managed: boolean): Promise<Writer> {
    let writer: Writer | undefined;
    try {
      return await this.#writing().transactionSoon(() => {
        writer = this.#create(header, [start], managed);
        return writer;
      });
    } catch (error) {
      writer?.close();
      throw error;
    }
  }

  #create(header: RunHeader, events: RunEvent[], managed: boolean): Writer {
    const { runId, definition, file, startedAt, tags = [] } = header;
    return this.#claiming((database, claim, delivery) => {
      if (this.has(runId)) {
        throw new DocketError(
          "run_exists",
          `A run ${quote(runId)} already exists in ${this.directory}. Resume it, or choose another id.`,
        );
      }
      const key = database.value(
        "INSERT INTO runs (id, workflow, started, tags, owner, file) VALUES (?, ?, ?, ?, ?, ?) RETURNING key",
        runId,
        definition.name,
        startedAt,
        joinTags(tags),
        claim.name,
        file === undefined ? null : database.cipher.encryptText(file),
      ) as number;
      const writer = new Writer(database, key, 0, claim, delivery);
      if (managed) writer.manage();
      writer.begin(header, events);
      return writer;
    });
  }

  /** Takes over a run that nobody is running, until the writer is closed. */
  claim(runId: string): Writer {
    return this.#claiming((database, claim, delivery) => {
      const { key, number, owner } = this.#unclaimed(runId);
      this.#claims.discard(owner);
      database.run("UPDATE runs SET owner = ? WHERE key = ?", claim.name, key);
      return new Writer(database, key, number + 1, claim, delivery);
    });
  }

  /** Stores a file that no run holds yet, and gives its SHA-256. Unless one takes it, it lasts a day. */
  async putFile(bytes: Uint8Array): Promise<string> {
    return new Files(this.#writing()).put(bytes);
  }

  hasFile(hash: string): boolean {
    const database = this.#reading();
    return database !== undefined && new Files(database).has(hash);
  }

  /** Whoever calls it decides who may read the file: see `fileHolders`. */
  async readFile(hash: string): Promise<Uint8Array> {
    const database = this.#reading();
    if (!database) throw unknownFile(hash);
    return new Files(database).read(hash);
  }

  /** The ids of the runs that hold a file, oldest first. */
  fileHolders(hash: string): string[] {
    const database = this.#reading();
    return database ? new Files(database).holders(hash) : [];
  }

  /** Deletes the runs, and all that only they used. If one is running, none is deleted. */
  remove(runs: string | readonly string[]): void {
    const runIds = [runs].flat();
    if (runIds.length === 0) return;
    finishBlocking(this.unlist(runIds));
    finishBlocking(this.purge());
  }

  /**
   * The first half of `remove`. It spares a run that somebody resumes between two steps, and gives
   * the ids of the others.
   */
  *unlist(runIds: readonly string[]): Steps<string[]> {
    const owners = new Map<string, string>();
    for (const runId of runIds) {
      if (owners.set(runId, this.#unclaimed(runId).owner).size % CHECKS_PER_STEP === 0) yield 0;
    }
    if (owners.size === 0) return [];
    return yield* this.#removal().unlist([...owners.keys()], (runId) => {
      const row = this.#listing()?.row(runId);
      if (!row || row.owner !== owners.get(runId)) return undefined;
      this.#claims.discard(row.owner);
      return row.key;
    });
  }

  /** The ids of the runs that have left the list, and are still to be purged. */
  unlisted(): string[] {
    const database = this.#reading();
    return database ? unlistedIds(database) : [];
  }

  /** The second half of `remove`, which also finishes any that was cut short. */
  *purge(): Steps {
    const database = this.#reading();
    if (!database || !needsPurge(database)) return;
    yield* this.#removal().purge();
    keepReserve(this.#file);
  }

  /** Runs that are under way keep the file open until they end. */
  close(): void {
    this.#closed = true;
    if (this.#claims.count > 0) return;
    this.#opened?.database.close();
    this.#opened = undefined;
  }

  /** A connection that is replaced is left to the garbage collector, as a reader may be using it. */
  #reading(): Database | undefined {
    this.#checkOpen();
    if (!this.#opened?.isCurrent()) this.#opened = openToRead(this.#file, this.#key);
    return this.#opened?.database;
  }

  #writing(): Database {
    this.#checkOpen();
    if (!this.#opened?.delivery || !this.#opened.isCurrent())
      this.#opened = openToWrite(this.#file, this.#key, this.#claims);
    return this.#opened.database;
  }

  #removal(): Removal {
    releaseReserve(this.#file);
    const current = this.#reading();
    const needsUpgrade = current && formatOf(current) < FORMAT;
    try {
      return new Removal(this.#writing());
    } catch (error) {
      throw needsUpgrade && mayBeFull(error) ? noRoomToUpgrade(this.#file) : error;
    }
  }

  #checkOpen(): void {
    if (this.#closed) throw storeClosed(this.directory);
  }

  #listing(): Listing | undefined {
    const database = this.#reading();
    return database && new Listing(database, this.#claims);
  }

  #row(runId: string): RunRow {
    const row = this.#listing()?.row(runId);
    if (!row) throw this.#unknown(runId, []);
    return row;
  }

  #unknown(name: string, ids: string[]): DocketError {
    return new DocketError(
      "unknown_run",
      `There is no run ${quote(name)} in ${this.directory}.${didYouMean(name, ids)}`,
    );
  }

  /** Only a transaction keeps anyone else from claiming the run meanwhile. */
  #unclaimed(runId: string): RunRow {
    const row = this.#row(runId);
    if (!this.#claims.isHeld(row.owner)) return row;
    throw new DocketError(
      "run_claimed",
      `The run ${quote(runId)} is already running, claimed by process ${processOf(row.owner)}.`,
    );
  }

  #claiming(start: (database: Database, claim: Claim, delivery: MailDelivery) => Writer): Writer {
    const database = this.#writing();
    if (this.#claims.count === 0) keepReserve(this.#file);
    let claim: Claim | undefined;
    try {
      return database.transaction(() => {
        const { name, release } = this.#claims.take();
        claim = {
          name,
          release: () => {
            release();
            if (this.#closed) this.close();
          },
        };
        return start(database, claim, this.#opened?.delivery as MailDelivery);
      });
    } catch (error) {
      claim?.release();
      throw error;
    }
  }
}
