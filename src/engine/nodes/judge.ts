import { mapValues } from "../../base/json.js";
import { answerValue, summarizeAnswers } from "../../language/answers.js";
import type { JudgeNode } from "../../language/definition.js";
import { readQuestions } from "../../language/questions.js";
import { compileProjection } from "../../language/template.js";
import type { Behaviour, Compiler } from "../frame.js";
import { askJudge } from "../judging.js";
import { schemaOf } from "../schema.js";

export function judge(node: JudgeNode, compiler: Compiler): Behaviour {
  const show = compileProjection(node.state);
  const { questions } = readQuestions(schemaOf(node.out, compiler));
  return async (frame) => {
    const answers = await askJudge(frame, show(frame.state), questions);
    return frame.keep(mapValues(answers, answerValue), summarizeAnswers(answers));
  };
}
