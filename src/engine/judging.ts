import type { Json } from "../base/json.js";
import { type Answers, readAnswers } from "../language/answers.js";
import { type Examples, examplesFor } from "../language/examples.js";
import type { Questions } from "../language/questions.js";
import type { JudgeCall } from "../protocol/calls.js";
import type { Frame } from "./frame.js";

/** One request to the judge, on behalf of any node that has one. */
export async function askJudge(
  frame: Frame,
  state: Json,
  questions: Questions,
  address = frame.address,
  context = frame.context,
): Promise<Answers> {
  const node = frame.node as { model?: string; examples?: Examples };
  const model = context.port.models.judge ?? node.model;
  const request: JudgeCall["request"] =
    model === undefined ? { state, questions } : { model, state, questions };
  if (node.examples) request.examples = examplesFor(node.examples, state);
  return readAnswers(questions, await frame.call("judge", request, { address }, context));
}
