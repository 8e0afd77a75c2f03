// A store is a folder of runs, shared by any number of processes.
import { resolve } from "node:path";
import { DocketError } from "../base/errors.js";
import type { RunEvent } from "../protocol/events.js";
import type { Correction } from "../protocol/judgements.js";
import type { RunHeader, RunRecord } from "../protocol/run-record.js";
import { readKey } from "./cipher.js";
import {
  type CorrectionChange,
  correctedRuns,
  readCorrections,
  writeCorrection,
} from "./corrections.js";
import type { Database } from "./database.js";
import { purgeRuns, unlistRuns } from "./deleting.js";
import { Files, unknownFile } from "./files.js";
import { JournalFile } from "./journal-file.js";
import type {
  DueQuery,
  Listing,
  RunChanges,
  RunFilter,
  RunHead,
  RunPage,
  RunQuery,
  RunStanding,
  RunSummary,
  RunTotals,
} from "./listing.js";
import { claimRun, createRun } from "./ownership.js";
import { type PostingDesk, postingDesk } from "./posting.js";
import { listQuestions, type QuestionPage, type QuestionQuery } from "./questions.js";
import { Reader } from "./reader.js";
import { unlistedIds } from "./removal.js";
import { finishBlocking, type Steps } from "./steps.js";
import type { Writer } from "./writer.js";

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
  readonly #file: JournalFile;

  constructor(directory: string, options?: StoreOptions) {
    this.directory = resolve(directory);
    this.#file = new JournalFile(this.directory, readKey(options?.key));
  }

  open(): this {
    if (!this.#file.reading()) this.#file.writing();
    return this;
  }

  get isOpen(): boolean {
    return this.#file.isOpen;
  }

  /** Whether any run is under way through this store. */
  get isBusy(): boolean {
    return this.#file.claims.count > 0;
  }

  /** Every run, newest first. */
  list(): StoredRun[] {
    this.#file.catchUp();
    return this.page({}).runs.map((run) =>
      run.status === "terminated"
        ? { ...run, status: "cancelled", terminated: true }
        : { ...run, status: run.status },
    );
  }

  /** The runs that fit the query, newest first. */
  page(query: RunQuery): RunPage {
    return this.#file.listing()?.page(query) ?? { runs: [] };
  }

  /** The `after` of the page that follows this run. */
  cursorAt(runId: string): string {
    return String(this.#file.keyOf(runId));
  }

  count(): number {
    return this.#file.listing()?.count() ?? 0;
  }

  totals(filter: RunFilter = {}): RunTotals {
    return this.#file.listing()?.totals(filter) ?? { runs: 0, costUsd: 0, unpriced: 0 };
  }

  /** The ids of the waiting runs whose `wakeAt` has come, the longest overdue first. */
  due(now = Date.now(), query: DueQuery = {}): string[] {
    return this.#file.listing()?.due(now, query) ?? [];
  }

  /** The ids of the interrupted runs that a service has run, oldest first. */
  orphans(): string[] {
    return this.#file.listing()?.orphans() ?? [];
  }

  /** The runs that have had events since an earlier call gave `mark`. After a removal it may miss some. */
  changedSince(mark: number | undefined): RunChanges {
    return this.#file.listing()?.changedSince(mark) ?? { mark: 0 };
  }

  /** Cheaper than `summary`, which decodes the run's questions. */
  standing(runId: string): RunStanding {
    return this.#standingOf(this.#file.head(runId));
  }

  #standingOf(head: RunHead): RunStanding {
    return (this.#file.listing() as Listing).standing(head);
  }

  /** Lets `decide` look at a run and post to it, with no other write in between. */
  async post<T>(runId: string, decide: (desk: PostingDesk) => T): Promise<T> {
    // An unknown run is no reason to create or upgrade the journal.
    if (!this.#file.delivery) this.#file.keyOf(runId);
    const database = this.#file.writing();
    const decided = await database.transactionSoon(() => {
      const head = this.#file.head(runId);
      return decide(postingDesk(database, head.key, this.#standingOf(head)));
    });
    this.#file.delivery?.deliver();
    return decided;
  }

  /** The open questions of all runs, those that are running too, oldest first. */
  questions(query: QuestionQuery = {}): QuestionPage {
    const database = this.#file.reading();
    return database ? listQuestions(database, query) : { questions: [] };
  }

  /** What people have said of the judges' answers in a run, oldest first. */
  corrections(runId: string): Correction[] {
    const key = this.#file.keyOf(runId);
    return readCorrections(this.#file.reading() as Database, key);
  }

  /** The ids of the runs that have any, oldest first. */
  correctedRuns(): string[] {
    const database = this.#file.reading();
    return database ? correctedRuns(database) : [];
  }

  /** Whoever calls it has checked them against the run's calls. */
  async putCorrections(runId: string, changes: CorrectionChange[]): Promise<void> {
    const database = this.#file.writing();
    await database.transactionSoon(() => {
      const key = this.#file.keyOf(runId);
      for (const change of changes) writeCorrection(database, key, change);
    });
  }

  has(runId: string): boolean {
    return this.#file.listing()?.key(runId) !== undefined;
  }

  summary(runId: string): RunSummary {
    const row = this.#file.row(runId);
    return (this.#file.listing() as Listing).summarize(row);
  }

  /** The id of the run that `name` means: an id, the start of just one id, or `last`. */
  find(name: string): string {
    return this.#file.find(name);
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
    const key = this.#file.keyOf(runId);
    return new Reader(this.#file.reading() as Database, key, cursor);
  }

  /** Starts a run, claimed by the caller until the writer is closed. It holds the header's `files`. */
  create(header: RunHeader, ...events: RunEvent[]): Writer {
    return createRun(this.#file, header, events, false);
  }

  /**
   * As `create` for one of many runs, which share commits. `managed` is `Writer.manage`. To the
   * methods of `Store` the run exists at once.
   */
  async createSoon(header: RunHeader, start: RunEvent, managed: boolean): Promise<Writer> {
    let writer: Writer | undefined;
    try {
      return await this.#file.writing().transactionSoon(() => {
        writer = createRun(this.#file, header, [start], managed);
        return writer;
      });
    } catch (error) {
      writer?.close();
      throw error;
    }
  }

  /** Takes over a run that nobody is running, until the writer is closed. */
  claim(runId: string): Writer {
    return claimRun(this.#file, runId);
  }

  /** False if the file that the writer has open was deleted, where its writes would still succeed. */
  isCurrent(writer: Writer): boolean {
    return writer.database === this.#file.reading();
  }

  /** Stores a file that no run holds yet, and gives its SHA-256. Unless one takes it, it lasts a day. */
  async putFile(bytes: Uint8Array): Promise<string> {
    return new Files(this.#file.writing()).put(bytes);
  }

  hasFile(hash: string): boolean {
    const database = this.#file.reading();
    return database !== undefined && new Files(database).has(hash);
  }

  /** Whoever calls it decides who may read the file: see `fileHolders`. */
  async readFile(hash: string): Promise<Uint8Array> {
    const database = this.#file.reading();
    if (!database) throw unknownFile(hash);
    return new Files(database).read(hash);
  }

  /** The ids of the runs that hold a file, oldest first. */
  fileHolders(hash: string): string[] {
    const database = this.#file.reading();
    return database ? new Files(database).holders(hash) : [];
  }

  /** Deletes the runs, and all that only they used. If one is running, none is deleted. */
  remove(runs: string | readonly string[]): void {
    const runIds = [runs].flat();
    if (runIds.length === 0) return;
    this.#file.catchUp();
    finishBlocking(this.unlist(runIds));
    finishBlocking(this.purge());
  }

  /**
   * The first half of `remove`. It spares a run that somebody resumes between two steps, and gives
   * the ids of the others.
   */
  unlist(runIds: readonly string[]): Steps<string[]> {
    return unlistRuns(this.#file, runIds);
  }

  /** The ids of the runs that have left the list, and are still to be purged. */
  unlisted(): string[] {
    const database = this.#file.reading();
    return database ? unlistedIds(database) : [];
  }

  /** The second half of `remove`, which also finishes any that was cut short. */
  purge(): Steps {
    return purgeRuns(this.#file);
  }

  /** Runs that are under way keep the file open until they end. */
  close(): void {
    this.#file.catchUp();
    this.#file.close();
  }
}
