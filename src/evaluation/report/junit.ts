import { quote } from "../../base/wording.js";
import { type JunitCase, junitXml } from "../../markup/junit.js";
import type { Gate } from "../gate.js";
import type { Evaluation } from "../scores.js";
import { withGate } from "./gate.js";

/** One test for each case. `names` are those of all the cases, in order. */
export function evaluationJunit(evaluation: Evaluation, names: string[], gate: Gate): string {
  const { node, questions, errored } = evaluation;
  const cases: JunitCase[] = names.map((name) => ({ name }));
  for (const [id, { wrong, local }] of Object.entries(questions)) {
    for (const { index } of local?.cases ?? [])
      (cases[index] as JunitCase).output = "Answered locally, by a learned judge.";
    for (const { index, item, expected, answer, confidence } of wrong) {
      const test = cases[index] as JunitCase;
      const question = item === undefined ? id : `item_${item}.${id}`;
      const line = `${question}: expected ${quote(expected)}, answered ${quote(answer)} with confidence ${confidence}`;
      test.failure = test.failure === undefined ? line : `${test.failure}\n${line}`;
    }
  }
  for (const { index, code, message } of errored)
    (cases[index] as JunitCase).error = `${code}: ${message}`;
  return junitXml(withGate({ name: node, cases }, gate, evaluation));
}
