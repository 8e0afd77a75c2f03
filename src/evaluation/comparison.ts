// Two evaluations, case by case.

import { DocketError } from "../base/errors.js";
import { getOwn, isObject, type Json } from "../base/json.js";
import { quote } from "../base/wording.js";
import type { Case } from "../check/cases/cases.js";
import { questionsOf } from "../check/cases/expected.js";
import type { Journal } from "../journal/store.js";
import { type Mark, MarkSheet } from "./marks.js";
import { type Plan, planOf } from "./plan.js";

export interface Baseline {
  runId: string;
  sheet: MarkSheet;
  /** For each of the present cases, the index of the same case in the earlier evaluation. */
  partners: (number | undefined)[];
}

const keysIn = (cases: Case[]): Set<string> =>
  new Set(cases.flatMap(({ state }) => Object.keys(state)));

function withSortedKeys(_key: string, value: Json): Json {
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Cases are the same if the keys that both judges read are, in whatever order the files list them. */
function pair(cases: Case[], earlier: Case[]): Baseline["partners"] {
  const [now, before] = [keysIn(cases), keysIn(earlier)];
  const shared = [...now].filter((key) => before.has(key));
  if (shared.length === 0 && now.size + before.size > 0) return [];
  const identify = ({ state }: Case): string =>
    JSON.stringify(
      shared.map((key) => getOwn(state, key)),
      withSortedKeys,
    );
  const waiting = new Map<string, number[]>();
  for (let index = earlier.length - 1; index >= 0; index--) {
    const identity = identify(earlier[index] as Case);
    const indexes = waiting.get(identity) ?? [];
    indexes.push(index);
    waiting.set(identity, indexes);
  }
  return cases.map((present) => waiting.get(identify(present))?.pop());
}

/** Refuses a run that has nothing to compare with `plan`. */
export function readBaseline(journal: Journal, runId: string, plan: Plan): Baseline {
  function refuse(problem: string): never {
    throw new DocketError("invalid_usage", `Cannot compare with ${quote(runId)}: ${problem}.`);
  }

  const reader = journal.reader(runId);
  const earlier = planOf(reader.header()) ?? refuse("that run is not an evaluation");
  const asked = questionsOf(earlier.judge);
  if (!Object.keys(questionsOf(plan.judge)).some((id) => Object.hasOwn(asked, id)))
    refuse(`its judge, ${quote(earlier.judge.name)}, has none of these questions`);
  const partners = pair(plan.cases, earlier.cases);
  if (partners.every((index) => index === undefined)) refuse("it has none of these cases");
  const sheet = new MarkSheet(earlier);
  for (const event of reader.events()) sheet.add(event);
  return { runId, sheet, partners };
}

/** Whether most repeats were right. Undefined if there is no answer to go by. */
function wasRight(given: Mark["given"], expected: Mark["expected"]): boolean | undefined {
  const answers = given.filter((answer) => answer !== undefined);
  const right = answers.filter(({ label }) => label === expected);
  return answers.length === 0 ? undefined : right.length * 2 > answers.length;
}

/**
 * The marks that both evaluations have an answer for. The earlier answers are held to the present
 * expectations, so correcting a case's label neither fixes nor breaks it.
 */
export function pairMarks(
  marks: Mark[],
  question: string,
  { sheet, partners }: Baseline,
): { mark: Mark; before: boolean; now: boolean }[] {
  return marks.flatMap((mark) => {
    const partner = partners[mark.index];
    const earlier = partner === undefined ? [] : sheet.given(partner, mark.item, question);
    const before = wasRight(earlier, mark.expected);
    const now = wasRight(mark.given, mark.expected);
    return before === undefined || now === undefined ? [] : { mark, before, now };
  });
}
