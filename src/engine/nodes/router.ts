import { Failure } from "../../base/errors.js";
import { getOwn, type Json, mapValues } from "../../base/json.js";
import { didYouMean, kindOf, quote } from "../../base/wording.js";
import type { Answer } from "../../language/answers.js";
import {
  type AnswerSummary,
  answerValue,
  confidenceOf,
  summarizeAnswers,
} from "../../language/answers.js";
import type { RouterNode } from "../../language/definition.js";
import type { Questions } from "../../language/questions.js";
import { compileProjection, compileTemplate } from "../../language/template.js";
import type { Behaviour, Compiler, Frame } from "../frame.js";
import { askJudge } from "../judging.js";
import type { State } from "../state.js";

interface Route {
  chosen: string | null;
  taken: string;
  fallback: boolean;
  answers?: AnswerSummary;
}

function byJudge(node: RouterNode): (frame: Frame) => Promise<Route> {
  const { instructions = "", branches, unsure } = node;
  const show = compileProjection(node.state ?? {});
  const criteria = mapValues(branches, (branch) => branch.criteria ?? null);
  const questions: Questions = { branch: { type: "choice", instructions, criteria } };
  return async (frame) => {
    const answers = await askJudge(frame, show(frame.state), questions);
    const answer = answers.branch as Answer;
    const chosen = String(answerValue(answer));
    const fallback = unsure !== undefined && confidenceOf(answer) < unsure.below;
    return {
      chosen,
      taken: fallback ? unsure.branch : chosen,
      fallback,
      answers: summarizeAnswers(answers),
    };
  };
}

function byValue({ branches, otherwise }: RouterNode, template: Json): (frame: Frame) => Route {
  const render = compileTemplate(template);

  function read(state: State): Json {
    try {
      return render(state);
    } catch (thrown) {
      if (otherwise !== undefined && thrown instanceof Failure && thrown.code === "missing_path")
        return null;
      throw thrown;
    }
  }

  return ({ state }) => {
    const chosen = read(state);
    if (chosen !== null && typeof chosen !== "string") {
      throw new Failure(
        "unknown_branch",
        `A branch is named by text, but ${quote(template)} is ${kindOf(chosen)}.`,
      );
    }
    if (chosen !== null && Object.hasOwn(branches, chosen))
      return { chosen, taken: chosen, fallback: false };
    if (otherwise !== undefined) return { chosen, taken: otherwise, fallback: true };
    const hint = didYouMean(chosen ?? "", Object.keys(branches));
    throw new Failure(
      "unknown_branch",
      `No branch is named ${quote(chosen)}, and there is no "otherwise".${hint}`,
    );
  };
}

export function router(node: RouterNode, compiler: Compiler): Behaviour {
  const choose = node.value === undefined ? byJudge(node) : byValue(node, node.value);
  const bodies = mapValues(node.branches, (branch) => compiler.block(branch.body));
  return async (frame) => {
    const { answers, ...route } = await choose(frame);
    const confidence = answers?.confidence.branch;
    frame.emit({ type: "route", ...route, ...(confidence !== undefined && { confidence }) });
    // Written first, so that the branch can tell why it runs.
    frame.keep(route, answers);
    await getOwn(bodies, route.taken)?.(frame.state, frame.context);
    return route;
  };
}
