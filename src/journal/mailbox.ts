// Only the process that has claimed a run writes its events. What others decide about the run waits
// here, on disk, until the commit that turns it into an event.
import { DocketError } from "../base/errors.js";
import { quote } from "../base/wording.js";
import type { EventOf } from "../protocol/events.js";
import { ContentReader } from "./content.js";
import { type Database, texts } from "./database.js";

/** Checked by whoever posts it. The address of `terminate` is empty. */
export type Message = { address: string } & (
  | { answer: EventOf<"call.end"> }
  | { retry: true }
  | { terminate: true }
);

/** How soon a live run learns of a message from another process. */
const POLL_MS = 50;

/** One run's messages. */
export class Mailbox {
  readonly #taken = new Set<string>();
  readonly #overruled = new Set<string>();

  constructor(
    private readonly database: Database,
    private readonly run: number,
  ) {}

  get isEmpty(): boolean {
    return !this.database.value("SELECT 1 FROM mailbox WHERE run = ? LIMIT 1", this.run);
  }

  /** Whether `write` has anything to do. */
  get hasChanges(): boolean {
    return this.#taken.size + this.#overruled.size > 0;
  }

  /** Oldest first. */
  read(): Message[] {
    const sql = `SELECT ${texts("body")} FROM mailbox WHERE run = ? ORDER BY key`;
    const rows = this.database.all<{ body: string }>(sql, this.run);
    return rows.map(({ body }) => decode(this.database, body));
  }

  at(address: string): Message | undefined {
    const sql = `SELECT ${texts("body")} FROM mailbox WHERE run = ? AND address = ?`;
    const body = this.database.value<string>(sql, this.run, this.database.cipher.blind(address));
    return body === undefined ? undefined : decode(this.database, body);
  }

  /** As `at`, but it first waits for any post that another process has begun. */
  atLast(address: string): Message | undefined {
    return this.database.transaction(() => this.at(address));
  }

  /** Only within a transaction. It closes the question at its address, and makes a waiting run due. */
  post(message: Message): void {
    const { database, run } = this;
    const address = database.cipher.blind(message.address);
    const body = database.cipher.encryptText(JSON.stringify(message));
    database.run("INSERT INTO mailbox (run, address, body) VALUES (?, ?, ?)", run, address, body);
    database.run("DELETE FROM questions WHERE run = ? AND address = ?", run, address);
    const sql = "UPDATE runs SET wake = ? WHERE key = ? AND status = 'waiting'";
    database.run(sql, Date.now(), run);
  }

  /** The run's next commit deletes the message, so it must also hold what became of it. */
  take(address: string): void {
    this.#taken.add(address);
  }

  /** The run's next commit decides this address, and fails if somebody has posted to it meanwhile. */
  expectNone(address: string): void {
    this.#overruled.add(address);
  }

  /** Only within the transaction of the run's commit. */
  write(): void {
    const { database, run } = this;
    for (const address of this.#taken) {
      const sql = "DELETE FROM mailbox WHERE run = ? AND address = ?";
      database.run(sql, run, database.cipher.blind(address));
    }
    for (const address of this.#overruled) {
      if (!this.at(address)) continue;
      const message = `The question at ${quote(address)} is already answered.`;
      throw new DocketError("invalid_answer", message);
    }
    this.#taken.clear();
    this.#overruled.clear();
  }
}

function decode(database: Database, body: string): Message {
  return JSON.parse(new ContentReader(database).text(body));
}

/** Hands new messages to the runs that are live in this process, with one query for them all. */
export class MailDelivery {
  readonly #receivers = new Map<number, (message: Message) => void>();
  #lastKey = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly database: Database) {}

  /** Gives the run its messages, perhaps some twice, until the returned function is called. */
  subscribe(run: number, receive: (message: Message) => void): () => void {
    this.#receivers.set(run, receive);
    if (!this.#timer) {
      this.#lastKey = this.database.value("SELECT ifnull(max(key), 0) FROM mailbox") as number;
      this.#timer = setInterval(() => this.deliver(), POLL_MS).unref();
    }
    for (const message of new Mailbox(this.database, run).read()) receive(message);
    return () => {
      this.#receivers.delete(run);
      if (this.#receivers.size > 0) return;
      clearInterval(this.#timer);
      this.#timer = undefined;
    };
  }

  deliver(): void {
    if (!this.#timer) return;
    const sql = `SELECT key, run, ${texts("body")} FROM mailbox WHERE key > ? ORDER BY key`;
    try {
      const rows = this.database.all<{ key: number; run: number; body: string }>(
        sql,
        this.#lastKey,
      );
      for (const { key, run, body } of rows) {
        this.#lastKey = key;
        this.#receivers.get(run)?.(decode(this.database, body));
      }
    } catch {
      // The messages stay, and each run's next commit or resume reports the journal's fault.
    }
  }
}
