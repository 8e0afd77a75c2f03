// Appends to one run. Everything that is ready at one moment goes into one row and one commit.
import { existsSync } from "node:fs";
import { crc32 } from "node:zlib";
import { DocketError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { EventOf, RunEvent } from "../protocol/events.js";
import type { OpenQuestion } from "../protocol/outcome.js";
import type { RunHeader } from "../protocol/run-record.js";
import type { Usage } from "../protocol/usage.js";
import { noUsage } from "../protocol/usage.js";
import type { Claim } from "./claims.js";
import type { Database } from "./database.js";
import { checkRoom } from "./disk-space.js";
import { storeError } from "./errors.js";
import { Files, unknownFile } from "./files.js";
import { Mailbox, type MailDelivery, type Message } from "./mailbox.js";
import { Encoder } from "./pieces.js";
import { QuestionWriter } from "./questions.js";

/** How long an event that nobody waits for may stay in memory, unseen by a live viewer. */
const LINGER_MS = 100;
const BATCH_CHARACTERS = 1_000_000;

/** The columns of a run's row that each start clears and each end sets. */
interface EndColumns {
  status: string | null;
  wake: number | null;
  details: string | null;
}

const NO_ENDING: EndColumns = { status: null, wake: null, details: null };

/** Every commit repeats it, so counts of 0 are left out. The cost is always there, for SQL to add up. */
function encodeUsage(usage: Usage): string {
  const kept: Record<string, unknown> = {};
  for (const key in usage) {
    const amount = usage[key as keyof Usage];
    if (amount !== 0 || key === "costUsd") kept[key] = amount;
  }
  return JSON.stringify(kept);
}

export class Writer {
  /** Asked at each commit, so that a run which is under way or was killed lists what it has used. */
  usage: () => Usage = noUsage;

  readonly mailbox: Mailbox;

  readonly #encoder = new Encoder((hash, body) => this.#pieces.push([hash, body]));
  #pieces: [hash: string, body: string][] = [];
  #events: string[] = [];
  #characters = 0;
  /** How many events are stored. Null if nobody has counted them. */
  #sequence: number | null;
  readonly #files: Files;
  readonly #questions: QuestionWriter;
  /** Set if this batch starts or ends the run. */
  #ending: EndColumns | undefined;
  #state: string | null = null;
  #isManaged = false;
  /** Whether the run becomes managed again with its ending. */
  #isSuspended = false;
  #unsubscribe: (() => void) | undefined;
  #flushing: Promise<void> | undefined;
  #linger: NodeJS.Timeout | undefined;
  /** Nothing is written after a failure, so the journal never has a gap. */
  #failure: DocketError | undefined;

  constructor(
    readonly database: Database,
    private readonly run: number,
    private number: number,
    private readonly claim: Claim,
    private readonly delivery: MailDelivery,
  ) {
    const sql = "SELECT sequence FROM batches WHERE run = ? AND number = ?";
    this.#sequence = number === 0 ? 0 : (database.value(sql, run, number - 1) ?? null);
    this.mailbox = new Mailbox(database, run);
    this.#files = new Files(database);
    this.#questions = new QuestionWriter(database, run, (value) => this.#encoder.encode(value));
  }

  get failure(): DocketError | undefined {
    return this.#failure;
  }

  /** Call it first, within the transaction that creates the run. */
  begin(header: RunHeader, events: RunEvent[]): void {
    this.#files.hold(this.run, header.files ?? []);
    this.#encoder.share(header.definition);
    this.#insert(this.#encoder.encode(header), 0);
    if (events.length > 0) this.#insert(this.#encoder.encode(events), events.length);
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
      if (event.type === "run.start") this.#ending = NO_ENDING;
      if (event.type === "run.end") this.#end(event);
      this.#questions.follow(event);
      const text = this.#encoder.encode(event);
      this.#events.push(text);
      this.#characters += text.length;
    } catch (error) {
      this.#fail(error);
    }
    this.#commitSoon();
  }

  /** Lists a question as open before the run stops. The events that settle it take it off the list. */
  ask(question: OpenQuestion): void {
    if (this.#failure) return;
    try {
      this.#questions.open(question);
    } catch (error) {
      this.#fail(error);
    }
    this.#commitSoon();
  }

  /** Takes a question off the list, as a retry of its call has been ordered. */
  withdraw(address: string): void {
    this.#questions.close(address);
  }

  /** Hands over the run's messages, those that wait already and later ones, until it is closed. */
  onMessage(receive: (message: Message) => void): void {
    try {
      this.#unsubscribe = this.delivery.subscribe(this.run, receive);
    } catch (error) {
      this.#fail(error);
    }
  }

  /** From the next commit on, any run service may recover the run. */
  manage(): void {
    this.#isManaged = true;
  }

  /**
   * For a run that a person is cancelling: should this process die before the ending is stored, no
   * service may take the run for one that was interrupted, or offer its questions. It is on disk
   * when this returns.
   */
  suspendRecovery(): void {
    const { database, run } = this;
    try {
      database.transaction(() => {
        this.#isSuspended ||= database.value("SELECT managed FROM runs WHERE key = ?", run) === 1;
        database.run("UPDATE runs SET managed = 0 WHERE key = ?", run);
        this.#questions.closeAll();
        this.#questions.write();
      });
    } catch (error) {
      this.#fail(error);
    }
  }

  /** Stores a file that this run then holds, and gives its SHA-256 once it is on disk. */
  putFile(bytes: Uint8Array): Promise<string> {
    return this.#files.put(bytes, this.run);
  }

  /** Takes files that the store has already. If it lacks one, none is taken. */
  holdFiles(hashes: readonly string[]): void {
    this.database.transaction(() => this.#files.hold(this.run, hashes));
  }

  hasFile(hash: string): boolean {
    return this.#files.holds(this.run, hash);
  }

  /** A hash is not a permission: a file that this run does not hold is unknown to it. */
  async readFile(hash: string): Promise<Uint8Array> {
    if (!this.#files.holds(this.run, hash)) throw unknownFile(hash);
    return this.#files.read(hash);
  }

  /** Resolves once everything appended so far is on disk. */
  flush(): Promise<void> {
    this.#flushing ??= this.database
      .soon(
        () => {
          this.#flushing = undefined;
          if (this.#failure) throw this.#failure;
          this.#writeBatch();
        },
        (error) => this.#fail(error),
      )
      .catch(() => {
        throw this.#failure;
      });
    return this.#flushing;
  }

  /**
   * Commits the events if `accept` says yes, with no other write in between. Resolves with what it
   * said, once they are on disk. A failure before it has said yes leaves the run as it was, and a
   * later one stops the run, as any failed write does.
   */
  commitIf(events: RunEvent[], accept: () => boolean): Promise<boolean> {
    let isAccepted = false;
    const write = (): boolean => {
      isAccepted = !this.#failure && accept();
      if (!isAccepted) return false;
      for (const event of events) this.append(event);
      if (this.#failure) throw this.#failure;
      this.#writeBatch();
      return true;
    };
    return this.database.transactionSoon(write, (error) => isAccepted && this.#fail(error));
  }

  /** Gives up the claim. What was not flushed is dropped. */
  close(): void {
    clearTimeout(this.#linger);
    this.#unsubscribe?.();
    this.#failure ??= new DocketError("store_closed", "The run's journal is closed.");
    this.claim.release();
  }

  #fail(error: unknown): void {
    this.#failure ??= storeError(this.database.file, error);
  }

  #end({ status, terminated, questions, error, usage, wakeAt }: EventOf<"run.end">): void {
    // Each stop lists nearly the same questions as the one before.
    if (questions) this.#encoder.groupByName(questions, ({ address }) => address);
    const details = this.#encoder.encode({ questions, error });
    this.#ending = { status: terminated ? "terminated" : status, wake: wakeAt ?? null, details };
    this.usage = () => usage;
    this.#isManaged ||= this.#isSuspended;
  }

  #commitSoon(): void {
    this.#linger ??= setTimeout(() => {
      this.#linger = undefined;
      if (this.#hasBatch()) this.flush().catch(() => {});
    }, LINGER_MS);
  }

  #hasBatch(): boolean {
    return !this.#failure && (this.#events.length > 0 || this.#questions.hasChanges);
  }

  #commit(): void {
    try {
      this.#writeBatch();
    } catch (error) {
      this.#fail(error);
    }
  }

  #writeBatch(): void {
    if (!this.#hasBatch()) return;
    const body = `[${this.#events.join()}]`;
    const count = this.#events.length;
    this.#events = [];
    this.#characters = 0;
    // Writes to a deleted file succeed, and the run would seem to be resumable.
    if (this.#ending?.status && !existsSync(this.database.file)) {
      throw new Error("it has been deleted");
    }
    this.#insert(body, count);
  }

  /** Adds a row, as one transaction with all that goes with it. */
  #insert(body: string, events: number): void {
    const { database, run } = this;
    const stored = database.cipher.encryptText(body);
    if (this.#sequence !== null) this.#sequence += events;
    const usage = encodeUsage(this.usage());
    const row = [run, this.number++, Date.now(), usage, crc32(stored), stored, this.#sequence];
    const sql = "INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?, ?)";
    if (!this.#hasMoreThanEvents()) {
      checkRoom(database.file, body.length);
      database.runAlone(sql, ...row);
      return;
    }
    database.transaction(() => {
      checkRoom(database.file, body.length + this.#writePieces());
      this.#questions.write();
      this.mailbox.write();
      this.#writeStanding();
      database.run(sql, ...row);
    });
  }

  #hasMoreThanEvents(): boolean {
    return (
      this.#pieces.length > 0 ||
      this.#questions.hasChanges ||
      this.mailbox.hasChanges ||
      this.#isManaged ||
      this.#ending !== undefined
    );
  }

  /** Gives how many characters were new to the journal. */
  #writePieces(): number {
    const { database, run } = this;
    const { blind, encryptText } = database.cipher;
    let characters = 0;
    for (const [hash, piece] of this.#pieces.splice(0)) {
      const name = blind(hash);
      if (database.run("INSERT OR IGNORE INTO uses VALUES (?, ?)", run, name) === 0) continue;
      const sql = "INSERT OR IGNORE INTO pieces VALUES (?, ?)";
      if (database.run(sql, name, encryptText(piece)) > 0) characters += piece.length;
    }
    return characters;
  }

  #writeStanding(): void {
    const { database, run } = this;
    const { encryptText } = database.cipher;
    if (this.#isManaged) database.run("UPDATE runs SET managed = 1 WHERE key = ?", run);
    this.#isManaged = false;
    if (!this.#ending) return;
    const { status, details } = this.#ending;
    // A message that came too late for this walk makes the run due for the next.
    const wake = status === "waiting" && !this.mailbox.isEmpty ? Date.now() : this.#ending.wake;
    database.run(
      `UPDATE runs SET status = ?, wake = ?, ending = ?, state = ?, managed = nullif(managed, 0)
       WHERE key = ?`,
      status,
      wake,
      details && encryptText(details),
      this.#state && encryptText(this.#state),
      run,
    );
    this.#ending = undefined;
  }
}
