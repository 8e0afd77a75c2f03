import { crc32 } from "node:zlib";
import { DocketError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { RunEvent } from "../protocol/events.js";
import type { RunHeader } from "../protocol/run-record.js";
import { ContentReader } from "./content.js";
import { type Database, texts } from "./database.js";
import { damaged } from "./errors.js";

/** How many batches are held in memory as text at once. */
const PAGE = 32;

interface Batch {
  number: number;
  checksum: number;
  body: string;
}

/** Reads one run from a cursor on. Large values come back shared, so nothing read may be changed. */
export class Reader {
  readonly #content: ContentReader;

  constructor(
    private readonly database: Database,
    private readonly run: number,
    /** The number of the last batch read. */
    public cursor: number,
  ) {
    this.#content = new ContentReader(database);
  }

  header(): RunHeader {
    return this.#decode(this.#batches(0, 1)[0], 0) as RunHeader;
  }

  *events(): Generator<RunEvent> {
    let page: Batch[];
    do {
      page = this.#batches(this.cursor + 1, PAGE);
      for (const batch of page) yield* this.#decode(batch, ++this.cursor) as RunEvent[];
    } while (page.length === PAGE);
    this.#checkListed();
  }

  /** Moves the cursor past whole batches, but not past the event with this sequence. Gives how many it passed. */
  skipTo(sequence: number): number {
    const [found] = this.database.all<{ number: number; sequence: number }>(
      `SELECT number, sequence FROM batches
       WHERE run = ? AND sequence <= ? ORDER BY number DESC LIMIT 1`,
      this.run,
      sequence,
    );
    this.cursor = found?.number ?? 0;
    return found?.sequence ?? 0;
  }

  /** Of a run that has ended, this is its `run.end`. */
  lastEvent(): RunEvent | undefined {
    const [{ last }] = this.database.all(
      "SELECT max(number) AS last FROM batches WHERE run = ?",
      this.run,
    ) as [{ last: number }];
    return (this.#decode(this.#batches(last, 1)[0], last) as RunEvent[]).at(-1);
  }

  /** The state in which the run ended. Undefined from each start until its end. */
  state(): JsonObject | undefined {
    const sql = `SELECT ${texts("state")} FROM runs WHERE key = ?`;
    const [{ state }] = this.database.all(sql, this.run) as [{ state: string | null }];
    return state === null ? undefined : this.#content.value<JsonObject>(state);
  }

  #batches(first: number, count: number): Batch[] {
    return this.database.all(
      `SELECT number, checksum, ${texts("body")} FROM batches
       WHERE run = ? AND number >= ? ORDER BY number LIMIT ?`,
      this.run,
      first,
      count,
    );
  }

  #decode(batch: Batch | undefined, number: number): unknown {
    try {
      if (batch?.number !== number || crc32(batch.body) !== batch.checksum) {
        throw damaged(this.database.file, "part of a run is missing or altered");
      }
      return this.#content.value(batch.body);
    } catch (error) {
      this.#checkListed();
      throw error;
    }
  }

  /** A run that is being deleted would otherwise look damaged, or shorter than it was. */
  #checkListed(): void {
    if (this.database.value("SELECT 1 FROM runs WHERE key = ?", this.run)) return;
    throw new DocketError("unknown_run", "The run was deleted while it was being read.");
  }
}
