import { Failure } from "../../base/errors.js";
import { type Json, toText } from "../../base/json.js";
import type { Answer } from "../../language/answers.js";
import { answerValue, summarizeAnswers } from "../../language/answers.js";
import { DEFAULTS, type PickNode } from "../../language/definition.js";
import { compileItems } from "../../language/items.js";
import { compileProjection, compileTemplate } from "../../language/template.js";
import type { Behaviour } from "../frame.js";
import { askJudge } from "../judging.js";

const NOTHING = { index: null, item: null, none: true, option: null };

export function pick(node: PickNode): Behaviour {
  const { instructions, allowNone, itemAs = DEFAULTS.itemAs } = node;
  const itemsOf = compileItems(node);
  const describe = compileTemplate(node.describe);
  const show = compileProjection(node.state ?? {});

  return async (frame) => {
    const items = itemsOf(frame.state);
    if (items.length === 0) {
      if (!allowNone)
        throw new Failure(
          "no_items",
          "There is nothing to pick from. Set allowNone if that may happen.",
        );
      return frame.keep(NOTHING, summarizeAnswers({}));
    }
    const options = items.map((item, index) =>
      toText(describe(frame.state.forItem(itemAs, item, index))),
    );
    const criteria = Object.fromEntries(options.map((option, index) => [`item_${index}`, option]));
    if (allowNone) criteria.none = "None of these.";
    const answers = await askJudge(frame, show(frame.state), {
      pick: { type: "choice", instructions, criteria },
    });
    const index = Object.keys(criteria).indexOf(String(answerValue(answers.pick as Answer)));
    const option = options[index];
    const value =
      option === undefined ? NOTHING : { index, item: items[index] as Json, none: false, option };
    return frame.keep(value, summarizeAnswers(answers));
  };
}
