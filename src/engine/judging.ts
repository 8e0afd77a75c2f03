import type { Json } from "../base/json.js";
import { type Answers, readAnswers } from "../language/answers.js";
import type { Questions } from "../language/questions.js";
import type { Frame } from "./frame.js";

/** One request to the judge, on behalf of any node that has one. */
export async function askJudge(
  frame: Frame,
  state: Json,
  questions: Questions,
  address = frame.address,
  context = frame.context,
): Promise<Answers> {
  const model = context.port.models.judge ?? (frame.node as { model?: string }).model;
  const request = model === undefined ? { state, questions } : { model, state, questions };
  return readAnswers(questions, await frame.call("judge", request, { address }, context));
}
