// Two evaluations of a judge, case by case.

import { relative } from "node:path";
import { getOwn, mapValues } from "../base/json.js";
import { quote } from "../base/wording.js";
import type { Case } from "../check/cases/cases.js";
import { questionsOf } from "../check/cases/expected.js";
import type { Journal } from "../journal/store.js";
import type { Label } from "../language/answers.js";
import { digestOf, type JudgeBaseline, pairOff, readBaseline } from "./baseline.js";
import { type PairedScores, refuseComparison } from "./gate.js";
import { labelsIn, type Mark, MarkSheet } from "./marks.js";
import { type Plan, planOf } from "./plan.js";

type EarlierCase = JudgeBaseline["cases"][number];

export interface Earlier {
  /** The baseline's file, or the id of the run. */
  source: string;
  baseline: JudgeBaseline;
  /** For each of the present cases, the same case in the earlier evaluation. */
  partners: (EarlierCase | undefined)[];
}

export function baselineOf(sheet: MarkSheet, runId: string): JudgeBaseline {
  const { judge, cases } = sheet.plan;
  return {
    of: "judge",
    subject: judge.name,
    evaluation: runId,
    cases: cases.map(({ state }, index) => ({
      input: mapValues(state, (value) => digestOf(value)),
      answers: sheet.labels(index),
    })),
  };
}

function baselineOfRun(journal: Journal, runId: string): JudgeBaseline {
  const reader = journal.reader(runId);
  const plan = planOf(reader.header()) ?? refuseComparison(runId, "that run is not an evaluation");
  const sheet = new MarkSheet(plan);
  for (const event of reader.events()) sheet.add(event);
  return baselineOf(sheet, runId);
}

/** Cases are the same if the keys that both judges read are, in whatever order the files list them. */
function pair(cases: Case[], earlier: EarlierCase[]): Earlier["partners"] {
  const now = new Set(cases.flatMap(({ state }) => Object.keys(state)));
  const before = new Set(earlier.flatMap(({ input }) => Object.keys(input)));
  const shared = [...now].filter((key) => before.has(key));
  if (shared.length === 0 && now.size + before.size > 0) return [];
  const identities = cases.map(({ state }) =>
    shared.map((key) => (Object.hasOwn(state, key) ? digestOf(state[key]) : "")).join(),
  );
  return pairOff(identities, earlier, ({ input }) =>
    shared.map((key) => getOwn(input, key) ?? "").join(),
  );
}

/** What the plan is compared with, if anything. Refuses one that has nothing in common with it. */
export function readEarlier(plan: Plan, journal: () => Journal): Earlier | undefined {
  const source = plan.baseline === undefined ? plan.against : relative(".", plan.baseline);
  if (source === undefined) return undefined;
  const baseline = plan.baseline ? readBaseline(source, "judge") : baselineOfRun(journal(), source);
  const questions = questionsOf(plan.judge);
  const answered = new Set(baseline.cases.flatMap(({ answers }) => Object.keys(answers[0] ?? {})));
  if (answered.size > 0 && !Object.keys(questions).some((id) => answered.has(id)))
    refuseComparison(source, `its judge, ${quote(baseline.subject)}, has none of these questions`);
  const partners = pair(plan.cases, baseline.cases);
  if (partners.every((partner) => partner === undefined))
    refuseComparison(source, "it has none of these cases");
  const canPair = ({ expected }: Case, index: number): boolean =>
    expected.some((labels, item) =>
      Object.keys(labels).some((id) => getOwn(partners[index]?.answers[item], id)?.length),
    );
  // A gate with nothing to compare would pass whatever the judge says.
  if (plan.noWorse && !plan.cases.some(canPair))
    refuseComparison(source, "it has no answer for any of these cases");
  return { source, baseline, partners };
}

interface MarkPair<Rights> {
  mark: Mark;
  before: Rights;
  now: Rights;
}

/**
 * Whether each repeat was right, for the marks that both evaluations have an answer for. The earlier
 * answers are held to the present expectations, so correcting a label neither fixes nor breaks a case.
 */
function rightsOf(marks: Mark[], question: string, { partners }: Earlier): MarkPair<boolean[]>[] {
  return marks.flatMap((mark) => {
    const isRight = (label: Label): boolean => label === mark.expected;
    const before = (getOwn(partners[mark.index]?.answers[mark.item], question) ?? []).map(isRight);
    const now = labelsIn(mark.given).map(isRight);
    return before.length === 0 || now.length === 0 ? [] : { mark, before, now };
  });
}

/** Whether most repeats were right, then and now. */
export function pairMarks(marks: Mark[], question: string, earlier: Earlier): MarkPair<boolean>[] {
  const mostly = (rights: boolean[]): boolean => rights.filter(Boolean).length * 2 > rights.length;
  return rightsOf(marks, question, earlier).map(({ mark, before, now }) => ({
    mark,
    before: mostly(before),
    now: mostly(now),
  }));
}

/** One pair a case: the items of a sift share a request, so they are not independent. */
export function pairedScores(marks: Mark[], question: string, earlier: Earlier): PairedScores {
  const byCase = new Map<number, PairedScores["pairs"][number]>();
  for (const { mark, before, now } of rightsOf(marks, question, earlier)) {
    const pair = byCase.get(mark.index) ?? { before: [], now: [] };
    pair.before.push(...before);
    pair.now.push(...now);
    byCase.set(mark.index, pair);
  }
  return { name: question, pairs: [...byCase.values()] };
}
