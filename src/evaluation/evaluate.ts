import { DocketError } from "../base/errors.js";
import { quote } from "../base/wording.js";
import { journalOf } from "../journal/store.js";
import type { Workflow } from "../language/workflow.js";
import type { RunEvent } from "../protocol/events.js";
import type { RunHeader } from "../protocol/run-record.js";
import { hostResponder } from "../runtime/host-responder.js";
import type { Responder } from "../runtime/responder.js";
import { type RunOptions, runWith } from "../runtime/run.js";
import type { OwnOptions } from "../runtime/walk.js";
import { CaseFiles } from "./cases/case-files.js";
import { type CaseSource, readCases } from "./cases/cases.js";
import { baselineOf, readEarlier } from "./comparison.js";
import { type GateOptions, namesFile, readGate, saveBaseline } from "./gate.js";
import { findJudge } from "./lift.js";
import { MarkSheet } from "./marks.js";
import { type Plan, toRun } from "./plan.js";
import { type Evaluation, score } from "./scores.js";

export interface EvaluateOptions extends RunOptions, GateOptions {
  /** The field of each case that holds the right answers. Default: `expected`. */
  expected?: string;
  /** From what the cases say to the answer that it means, such as `{ 0: "refund" }`. */
  labels?: Record<string, string>;
  /** How often each case is asked. */
  repeat?: number;
  /** How many cases are asked at once. */
  concurrency?: number;
  /** From 0 to 1. With it, wrong answers fail the evaluation only below this accuracy. */
  minAccuracy?: number;
  /** Between 0 and 1. Asks for the threshold from which answers are this accurate. */
  targetAccuracy?: number;
  /** What to compare with: a baseline's file, or the id of an earlier evaluation in the store. */
  against?: string;
}

/** An evaluation, and the marks that it was made from. */
export interface Scored {
  evaluation: Evaluation;
  sheet: MarkSheet;
}

const MOST_REPEATS = 1000;

export function checkOptions({
  repeat,
  concurrency,
  minAccuracy,
  targetAccuracy,
}: EvaluateOptions): void {
  function check(name: string, value: unknown, rule: string, holds: (n: number) => boolean): void {
    if (value === undefined || (typeof value === "number" && holds(value))) return;
    throw new DocketError("invalid_usage", `The ${name} must be ${rule}, but is ${quote(value)}.`);
  }

  const isCount = (value: number): boolean => Number.isInteger(value) && value >= 1;
  const fewEnough = (value: number): boolean => isCount(value) && value <= MOST_REPEATS;
  check("number of repeats", repeat, `a whole number from 1 to ${MOST_REPEATS}`, fewEnough);
  check("concurrency", concurrency, "a whole number from 1", isCount);
  check("minimum accuracy", minAccuracy, "from 0 to 1", (value) => value >= 0 && value <= 1);
  check(
    "target accuracy",
    targetAccuracy,
    "above 0 and below 1",
    (value) => value > 0 && value < 1,
  );
}

/** Reads and checks all that can be checked without a host. */
export async function planEvaluation(
  { definition }: Workflow<unknown, unknown>,
  label: string,
  source: CaseSource,
  options: EvaluateOptions,
): Promise<Plan> {
  checkOptions(options);
  const { repeat = 1, minAccuracy, targetAccuracy, store } = options;
  const isRun = (name: string): boolean =>
    (store !== undefined && journalOf(store).has(name)) || !namesFile(name);
  const against = options.against && isRun(options.against) ? options.against : undefined;
  const gate = readGate(options, against === undefined ? options.against : undefined);
  const judge = findJudge(definition, label);
  const files = new CaseFiles();
  const cases = await readCases(definition, judge, source, options, files);
  return { judge, cases, files, repeat, minAccuracy, targetAccuracy, against, ...gate };
}

/** As `evaluate`, from a plan and with something other than a host to answer the calls. */
export async function evaluateWith(
  responder: Responder,
  original: Workflow<unknown, unknown>,
  plan: Plan,
  options: Omit<EvaluateOptions, "host"> & OwnOptions & Pick<RunHeader, "settings">,
): Promise<Scored> {
  const earlier = readEarlier(plan, () => journalOf(options.store));
  const { workflow, input, evaluation } = toRun(original, plan, options.concurrency);
  const sheet = new MarkSheet(plan);
  const given = plan.files ? await plan.files.handOver(input) : input;
  const result = await runWith(responder, workflow, given, {
    ...options,
    settings: { ...options.settings, evaluation },
    watch(event: RunEvent) {
      sheet.add(event);
      options.watch?.(event);
    },
  });
  return { evaluation: score(sheet, result, earlier), sheet };
}

/** Writes the baseline, if one was asked for. Gives the reason if it may not be written. */
export function saveScored({ evaluation, sheet }: Scored): string | undefined {
  return saveBaseline(sheet.plan, evaluation, () => baselineOf(sheet, evaluation.runId));
}

/**
 * Asks one judge of a workflow about each case, and scores its answers. Nothing else in the
 * workflow runs. Throws only if nothing has started, as for a bad case.
 */
export async function evaluate(
  workflow: Workflow<unknown, unknown>,
  label: string,
  cases: CaseSource,
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  const plan = await planEvaluation(workflow, label, cases, options);
  const scored = await evaluateWith(hostResponder(options.host ?? {}), workflow, plan, options);
  saveScored(scored);
  return scored.evaluation;
}
