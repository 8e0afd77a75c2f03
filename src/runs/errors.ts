// The refusals that the run service adds to those of `run` and `resume`.
import { DocketError } from "../base/errors.js";
import type { Json } from "../base/json.js";
import { quote } from "../base/wording.js";
import type { Decisions } from "../runtime/questions.js";

export interface GivenAnswer {
  address: string;
  value: Json;
  by?: string;
  /** In milliseconds since 1970. */
  time: number;
}

/** Another answer came first. */
export class AlreadyAnswered extends DocketError {
  constructor(readonly answer: GivenAnswer) {
    const by = answer.by === undefined ? "" : `, by ${quote(answer.by)}`;
    super("already_answered", `The question at ${quote(answer.address)} is already answered${by}.`);
  }
}

export function checkSomeDecision({ answers = {}, retry = [] }: Decisions): void {
  if (Object.keys(answers).length + retry.length > 0) return;
  throw new DocketError("invalid_answer", 'Give at least one of "answers" and "retry".');
}

export function questionClosed(address: string): DocketError {
  const message = `The question at ${quote(address)} is no longer open: the run has left it behind.`;
  return new DocketError("question_closed", message);
}

export function runConflict(runId: string): DocketError {
  const message = `A run ${quote(runId)} already exists, with another workflow or input. Choose another id.`;
  return new DocketError("run_conflict", message);
}

export function runFinished(runId: string, status: string): DocketError {
  return new DocketError("run_finished", `The run ${quote(runId)} is already ${status}.`);
}

export function checkMaxLiveRuns(limit: number | undefined): void {
  if (limit === undefined || limit >= 1) return;
  const message = `"maxLiveRuns" must be 1 or more, but is ${quote(limit)}.`;
  throw new DocketError("invalid_argument", message);
}

export function tooManyRuns(limit: number): DocketError {
  const message = `The limit of ${limit} live runs is reached. Try again when some have stopped.`;
  return new DocketError("too_many_runs", message);
}

export function serviceClosed(): DocketError {
  return new DocketError("service_closed", "The run service is closed.");
}
