// A store is a folder of runs, shared by any number of processes.
import { accessSync, constants, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { DocketError, type ErrorInfo } from "../base/errors.js";
import { didYouMean, listOf, quote } from "../base/wording.js";
import type { RunEvent } from "../protocol/events.js";
import type { OpenQuestion, Status } from "../protocol/outcome.js";
import type { RunHeader, RunRecord } from "../protocol/run-record.js";
import type { Usage } from "../protocol/usage.js";
import { type Claim, discardClaim, isHeld, takeClaim } from "./claim.js";
import { Database, damaged, storeError, texts } from "./database.js";
import { Reader } from "./reader.js";
import { Writer } from "./writer.js";

export interface RunSummary {
  runId: string;
  /** The workflow's name. */
  workflow: string;
  file?: string;
  /** In milliseconds since 1970. */
  startedAt: number;
  updatedAt: number;
  /** `interrupted`: its process went away before the run could end. */
  status: Status | "running" | "interrupted";
  usage: Usage;
  questions?: OpenQuestion[];
  error?: ErrorInfo;
}

/** What the package promises of a store. The rest of `Journal` is for Docket's own use. */
export type Store = Pick<Journal, "directory" | "list" | "remove" | "close">;

interface RunRow {
  key: number;
  id: string;
  workflow: string;
  file: string | null;
  started: number;
  claim: string;
  ending: string | null;
  number: number;
  time: number;
  usage: string;
}

const RUNS = `
  SELECT key, started, number, time, ${texts("id", "workflow", "file", "claim", "ending", "usage")}
  FROM runs JOIN batches
  ON run = key AND number = (SELECT max(number) FROM batches WHERE run = key)`;

/** Opens the journal in `directory`, creating both if need be. */
export function openStore(directory: string): Journal {
  return new Journal(directory).open();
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
  #database: Database | undefined;
  #closed = false;
  #writers = 0;

  constructor(directory: string) {
    this.directory = resolve(directory);
    this.#file = join(this.directory, "journal.db");
  }

  open(): this {
    this.#connect();
    return this;
  }

  /** Every run, newest first. */
  list(): RunSummary[] {
    return this.#select<RunRow>(`${RUNS} ORDER BY key DESC`).map((row) => this.#summarize(row));
  }

  has(runId: string): boolean {
    return this.#select("SELECT 1 FROM runs WHERE id = ?", String(runId)).length > 0;
  }

  summary(runId: string): RunSummary {
    return this.#summarize(this.#row(runId));
  }

  /** The id of the run that `name` means: an id, the start of just one id, or `last`. */
  find(name: string): string {
    if (this.has(name)) return name;
    const rows = this.#select<{ id: string }>(`SELECT ${texts("id")} FROM runs ORDER BY key DESC`);
    const all = rows.map((row) => row.id);
    const matches = name === "last" ? all.slice(0, 1) : all.filter((id) => id.startsWith(name));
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
    return new Reader(this.#connect(), key, cursor);
  }

  /** Starts a run, claimed by the caller until the writer is closed. */
  create(header: RunHeader, ...events: RunEvent[]): Writer {
    const { runId, definition, file, startedAt } = header;
    return this.#claiming((database, claim) => {
      if (this.has(runId)) {
        throw new DocketError(
          "run_exists",
          `A run ${quote(runId)} already exists in ${this.directory}. Resume it, or choose another id.`,
        );
      }
      const [{ key }] = database.all(
        "INSERT INTO runs (id, workflow, file, started, claim) VALUES (?, ?, ?, ?, ?) RETURNING key",
        runId,
        definition.name,
        file ?? null,
        startedAt,
        claim.name,
      ) as [{ key: number }];
      const writer = new Writer(database, key, 0, claim);
      writer.begin(header, events);
      return writer;
    });
  }

  /** Takes over a run that nobody is running, until the writer is closed. */
  claim(runId: string): Writer {
    return this.#claiming((database, claim) => {
      const { key, number } = this.#unclaimed(runId);
      database.run("UPDATE runs SET claim = ? WHERE key = ?", claim.name, key);
      return new Writer(database, key, number + 1, claim);
    });
  }

  /** Deletes the runs, and the values that only they used. If one is running, none is deleted. */
  remove(runs: string | readonly string[]): void {
    const runIds = [runs].flat();
    if (runIds.length === 0) return;
    const database = this.#connect();
    database.transaction(() => {
      for (const runId of new Set(runIds)) {
        const { key } = this.#unclaimed(runId);
        database.run("DELETE FROM runs WHERE key = ?", key);
        database.run("DELETE FROM batches WHERE run = ?", key);
        database.run("DELETE FROM uses WHERE run = ?", key);
      }
      database.run("DELETE FROM pieces WHERE hash NOT IN (SELECT hash FROM uses)");
      database.all("PRAGMA incremental_vacuum");
    });
  }

  /** Runs that are under way keep the file open until they end. */
  close(): void {
    this.#closed = true;
    if (this.#writers > 0) return;
    this.#database?.close();
    this.#database = undefined;
  }

  #connect(): Database {
    if (this.#closed)
      throw new DocketError("store_closed", `The store ${this.directory} is closed.`);
    if (this.#database) return this.#database;
    try {
      // Prompts and replies do not belong in version control.
      if (mkdirSync(this.directory, { recursive: true })) {
        writeFileSync(join(this.directory, ".gitignore"), "*\n");
      }
      // The driver does not say why it cannot open a file.
      if (existsSync(this.#file)) accessSync(this.#file, constants.R_OK);
      else accessSync(this.directory, constants.W_OK);
    } catch (error) {
      throw storeError(this.#file, error);
    }
    this.#database = new Database(this.#file);
    return this.#database;
  }

  /** A journal that is out of reach is not absent: opening it says why. */
  #isAbsent(): boolean {
    try {
      accessSync(this.#file);
      return false;
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === "ENOENT";
    }
  }

  #select<Row>(sql: string, ...parameters: (string | number)[]): Row[] {
    if (!this.#database && this.#isAbsent()) return [];
    return this.#connect().all<Row>(sql, ...parameters);
  }

  #row(runId: string): RunRow {
    const [row] = this.#select<RunRow>(`${RUNS} WHERE runs.id = ?`, String(runId));
    if (!row) throw this.#unknown(runId, []);
    return row;
  }

  #unknown(name: string, ids: string[]): DocketError {
    return new DocketError(
      "unknown_run",
      `There is no run ${quote(name)} in ${this.directory}.${didYouMean(name, ids)}`,
    );
  }

  /** Only within a transaction, which keeps anyone else from claiming the run meanwhile. */
  #unclaimed(runId: string): RunRow {
    const row = this.#row(runId);
    if (isHeld(this.directory, row.claim)) {
      throw new DocketError(
        "run_claimed",
        `The run ${quote(runId)} is already running, claimed by process ${Number.parseInt(row.claim, 10)}.`,
      );
    }
    discardClaim(this.directory, row.claim);
    return row;
  }

  #claiming(start: (database: Database, claim: Claim) => Writer): Writer {
    const database = this.#connect();
    let claim: Claim | undefined;
    try {
      return database.transaction(() => {
        const { name, release } = takeClaim(this.directory);
        this.#writers++;
        claim = {
          name,
          release: () => {
            release();
            if (--this.#writers === 0 && this.#closed) this.close();
          },
        };
        return start(database, claim);
      });
    } catch (error) {
      claim?.release();
      throw error;
    }
  }

  #summarize(row: RunRow): RunSummary {
    const running = row.ending === null && isHeld(this.directory, row.claim);
    // A run that ended just now has let go of its claim since the row was read.
    const { ending, usage, time } =
      row.ending === null && !running
        ? (this.#select<RunRow>(`${RUNS} WHERE key = ?`, row.key)[0] ?? row)
        : row;
    try {
      return {
        runId: row.id,
        workflow: row.workflow,
        ...(row.file !== null && { file: row.file }),
        startedAt: row.started,
        updatedAt: time,
        status: running ? "running" : "interrupted",
        usage: JSON.parse(usage),
        ...JSON.parse(ending ?? "{}"),
      };
    } catch {
      throw damaged(this.#file, "the summary of a run is altered");
    }
  }
}
