// Two evaluations of a workflow, case by case.
import { relative } from "node:path";
import { getOwn } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import { digestOf, pairOff, readBaseline, type WorkflowBaseline } from "../baseline.js";
import { compareScores, type PairedScores, refuseComparison } from "../gate.js";
import type { WorkflowCase } from "./cases.js";
import { EXPECTED } from "./grader.js";
import { type CaseResult, scoreNames, scoresOf, type WorkflowEvaluation } from "./scores.js";

type Grader = WorkflowBaseline["grader"];

export interface Earlier {
  source: string;
  /** For each of the present cases, the same case in the baseline. */
  partners: (Partner | undefined)[];
}

type Partner = WorkflowBaseline["cases"][number];

const crashesOf = ({ runs }: CaseResult): boolean[] =>
  runs.filter(({ error }) => !error).map(({ crashed }) => crashed === true);

export function baselineOf(evaluation: WorkflowEvaluation, grader: Grader): WorkflowBaseline {
  const { name, workflow, node, results } = evaluation;
  return {
    of: "workflow",
    subject: node === undefined ? workflow : `${workflow}/${node}`,
    evaluation: name,
    grader,
    cases: results.map((result) => ({
      input: digestOf(result.input),
      expected: digestOf(result.expected ?? null),
      scores: Object.fromEntries(
        scoreNames([result]).map((score) => [score, scoresOf(result.runs, score)]),
      ),
      crashed: crashesOf(result).includes(true) ? crashesOf(result) : undefined,
    })),
  };
}

function otherGrader(before: Grader, now: Grader): string {
  if (!before) return "it was saved with no grader";
  if (!now) return `it was saved with the grader ${quote(before.name)}`;
  const which = before.name === now.name ? "another version of the" : "another";
  return `it was saved with ${which} grader ${quote(before.name)}. Save it again with this one`;
}

/** Refuses a baseline whose scores do not mean what these will. */
export function readEarlier(file: string, cases: WorkflowCase[], grader: Grader): Earlier {
  const source = relative(".", file);
  const baseline = readBaseline(source, "workflow");
  if (baseline.grader?.digest !== grader?.digest)
    refuseComparison(source, otherGrader(baseline.grader, grader));
  const inputs = cases.map(({ input }) => digestOf(input));
  const partners = pairOff(inputs, baseline.cases, ({ input }) => input);
  if (!partners.some((partner) => partner && Object.keys(partner.scores).length > 0))
    refuseComparison(source, "it has none of these cases");
  return { source, partners };
}

/** A further score, for when a case crashes that has no `expected` to show it. */
function crashScores(shared: { result: CaseResult; partner: Partner }[]): PairedScores[] {
  const isUnseen = ({ result }: { result: CaseResult }): boolean =>
    result.expected === undefined && crashesOf(result).includes(true);
  if (!shared.some(isUnseen)) return [];
  const pairs = shared.map(({ result, partner: { crashed = [false] } }) => ({
    before: crashed.map((did) => !did),
    now: crashesOf(result).map((did) => !did),
  }));
  return [{ name: "no crash", pairs }];
}

export function compare(
  results: CaseResult[],
  { source, partners }: Earlier,
): WorkflowEvaluation["comparison"] {
  const shared = results.flatMap((result) => {
    const partner = partners[result.index];
    return partner && result.runs.some(({ error }) => !error) ? { result, partner } : [];
  });
  const earlierNames = shared.flatMap(({ partner }) => Object.keys(partner.scores));
  const paired = [...new Set([...scoreNames(results), ...earlierNames])].map(
    (name): PairedScores => {
      const then = shared.flatMap(({ result, partner }) => {
        const before = getOwn(partner.scores, name);
        return before ? { before, now: scoresOf(result.runs, name) } : [];
      });
      const pairs = then.filter(({ now }) => now.length > 0);
      // A grader may give a score only to runs that went well, and then none of them did.
      return { name, pairs, lost: name !== EXPECTED && then.length > 0 && pairs.length === 0 };
    },
  );
  const changed = shared.filter(
    ({ result, partner }) => partner.expected !== digestOf(result.expected ?? null),
  );
  return {
    ...compareScores(source, [...paired, ...crashScores(shared)]),
    changedExpectations: changed.length,
  };
}
