// Appends to one run. Everything that is ready at one moment goes into one row and one commit.
import { existsSync } from "node:fs";
import { crc32 } from "node:zlib";
import { DocketError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { RunEvent } from "../protocol/events.js";
import type { RunHeader } from "../protocol/run-record.js";
import type { Usage } from "../protocol/usage.js";
import { noUsage } from "../protocol/usage.js";
import type { Claim } from "./claim.js";
import { type Database, storeError } from "./database.js";
import { Encoder } from "./pieces.js";

/** How long an event that nobody waits for may stay in memory, unseen by a live viewer. */
const LINGER_MS = 100;
const BATCH_CHARACTERS = 1_000_000;

export class Writer {
  /** Asked at each commit, so that a run which is under way or was killed lists what it has used. */
  usage: () => Usage = noUsage;

  readonly #encoder = new Encoder((hash, body) => this.#pieces.push([hash, body]));
  #pieces: [hash: string, body: string][] = [];
  #events: string[] = [];
  #characters = 0;
  /** The new value of the run's `ending`, if this batch changes it. */
  #ending: string | null | undefined;
  #state: string | null = null;
  #flushing: Promise<void> | undefined;
  #linger: NodeJS.Timeout | undefined;
  /** Nothing is written after a failure, so the journal never has a gap. */
  #failure: DocketError | undefined;

  constructor(
    private readonly database: Database,
    private readonly run: number,
    private number: number,
    private readonly claim: Claim,
  ) {}

  get failure(): DocketError | undefined {
    return this.#failure;
  }

  /** Call it first, within the transaction that creates the run. */
  begin(header: RunHeader, events: RunEvent[]): void {
    this.#insert(this.#encoder.encode(header));
    if (events.length > 0) this.#insert(this.#encoder.encode(events));
  }

  /** The state in which the run ended. It goes into the same commit as the `run.end` before it. */
  keepState(state: JsonObject): void {
    this.#state = this.#encoder.encode(state);
  }

  /** Never throws: the next `flush` reports a failure. */
  append(event: RunEvent): void {
    if (this.#characters > BATCH_CHARACTERS) this.#commit();
    if (this.#failure) return;
    try {
      const text = this.#encoder.encode(event);
      this.#events.push(text);
      this.#characters += text.length;
    } catch (error) {
      this.#failure = storeError(this.database.file, error);
    }
    if (event.type === "run.start") this.#ending = null;
    if (event.type === "run.end") {
      const { status, questions, error, usage } = event;
      this.#ending = JSON.stringify({ status, questions, error });
      this.usage = () => usage;
    }
    this.#linger ??= setTimeout(() => {
      this.#linger = undefined;
      this.#commit();
    }, LINGER_MS);
  }

  /** Resolves once everything appended so far is on disk. */
  flush(): Promise<void> {
    this.#flushing ??= new Promise((resolve, reject) => {
      setImmediate(() => {
        this.#flushing = undefined;
        this.#commit();
        if (this.#failure) reject(this.#failure);
        else resolve();
      });
    });
    return this.#flushing;
  }

  /** Gives up the claim. What was not flushed is dropped. */
  close(): void {
    clearTimeout(this.#linger);
    this.#failure ??= new DocketError("store_closed", "The run's journal is closed.");
    this.claim.release();
  }

  #commit(): void {
    if (this.#failure || this.#events.length === 0) return;
    const body = `[${this.#events.join()}]`;
    this.#events = [];
    this.#characters = 0;
    try {
      // Writes to a deleted file succeed, and the run would seem to be resumable.
      if (this.#ending && !existsSync(this.database.file)) throw new Error("it has been deleted");
      // One statement is a transaction by itself, and most batches need no more.
      if (this.#pieces.length === 0 && this.#ending === undefined) this.#insert(body);
      else this.database.transaction(() => this.#insert(body));
    } catch (error) {
      this.#failure = storeError(this.database.file, error);
    }
  }

  #insert(body: string): void {
    const { database, run } = this;
    for (const [hash, piece] of this.#pieces) {
      database.run("INSERT OR IGNORE INTO pieces VALUES (?, ?)", hash, piece);
      database.run("INSERT OR IGNORE INTO uses VALUES (?, ?)", run, hash);
    }
    if (this.#ending !== undefined) {
      database.run(
        "UPDATE runs SET ending = ?, state = ? WHERE key = ?",
        this.#ending,
        this.#state,
        run,
      );
    }
    database.run(
      "INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?)",
      run,
      this.number++,
      Date.now(),
      JSON.stringify(this.usage()),
      crc32(body),
      body,
    );
    this.#pieces = [];
    this.#ending = undefined;
  }
}
