// Open questions as rows, which come and go one by one, also while their run is running.
import { indexAddress, prefixInside } from "../protocol/addresses.js";
import type { RunEvent } from "../protocol/events.js";
import type { OpenQuestion } from "../protocol/outcome.js";
import { ContentReader } from "./content.js";
import { type Database, texts } from "./database.js";
import { Conditions, limitOf, type Paging, pageOf } from "./paging.js";

export interface QuestionQuery extends Paging {
  workflow?: string;
  runId?: string;
  address?: string;
}

export interface QuestionPage {
  questions: (OpenQuestion & { runId: string; workflow: string })[];
  /** The `after` of the next page, if there is one. */
  next?: string;
}

/** The questions of all runs, in the order in which they were asked. */
export function listQuestions(database: Database, query: QuestionQuery): QuestionPage {
  const address = query.address === undefined ? undefined : database.cipher.blind(query.address);
  const where = new Conditions()
    .add("asked.key > ?", query.after)
    .add("asked.workflow = ?", query.workflow)
    .add("run = (SELECT key FROM runs WHERE id = ?)", query.runId)
    .add("address = ?", address);
  const found = database.all<{ key: number; id: string; workflow: string; body: string }>(
    `SELECT asked.key, CAST(asked.workflow AS BLOB) AS workflow, ${texts("id", "body")}
     FROM questions AS asked CROSS JOIN runs ON runs.key = run
     WHERE ${where.sql} ORDER BY asked.key LIMIT ?`,
    ...where.parameters,
    limitOf(query),
  );
  const { rows, ...next } = pageOf(found, query);
  const content = new ContentReader(database);
  const questions = rows.map(({ id, workflow, body }) => ({
    runId: id,
    workflow,
    ...content.value<OpenQuestion>(body),
  }));
  return { questions, ...next };
}

/** The question that is open at one address of a run. */
export function questionAt(
  database: Database,
  run: number,
  address: string,
): OpenQuestion | undefined {
  const sql = `SELECT ${texts("body")} FROM questions WHERE run = ? AND address = ?`;
  const body = database.value<string>(sql, run, database.cipher.blind(address));
  return body === undefined ? undefined : new ContentReader(database).value<OpenQuestion>(body);
}

/** Keeps one run's rows in step with its events. */
export class QuestionWriter {
  readonly #open = new Set<string>();
  /** By address, since the last commit: the encoded question, or null if it has closed. */
  readonly #changes = new Map<string, string | null>();

  constructor(
    private readonly database: Database,
    private readonly run: number,
    private readonly encode: (question: OpenQuestion) => string,
  ) {
    const content = new ContentReader(database);
    const sql = `SELECT ${texts("body")} FROM questions WHERE run = ?`;
    for (const { body } of database.all<{ body: string }>(sql, run)) {
      this.#open.add(content.value<OpenQuestion>(body).address);
    }
  }

  get hasChanges(): boolean {
    return this.#changes.size > 0;
  }

  open(question: OpenQuestion): void {
    if (this.#open.has(question.address)) return;
    this.#open.add(question.address);
    this.#changes.set(question.address, this.encode(question));
  }

  follow(event: RunEvent): void {
    if (event.type === "run.end") {
      const questions = (!event.terminated && event.questions) || [];
      const asked = new Set(questions.map(({ address }) => address));
      this.#closeWhere((address) => !asked.has(address));
      for (const question of questions) this.open(question);
    } else if (event.type === "call.start") {
      this.close(event.address);
    } else if (event.type === "call.end") {
      if (event.status !== "waiting") this.close(event.address);
    } else if (event.type === "node.end" || event.type === "item.end") {
      if (event.status === "waiting" || (event.status === "complete" && !event.error)) return;
      // The run has left these behind, as when another branch failed.
      const left =
        event.type === "item.end" ? indexAddress(event.address, event.index) : event.address;
      const starts = [prefixInside(left), `${left}[`];
      this.#closeWhere((address) => starts.some((start) => address.startsWith(start)));
    }
  }

  /** Only within a transaction. */
  write(): void {
    const { database, run } = this;
    for (const [address, body] of this.#changes) {
      const blinded = database.cipher.blind(address);
      database.run("DELETE FROM questions WHERE run = ? AND address = ?", run, blinded);
      if (body === null) continue;
      database.run(
        `INSERT INTO questions (run, workflow, address, body)
         SELECT key, workflow, ?, ? FROM runs WHERE key = ?`,
        blinded,
        database.cipher.encryptText(body),
        run,
      );
    }
    this.#changes.clear();
  }

  close(address: string): void {
    if (this.#open.delete(address)) this.#changes.set(address, null);
  }

  closeAll(): void {
    this.#closeWhere(() => true);
  }

  #closeWhere(isClosed: (address: string) => boolean): void {
    for (const address of this.#open) if (isClosed(address)) this.close(address);
  }
}
