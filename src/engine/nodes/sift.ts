import { getOwn, type Json, type JsonObject, mapValues } from "../../base/json.js";
import type { Answer } from "../../language/answers.js";
import { type Answers, answerValue, summarizeAnswers } from "../../language/answers.js";
import { DEFAULTS, type SiftNode } from "../../language/definition.js";
import { compileItems } from "../../language/items.js";
import { type Questions, readQuestions } from "../../language/questions.js";
import { compileProjection, compileTemplate } from "../../language/template.js";
import { partAddress } from "../../protocol/addresses.js";
import { runConcurrently } from "../concurrency.js";
import type { Behaviour, Compiler, Context, Frame } from "../frame.js";
import { askJudge } from "../judging.js";
import { schemaOf } from "../schema.js";

function isKept({ keep }: SiftNode, answers: Answers): boolean {
  if (!keep) return true;
  const answer = getOwn(answers, keep.question) as Answer & { type: "noul" | "score" };
  return (
    (answer.type === "noul" ? answer.noul : answer.score) >= (keep.atLeast ?? DEFAULTS.threshold)
  );
}

export function sift(node: SiftNode, compiler: Compiler): Behaviour {
  const { itemAs = DEFAULTS.itemAs, batch = DEFAULTS.batch } = node;
  const itemsOf = compileItems(node);
  const describe = node.describe === undefined ? undefined : compileTemplate(node.describe);
  const show = node.state === undefined ? undefined : compileProjection(node.state);
  const perItem = readQuestions(schemaOf(node.out, compiler)).questions;

  async function askBatch(
    frame: Frame,
    shown: Json[],
    shared: JsonObject,
    number: number,
    context: Context,
  ): Promise<Answers[]> {
    const first = number * batch;
    const items = Object.fromEntries(
      shown.slice(first, first + batch).map((item, offset) => [`item_${first + offset}`, item]),
    );
    const questions: Questions = {};
    for (const name of Object.keys(items)) {
      for (const [id, question] of Object.entries(perItem)) {
        // A judge need not see a question's id, so the wording says which item is meant.
        questions[`${name}.${id}`] = {
          ...question,
          instructions: `About items.${name}: ${question.instructions}`,
        };
      }
    }
    const answers = await askJudge(
      frame,
      { ...shared, items },
      questions,
      partAddress(frame.address, "batch", number),
      context,
    );
    return Object.keys(items).map((name) =>
      mapValues(perItem, (_, id) => answers[`${name}.${id}`] as Answer),
    );
  }

  return async (frame) => {
    const items = itemsOf(frame.state);
    const shown = describe
      ? items.map((item, index) => describe(frame.state.forItem(itemAs, item, index)))
      : items;
    const shared: JsonObject = show ? { context: show(frame.state) } : {};
    const batches = await runConcurrently(
      Math.ceil(items.length / batch),
      DEFAULTS.concurrency,
      frame.context,
      (number, context) => askBatch(frame, shown, shared, number, context),
    );
    const answers = batches.flat();
    const kept = answers.flatMap((given, index) => (isKept(node, given) ? [index] : []));
    return frame.keep({
      items: kept.map((index) => items[index] as Json),
      kept,
      values: answers.map((given) => mapValues(given, answerValue)),
      answers: answers.map(summarizeAnswers),
    });
  };
}
