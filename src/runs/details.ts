// One run as the journal has it, for `get` and `read`.
import { copy } from "../base/json.js";
import type { Journal } from "../journal/store.js";
import type { EventOf } from "../protocol/events.js";
import { isFinished } from "../protocol/outcome.js";
import type { RecordPage, RunDetails } from "./runs.js";

export function detailsOf(journal: Journal, runId: string): RunDetails {
  const summary = journal.summary(runId);
  const reader = journal.reader(runId);
  const listed = journal.questions({ runId }).questions;
  const open = listed.map(({ runId, workflow, ...question }) => question);
  const ending = isFinished(summary.status) ? reader.lastEvent() : undefined;
  const { output, escalation } = (ending ?? {}) as Partial<EventOf<"run.end">>;
  return copy({
    ...summary,
    input: reader.header().input,
    questions: open,
    ...(output !== undefined && { output }),
    ...(escalation && { escalation }),
  });
}

export function recordAfter(journal: Journal, runId: string, cursor: number): RecordPage {
  // The status first: one that says the run has ended must not get ahead of the events.
  const { status } = journal.standing(runId);
  const header = journal.reader(runId).header();
  return { header, status, ...journal.eventsAfter(runId, cursor) };
}
