// What a learned judge is taught from: one node's questions, and labelled states as that node shows them.
import { DocketError } from "../base/errors.js";
import { type Json, mapValues, member, sameJson } from "../base/json.js";
import { quote } from "../base/wording.js";
import { questionsOf } from "../check/cases/expected.js";
import type { Judge, Judging } from "../check/cases/judge.js";
import { State } from "../engine/state.js";
import { type Answer, answerValue, type Label } from "../language/answers.js";
import type { Definition } from "../language/definition.js";
import { allNodes } from "../language/nodes.js";
import type { Questions } from "../language/questions.js";
import { compileProjection } from "../language/template.js";
import type { Judged } from "../learning/history.js";
import type { Passage } from "../learning/judge.js";
import type { LabelledState } from "../learning/learn.js";
import { type Correction, type CorrectionsOf, judgementsIn } from "../protocol/judgements.js";
import { isLearned } from "../protocol/model-names.js";
import type { RunRecord } from "../protocol/run-record.js";
import { isTraffic } from "../runs/traffic.js";
import { readCases } from "./cases/cases.js";
import { toVerdict } from "./verdicts.js";

/** The questions just as a request holds them. */
export function questionsToLearn(judge: Judge): Questions {
  const { node } = judge;
  if (node.node === "judge" || node.node === "router") return questionsOf(judge);
  throw new DocketError(
    "invalid_usage",
    `${quote(judge.name)} is a ${node.node}, whose questions differ from one request to the next. Only a judge or a router can be learned.`,
  );
}

export async function readLabelled(
  root: Definition,
  judge: Judge,
  file: string,
  options: Parameters<typeof readCases>[3],
): Promise<(LabelledState & { modelLabelled?: true })[]> {
  const show = compileProjection(judge.node.state ?? {});
  const cases = await readCases(root, judge, file, options);
  return cases.map(({ state, expected: [labels = {}], modelLabelled }) => ({
    state: show(State.of(state)),
    labels,
    isFair: true,
    modelLabelled,
  }));
}

/**
 * The answer that the workflow acted on. A learned judge is always sure, so if it learned the
 * likeliest option it would pass what a check's `threshold` or a router's `unsure` had held back.
 */
function labelActedOn(node: Judging | undefined, question: string, answer: Answer): Label {
  if (!node) return answerValue(answer);
  const { label, confidence } = toVerdict(node, question, answer);
  const unsure = node.node === "router" ? node.unsure : undefined;
  return unsure && confidence < unsure.below ? unsure.branch : label;
}

/**
 * A run's answers to exactly these questions, with people's labels in place of the judge's. A learned
 * judge's own answers are never among them. `corrections` are those that were made in this run.
 */
export function* judgedIn(
  record: RunRecord,
  questions: Questions,
  corrections: Correction[],
  correctionsOf: CorrectionsOf,
): Generator<Judged> {
  const corrected = new Set(corrections.map(({ address }) => address));
  const nodes = new Map(allNodes(record.definition).map(({ name, node }) => [name, node]));
  for (const { call, reply, answers, source } of judgementsIn(record.events)) {
    if (!sameJson(call.request.questions as Json, questions as Json)) continue;
    const { state } = call.request;
    const given = mapValues(correctionsOf(call.request), ({ label }) => label);
    const isReviewed = Object.keys(given).length > 0;
    // A reused reply is in the journal already, with the run that paid for it.
    if (source !== "host" || isLearned(reply.model) || !isTraffic(record)) {
      // People choose what they label, so a case that is here only for that is no fair sample.
      if (corrected.has(call.address)) yield { state, labels: given, isFair: false, isReviewed };
      continue;
    }
    const node = nodes.get(call.node) as Judging | undefined;
    const passage = member(reply.memo, "learned") as Passage | undefined;
    yield {
      state,
      labels: { ...mapValues(answers, (answer, id) => labelActedOn(node, id, answer)), ...given },
      // What a learned judge passed on because it was unsure is harder than the traffic is.
      isFair: passage?.audit ?? true,
      isReviewed,
      costUsd: reply.usage?.costUsd,
      passage,
    };
  }
}
