// Replays a journaled run as a scenario would, one call at a time, to learn which of its replies a
// scenario needs. A concurrent run may have made calls that this order never comes to.
import { DocketError } from "../../base/errors.js";
import { getOwn, type Json, mapValues, sameJson, setOwn, toJson } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import type { Timer } from "../../engine/port.js";
import type { WrittenScenario } from "../../generated/scenarios.js";
import type { Budget } from "../../generated/workflow.js";
import type { Workflow } from "../../language/workflow.js";
import type { EventOf, RunEvent } from "../../protocol/events.js";
import type { Outcome, RunResult } from "../../protocol/outcome.js";
import type { RunRecord } from "../../protocol/run-record.js";
import { Past } from "../../runtime/past.js";
import type { Responder } from "../../runtime/responder.js";
import { runWith } from "../../runtime/run.js";
import { differences } from "../differences.js";
import type { Replies, Scenario } from "../scenario-file.js";
import { createScript } from "../script.js";
import { recordedReplies, recordedTools, refusalsIn, unfinishedWaits } from "./replies.js";

type Limits = NonNullable<WrittenScenario["budget"]>;

interface Replay {
  /** Those that were used, in the order of their use. */
  replies: Replies;
  tools: Scenario["tools"];
  budget: Limits;
  events: RunEvent[];
  result: RunResult;
  /** How the run itself ended. */
  original: EventOf<"run.end">;
}

/** Takes keys out of a value. */
export type Redact = <T>(value: T) => T;

export function cannotRecord({ runId }: RunRecord, cause: string): DocketError {
  return new DocketError("unrecordable_run", `Cannot record the run ${quote(runId)}: ${cause}`);
}

/** The workflow as it was when the run started. */
export function frozenWorkflow({ definition, file }: RunRecord): Workflow {
  return { name: definition.name, file, diagnostics: [], definition };
}

/** What a replay must have in common with its run. An exhausted budget may name another limit. */
function essenceOf({ status, output, error, escalation, questions }: Omit<Outcome, "state">): Json {
  const cause = error?.code === "budget_exhausted" ? { ...error, message: "" } : error;
  // A tool may have been cut off in a branch that one call at a time never comes to.
  const asked = (questions ?? [])
    .filter(({ tool }) => tool === undefined)
    .map(({ askedAt, dueAt, ...question }) => question);
  return toJson({ status, output, error: cause, escalation, questions: asked });
}

/** How many rounds of checks a replay began before it came to one that the run never began. */
function reviewsGranted({ events }: Replay, past: Past): number {
  const reviews = events.filter((event) => event.type === "review.start");
  const refused = reviews.findIndex(
    ({ type, address, round }) => !past.reached(type, address, round),
  );
  return refused < 0 ? reviews.length : refused;
}

export async function replayRun(record: RunRecord, redact: Redact): Promise<Replay> {
  const past = new Past(record.events);
  const original = past.ending;
  if (!original || original.status === "cancelled") {
    const state = original ? "was cancelled" : "is still running, or was interrupted";
    throw cannotRecord(record, `it ${state}, so it has no ending to expect. Resume it first.`);
  }
  const known = redact(recordedReplies(record.events, past));
  const tools = redact(recordedTools(past));
  const refusals = refusalsIn(record.events);
  const waits = unfinishedWaits(record.events);

  async function replayWithin(budget: Limits): Promise<Replay> {
    const replies: Replies = {};
    const script = createScript({ replies, inherited: {}, tools });
    const respond: Responder["respond"] = (call, attempt) => {
      const { code, message } = redact(refusals.get(call.nodeAddress)) ?? {};
      const refusal = code && { error: { code, message, retryable: false } };
      const reply = getOwn(known, call.address) ?? refusal;
      if (reply) setOwn(replies, call.address, reply);
      return script.respond(call, attempt);
    };
    const stopsAt = ({ address }: Timer): boolean => {
      if (waits.has(address)) setOwn<Replies[string]>(replies, address, { waiting: true });
      return waits.has(address);
    };
    const events: RunEvent[] = [];
    const result = await runWith(
      { ...script, respond, scripted: script.scripted && { ...script.scripted, stopsAt } },
      frozenWorkflow(record),
      redact(record.input),
      {
        models: record.models,
        budget: mapValues({ ...budget }, (limit) => limit ?? Infinity) as Budget,
        watch: (event) => events.push(event),
      },
    );
    return { replies, tools, budget, events, result, original: original as Replay["original"] };
  }

  const wanted = redact(essenceOf(original));
  const mismatch = ({ result }: Replay): string[] => differences("", wanted, essenceOf(result));
  const lifted = mapValues({ ...record.definition.budget }, () => null);
  const own = { ...lifted, ...past.budget };
  // The run's own limits may stop a replay too soon: reused calls were free, and calls in flight
  // overshoot. Limits that the run never came to need not be recorded at all.
  const exhausted = original.error?.code === "budget_exhausted";
  const overridden = !sameJson(own, { ...record.definition.budget });
  for (const budget of exhausted && overridden ? [own] : [{}, own]) {
    const limited = await replayWithin(budget);
    if (mismatch(limited).length === 0) return limited;
  }
  const free = await replayWithin(lifted);
  if (mismatch(free).length === 0) return free;
  // Later items, running alongside, may have used up the reviews that an earlier one needed.
  const rationed = await replayWithin({ ...lifted, reviews: reviewsGranted(free, past) });
  if (mismatch(rationed).length === 0) return rationed;
  const cause = "a replay of its calls does not end as the run did.";
  throw cannotRecord(record, [cause, ...mismatch(free)].join("\n  "));
}
