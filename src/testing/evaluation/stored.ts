// Evaluations in the journal: scoring one again, and finishing one.
import type { Journal } from "../../journal/store.js";
import type { EventOf } from "../../language/events.js";
import type { RunResult } from "../../language/outcome.js";
import type { Responder } from "../../runtime/responder.js";
import { resumeWith } from "../../runtime/resume.js";
import { timed } from "../../runtime/trace.js";
import { type OwnOptions, startOf, type WalkOptions } from "../../runtime/walk.js";
import { readBaseline } from "./comparison.js";
import { MarkSheet } from "./marks.js";
import type { Plan } from "./plan.js";
import { type Evaluation, score } from "./scores.js";

/** `ending` is needed unless the run's last event is its end. */
export function scoreStored(
  journal: Journal,
  runId: string,
  plan: Plan,
  ending: Omit<RunResult, "state"> = journal.reader(runId).lastEvent() as EventOf<"run.end">,
): Evaluation {
  const sheet = new MarkSheet(plan);
  for (const event of journal.reader(runId).events()) sheet.add(event);
  const { against } = plan;
  // The earlier evaluation may have been pruned since.
  const comparable = against !== undefined && journal.has(against);
  return score(sheet, ending, comparable ? readBaseline(journal, against, plan) : undefined);
}

/**
 * A resume would replay the errors that the map caught, as a workflow may have acted on them. An
 * evaluation has not, so its failed calls are started afresh, which leaves them unfinished.
 */
async function reopenFailedCalls(journal: Journal, runId: string): Promise<void> {
  const { usage } = journal.summary(runId);
  const writer = journal.claim(runId);
  try {
    const reader = journal.reader(runId);
    const started = new Map<string, EventOf<"call.start">>();
    const failed = new Set<string>();
    let budget = {};
    for (const event of reader.events()) {
      if (event.type === "run.start") budget = event.budget;
      if (event.type === "call.start") started.set(event.address, event);
      if (event.type !== "call.start" && event.type !== "call.end") continue;
      if (event.type === "call.end" && event.status === "failed") failed.add(event.address);
      else failed.delete(event.address);
      if (event.type === "call.end" && event.status === "complete") started.delete(event.address);
    }
    if (failed.size === 0) return;
    writer.usage = () => usage;
    writer.append(startOf(reader.header(), budget, true));
    for (const address of failed) {
      const { time, ...start } = started.get(address) as EventOf<"call.start">;
      writer.append(timed(start));
    }
    await writer.flush();
  } finally {
    writer.close();
  }
}

/** Asks about the cases that have no answer yet, those that met an error included. */
export async function finishEvaluation(
  responder: Responder,
  journal: Journal,
  runId: string,
  plan: Plan,
  options: WalkOptions & OwnOptions,
): Promise<Evaluation> {
  responder.check(plan.judge.definition, journal.reader(runId).header().models);
  await reopenFailedCalls(journal, runId);
  const result = await resumeWith(responder, runId, { ...options, store: journal });
  return scoreStored(journal, runId, plan, result);
}
