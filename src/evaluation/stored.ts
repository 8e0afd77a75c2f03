// Evaluations in the journal: scoring one again, and finishing one.
import { existsSync } from "node:fs";
import type { Journal } from "../journal/store.js";
import type { EventOf } from "../protocol/events.js";
import type { RunResult } from "../protocol/outcome.js";
import { Past } from "../runtime/past.js";
import type { Responder } from "../runtime/responder.js";
import { resumeWith } from "../runtime/resume.js";
import { type OwnOptions, startOf, type WalkOptions } from "../runtime/walk.js";
import { readEarlier } from "./comparison.js";
import type { Scored } from "./evaluate.js";
import { MarkSheet } from "./marks.js";
import type { Plan } from "./plan.js";
import { score } from "./scores.js";

/** `ending` is needed unless the run's last event is its end. */
export function scoreStored(
  journal: Journal,
  runId: string,
  plan: Plan,
  ending: Omit<RunResult, "state"> = journal.reader(runId).lastEvent() as EventOf<"run.end">,
): Scored {
  const sheet = new MarkSheet(plan);
  for (const event of journal.reader(runId).events()) sheet.add(event);
  const { against, baseline, noWorse } = plan;
  // What it is compared with may have been deleted since, which only a gate cannot do without.
  const isThere = against === undefined ? existsSync(baseline ?? "") : journal.has(against);
  const earlier = isThere || noWorse ? readEarlier(plan, () => journal) : undefined;
  return { evaluation: score(sheet, ending, earlier), sheet };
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
    const { calls, budget } = new Past(reader.events());
    const failed = [...calls.values()].filter(({ end }) => end?.status === "failed");
    if (failed.length === 0) return;
    writer.usage = () => usage;
    writer.append(startOf(reader.header(), budget, true));
    for (const { start } of failed) writer.append({ ...start, time: Date.now() });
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
): Promise<Scored> {
  responder.check(plan.judge.definition, journal.reader(runId).header().models);
  await reopenFailedCalls(journal, runId);
  const result = await resumeWith(responder, runId, { ...options, store: journal });
  return scoreStored(journal, runId, plan, result);
}
