// People's labels for judges' answers. They lie beside a run's events, so they need no claim on it.
import type { Correction } from "../protocol/judgements.js";
import { ContentReader } from "./content.js";
import { type Database, texts } from "./database.js";

/** With a null `label`, it withdraws the correction of that question. */
export type CorrectionChange = Omit<Correction, "label"> & { label: Correction["label"] | null };

/** Only within a transaction. */
export function writeCorrection(database: Database, run: number, change: CorrectionChange): void {
  const { cipher } = database;
  const question = cipher.blind(JSON.stringify([change.address, change.question]));
  database.run("DELETE FROM corrections WHERE run = ? AND question = ?", run, question);
  if (change.label === null) return;
  const body = cipher.encryptText(JSON.stringify(change));
  const sql = "INSERT INTO corrections (run, question, body) VALUES (?, ?, ?)";
  database.run(sql, run, question, body);
}

/** Oldest first. */
export function readCorrections(database: Database, run: number): Correction[] {
  const content = new ContentReader(database);
  const sql = `SELECT ${texts("body")} FROM corrections WHERE run = ? ORDER BY key`;
  return database.all<{ body: string }>(sql, run).map(({ body }) => JSON.parse(content.text(body)));
}

/** Oldest first. */
export function correctedRuns(database: Database): string[] {
  const sql = `SELECT ${texts("id")} FROM runs WHERE key IN (SELECT run FROM corrections) ORDER BY key`;
  return database.all<{ id: string }>(sql).map(({ id }) => id);
}
