// Confirming and correcting a judge's answers in a stored run, and finding what was said of a request.
import { createHash } from "node:crypto";
import { DocketError } from "../base/errors.js";
import { canonicalJson, getOwn, type Json, type JsonObject, setOwn } from "../base/json.js";
import { didYouMean, listOf, quote } from "../base/wording.js";
import type { Journal } from "../journal/store.js";
import { optionsOf } from "../language/answers.js";
import type { Questions } from "../language/questions.js";
import type { JudgeCall } from "../protocol/calls.js";
import { type Correction, type CorrectionsOf, judgementsIn } from "../protocol/judgements.js";
import { yieldIfBusy } from "../runtime/timers.js";

function refuse(message: string): never {
  throw new DocketError("invalid_correction", message);
}

function questionsAt(journal: Journal, runId: string, address: string): Questions {
  for (const { call } of judgementsIn(journal.reader(runId).events())) {
    if (call.address === address) return call.request.questions;
  }
  return refuse(`No judge has answered at ${quote(address)}.`);
}

function checkLabel(questions: Questions, id: string, label: Json): Correction["label"] | null {
  const question =
    getOwn(questions, id) ??
    refuse(`The judge has no question ${quote(id)}.${didYouMean(id, Object.keys(questions))}`);
  let allowed: Json[] = [true, false];
  if (question.type === "choice") allowed = optionsOf(question);
  if (question.type === "score") allowed = [...question.criteria.keys()];
  if (label === null || allowed.includes(label)) return label as Correction["label"] | null;
  return refuse(
    `The label of ${quote(id)} must be ${listOf(allowed.map(quote))}, but is ${quote(label)}.`,
  );
}

/** Stores all the labels, by question id, or none of them. A null withdraws an earlier one. */
export async function correct(
  journal: Journal,
  runId: string,
  { address, labels, by }: { address: string; labels: JsonObject; by?: string },
): Promise<void> {
  const questions = questionsAt(journal, runId, address);
  const time = Date.now();
  const changes = Object.entries(labels).map(([question, given]) => {
    return { address, question, label: checkLabel(questions, question, given), by, time };
  });
  await journal.putCorrections(runId, changes);
}

/** The same for requests that have the same right answers, whatever the model and its examples. */
export function subjectOf({ state, questions }: JudgeCall["request"]): string {
  return createHash("sha256")
    .update(canonicalJson([state, questions as Json]))
    .digest("base64");
}

/** The latest for each question of each subject. It reads every run that has a correction. */
export async function correctionsBySubject(
  journal: Journal,
): Promise<Map<string, Record<string, Correction>>> {
  const bySubject = new Map<string, Record<string, Correction>>();
  for (const runId of journal.correctedRuns()) {
    await yieldIfBusy();
    if (!journal.has(runId)) continue;
    const byAddress = new Map<string, Correction[]>();
    for (const correction of journal.corrections(runId)) {
      const { address } = correction;
      byAddress.set(address, [...(byAddress.get(address) ?? []), correction]);
    }
    for (const { call } of judgementsIn(journal.reader(runId).events())) {
      const corrections = byAddress.get(call.address);
      if (!corrections) continue;
      const subject = subjectOf(call.request);
      const known = bySubject.get(subject) ?? {};
      for (const correction of corrections) {
        const { question, time } = correction;
        if (time >= (getOwn(known, question)?.time ?? 0)) setOwn(known, question, correction);
      }
      bySubject.set(subject, known);
    }
  }
  return bySubject;
}

export async function indexCorrections(journal: Journal): Promise<CorrectionsOf> {
  const bySubject = await correctionsBySubject(journal);
  return (request) => (bySubject.size > 0 && bySubject.get(subjectOf(request))) || {};
}
