// Ending a run for good, whoever is running it.
import { setTimeout as sleep } from "node:timers/promises";
import { DocketError, hasCode } from "../base/errors.js";
import type { Journal } from "../journal/store.js";
import type { Writer } from "../journal/writer.js";
import { isFinished, type RunResult } from "../protocol/outcome.js";
import { Meter } from "../runtime/meter.js";
import { Past, standingOf } from "../runtime/past.js";
import { readPosted, recordedQuestions, terminated } from "../runtime/questions.js";
import { keep, startOf } from "../runtime/walk.js";
import { runFinished } from "./errors.js";

const POLL_MS = 25;

/** Whether the run is terminated. Throws if it has come to an end of its own. */
function isTerminated(journal: Journal, runId: string): boolean {
  const { status } = journal.standing(runId);
  if (isFinished(status)) throw runFinished(runId, status);
  return status === "terminated";
}

/** Needs no host, as nothing is walked. */
async function writeEnding(journal: Journal, runId: string, writer: Writer): Promise<void> {
  const reader = journal.reader(runId);
  const header = reader.header();
  const past = new Past(reader.events());
  const state = reader.state() ?? header.input;
  const { answers } = readPosted(writer.mailbox, past);
  const meter = new Meter({});
  past.charge(meter);
  const questionOf = recordedQuestions(past);
  const unknown = [...past.calls.values()]
    .filter((call) => standingOf(call) === "unknown")
    .map(({ start }) => questionOf(start.call));
  writer.append(startOf(header, past.budget, true));
  for (const answer of answers) {
    writer.append(answer);
    writer.mailbox.take(answer.address);
  }
  const result = { runId, ...terminated(unknown), usage: meter.usage, state } as RunResult;
  const { error } = await keep(result, writer);
  if (error) throw new DocketError(error.code, error.message);
}

function claimIfFree(journal: Journal, runId: string): Writer | undefined {
  try {
    return journal.claim(runId);
  } catch (error) {
    if (hasCode(error, "run_claimed")) return undefined;
    throw error;
  }
}

/** The order is stored first, so it holds even if this process dies before the run has stopped. */
export async function terminate(journal: Journal, runId: string): Promise<void> {
  if (isTerminated(journal, runId)) return;
  await journal.post(runId, ({ mailbox }) => {
    if (!mailbox.at("")) mailbox.post({ address: "", terminate: true });
  });
  while (!isTerminated(journal, runId)) {
    const writer = claimIfFree(journal, runId);
    try {
      if (!writer) await sleep(POLL_MS);
      else if (!isTerminated(journal, runId)) await writeEnding(journal, runId, writer);
    } finally {
      writer?.close();
    }
  }
}
