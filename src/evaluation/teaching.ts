// What a learned judge is taught from: one node's questions, and labelled states as that node shows them.
import { DocketError } from "../base/errors.js";
import { quote } from "../base/wording.js";
import { questionsOf } from "../check/cases/expected.js";
import type { Judge } from "../check/cases/judge.js";
import { State } from "../engine/state.js";
import type { Definition } from "../language/definition.js";
import type { Questions } from "../language/questions.js";
import { compileProjection } from "../language/template.js";
import type { LabelledState } from "../learning/learn.js";
import { readCases } from "./cases/cases.js";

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
): Promise<LabelledState[]> {
  const show = compileProjection(judge.node.state ?? {});
  const cases = await readCases(root, judge, file, options);
  return cases.map(({ state, expected: [labels = {}] }) => ({
    state: show(State.of(state)),
    labels,
    isFair: true,
  }));
}
