// A sheet of marks to the figures of an evaluation.
import type { ErrorInfo } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import { type Interval, mean } from "../base/statistics.js";
import type { Case } from "../check/cases/cases.js";
import { questionsOf } from "../check/cases/expected.js";
import { labelsOf } from "../check/cases/labels.js";
import type { Label } from "../language/answers.js";
import type { Question } from "../language/questions.js";
import type { RunResult, Status } from "../protocol/outcome.js";
import type { Usage } from "../protocol/usage.js";
import { type Earlier, pairedScores, pairMarks } from "./comparison.js";
import { type BaselineComparison, compareScores } from "./gate.js";
import type { Mark, MarkSheet } from "./marks.js";
import type { Plan } from "./plan.js";
import {
  type Bin,
  type Classification,
  calibrationError,
  classify,
  mcNemar,
  reliability,
  wilson,
} from "./statistics.js";
import { atLevels, type Recommendation, recommend, sweep, type Threshold } from "./thresholds.js";

export interface CaseReference {
  /** Among the cases, from 0. */
  index: number;
  /** Where the case was written, then its `name` or `id` if it has one. */
  name: string;
  /** For a sift: which of the case's items, from 0. */
  item?: number;
}

export interface WrongAnswer extends CaseReference {
  expected: Label;
  answer: Label;
  confidence: number;
  state: JsonObject;
  /** Set when a learned judge gave it. */
  local?: true;
}

/** The answers that a learned judge gave. */
export interface LocalAnswers {
  total: number;
  correct: number;
  cases: CaseReference[];
}

export interface Comparison {
  runId: string;
  /** How many expected answers both evaluations got an answer for. */
  paired: number;
  /** The accuracy on those, less the earlier one. */
  difference: number | null;
  fixed: CaseReference[];
  broken: CaseReference[];
  pValue: number;
}

export interface QuestionScores extends Classification {
  /** The expected answers times the repeats, errors included. */
  total: number;
  correct: number;
  accuracy: number;
  interval: Interval;
  /** These two are null if no case was answered. */
  brier: number | null;
  calibrationError: number | null;
  reliability: Bin[];
  thresholds: Threshold[];
  /** With `targetAccuracy`. */
  recommendation?: Recommendation;
  /** With `repeat`: the share of cases that got the same answer every time, and the others. */
  agreement?: number | null;
  unstable?: CaseReference[];
  /** With `against`. */
  comparison?: Comparison;
  /** If a learned judge answered any. */
  local?: LocalAnswers;
  /** The most confident first. */
  wrong: WrongAnswer[];
}

export interface Evaluation {
  runId: string;
  /** The run's. Unless it is `complete`, the cases that it did not reach count as errors. */
  status: Status;
  /** Why the run failed, such as an exhausted budget. */
  error?: ErrorInfo;
  /** The judge's label, with its parents'. */
  node: string;
  /**
   * No error, and no wrong answer. With `minAccuracy` or `noWorse`, wrong answers fail it only if a
   * question is below that, or worse than before.
   */
  passed: boolean;
  cases: number;
  /** How many of them expect what a model answered, if any do. */
  modelLabelled?: number;
  repeat: number;
  /** How many cases got no usable answer. `errored` lists them. */
  errors: number;
  /** Those that some case expects an answer to. */
  questions: Record<string, QuestionScores>;
  /** With `against`: each question's accuracy, then and now. */
  comparison?: BaselineComparison;
  errored: (CaseReference & Omit<ErrorInfo, "address">)[];
  usage: Usage;
}

function referTo({ cases, judge }: Plan, { index, item }: Mark): CaseReference {
  const { name } = cases[index] as Case;
  return judge.node.node === "sift" ? { index, name, item } : { index, name };
}

/** Repeats that are wrong in the same way count once, at their most confident. */
function wrongAnswers(marks: Mark[], plan: Plan): WrongAnswer[] {
  const wrong = marks.flatMap((mark) => {
    const { expected, given, index } = mark;
    const confidences = new Map<Label, number>();
    for (const { label, confidence } of given.filter((answer) => answer !== undefined)) {
      if (label !== expected)
        confidences.set(label, Math.max(confidence, confidences.get(label) ?? 0));
    }
    const { state } = plan.cases[index] as Case;
    return [...confidences].map(([answer, confidence]) => ({
      ...referTo(plan, mark),
      expected,
      answer,
      confidence,
      state,
      ...(given.some((one) => one?.local && one.label === answer) && { local: true as const }),
    }));
  });
  return wrong.sort((a, b) => b.confidence - a.confidence);
}

function stability(marks: Mark[], plan: Plan): Pick<QuestionScores, "agreement" | "unstable"> {
  const whole = marks.filter(({ given }) => !given.includes(undefined));
  const unstable = whole.filter(({ given }) => given.some((one) => one?.label !== given[0]?.label));
  return {
    agreement: whole.length === 0 ? null : (whole.length - unstable.length) / whole.length,
    unstable: unstable.map((mark) => referTo(plan, mark)),
  };
}

function localAnswers(marks: Mark[], plan: Plan): Pick<QuestionScores, "local"> {
  const local = marks.filter(({ given }) => given.some((one) => one?.local));
  if (local.length === 0) return {};
  const rights = local.flatMap(({ expected, given }) =>
    given.filter((one) => one?.local).map((one) => one?.label === expected),
  );
  const cases = local.map((mark) => referTo(plan, mark));
  return { local: { total: rights.length, correct: rights.filter(Boolean).length, cases } };
}

function compare(marks: Mark[], question: string, plan: Plan, earlier: Earlier): Comparison {
  const pairs = pairMarks(marks, question, earlier);
  const changedTo = (right: boolean): CaseReference[] =>
    pairs
      .filter(({ before, now }) => now === right && before !== right)
      .map(({ mark }) => referTo(plan, mark));
  const [fixed, broken] = [changedTo(true), changedTo(false)];
  return {
    runId: earlier.baseline.evaluation,
    paired: pairs.length,
    difference: pairs.length === 0 ? null : (fixed.length - broken.length) / pairs.length,
    fixed,
    broken,
    pValue: mcNemar(fixed.length, broken.length),
  };
}

function scoreQuestion(marks: Mark[], labels: string[], plan: Plan): QuestionScores {
  const { repeat, targetAccuracy } = plan;
  const pairs = marks.flatMap(({ expected, given }) =>
    given.map((one): [string, string | undefined] => [String(expected), one && String(one.label)]),
  );
  const answers = marks.flatMap(({ expected, given }) =>
    given
      .filter((one) => one !== undefined)
      .map(({ label, confidence, probability, squaredError }) => ({
        right: label === expected,
        confidence,
        probability,
        squaredError,
      })),
  );
  const total = pairs.length;
  const correct = answers.filter(({ right }) => right).length;
  const bins = reliability(answers);
  const curve = sweep(answers, total, repeat);
  return {
    total,
    correct,
    accuracy: correct / total,
    interval: wilson(correct / total, marks.length),
    brier: mean(answers.map(({ squaredError }) => squaredError)),
    calibrationError: calibrationError(bins),
    ...classify(pairs, labels),
    reliability: bins,
    thresholds: atLevels(curve),
    ...(targetAccuracy !== undefined && {
      recommendation: recommend(curve, targetAccuracy, marks.length),
    }),
    ...(repeat > 1 && stability(marks, plan)),
    ...localAnswers(marks, plan),
    wrong: wrongAnswers(marks, plan),
  };
}

/** A question's figures without the cases that got no answer. Undefined if none got one. */
export function scoreAnswered(sheet: MarkSheet, question: string): QuestionScores | undefined {
  const marks = sheet
    .marks(question)
    .map((mark) => ({ ...mark, given: mark.given.filter((one) => one !== undefined) }))
    .filter(({ given }) => given.length > 0);
  if (marks.length === 0) return undefined;
  const labels = labelsOf(questionsOf(sheet.plan.judge)[question] as Question);
  return scoreQuestion(marks, labels, sheet.plan);
}

export function score(
  sheet: MarkSheet,
  { runId, status, error, usage }: Omit<RunResult, "state">,
  earlier?: Earlier,
): Evaluation {
  const { plan } = sheet;
  const { judge, cases, repeat, noWorse, minAccuracy = noWorse ? 0 : 1 } = plan;
  const unasked = error ?? { code: "cancelled", message: "The run was cancelled.", address: "" };
  const errored = cases.flatMap(({ name }, index) => {
    const found = sheet.errorOf(index, unasked);
    return found ? { index, name, code: found.code, message: found.message } : [];
  });
  const questions = Object.entries(questionsOf(judge)).flatMap(([id, question]) => {
    const marks = sheet.marks(id);
    if (marks.length === 0) return [];
    const scores = scoreQuestion(marks, labelsOf(question), plan);
    if (earlier) scores.comparison = compare(marks, id, plan, earlier);
    return [[id, scores] as const];
  });
  const accurate = questions.every(([, { accuracy }]) => accuracy >= minAccuracy);
  const comparison =
    earlier &&
    compareScores(
      earlier.source,
      questions.map(([id]) => pairedScores(sheet.marks(id), id, earlier)),
    );
  const modelLabelled = cases.filter((it) => it.modelLabelled).length;
  const isWorse = noWorse && comparison?.worse;
  return {
    runId,
    status,
    ...(error && { error }),
    node: judge.name,
    passed: status === "complete" && errored.length === 0 && accurate && !isWorse,
    cases: cases.length,
    ...(modelLabelled > 0 && { modelLabelled }),
    repeat,
    errors: errored.length,
    questions: Object.fromEntries(questions),
    ...(comparison && { comparison }),
    errored,
    usage,
  };
}
