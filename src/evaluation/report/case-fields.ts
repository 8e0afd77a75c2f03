// A case key by key, with what tells it from the others first: a question comes before a policy.
import { isObject, type Json, type JsonObject, toText } from "../../base/json.js";
import { sum } from "../../base/statistics.js";
import { compileItems } from "../../language/items.js";
import { viewOf } from "../../language/state-paths.js";
import { CASE, type Plan } from "../plan.js";
import type { WrongAnswer } from "../scores.js";

export interface Field {
  /** With dots, if it is inside an object. */
  key: string;
  value: Json;
  /** `item`: of the item that a sift misjudged. `constant`: the same in the other cases. */
  kind?: "item" | "constant";
}

/** Enough cases to tell which keys vary. */
const SAMPLE = 1000;

/** A file is one value, though it is written as an object. */
function flatten(object: JsonObject, prefix = ""): Field[] {
  return Object.entries(object).flatMap(([key, value]) =>
    isObject(value) && Object.keys(value).length > 0 && !("$file" in value)
      ? flatten(value, `${prefix}${key}.`)
      : { key: prefix + key, value },
  );
}

function itemFields({ judge: { node } }: Plan, { state, item }: WrongAnswer): Field[] {
  if (node.node !== "sift" || item === undefined) return [];
  // The node of a stored evaluation reads the case from under a key.
  const items = compileItems(node)(viewOf({ ...state, [CASE]: state }));
  const fields = flatten({ [`item_${item}`]: items[item] as Json });
  return fields.map((field) => ({ ...field, kind: "item" }));
}

/** For each answer, its case: the keys with the most different values first, and then the shortest. */
export function caseFields(plan: Plan, answers: WrongAnswer[]): Map<WrongAnswer, Field[]> {
  const states = new Set([...plan.cases.slice(0, SAMPLE), ...answers].map(({ state }) => state));
  const texts = new Map<string, Set<string>>();
  for (const { key, value } of [...states].flatMap((state) => flatten(state)))
    texts.set(key, (texts.get(key) ?? new Set<string>()).add(toText(value)));
  const keys = [...texts]
    .map(([key, values]) => ({
      key,
      values: values.size,
      length: sum([...values].map((text) => text.length)),
    }))
    .sort((a, b) => b.values - a.values || a.length - b.length);
  const ranks = new Map(keys.map(({ key }, rank) => [key, rank]));
  const isConstant = ({ key }: Field): boolean => states.size > 1 && texts.get(key)?.size === 1;

  return new Map(
    answers.map((answer) => {
      const fields = flatten(answer.state)
        .sort((a, b) => (ranks.get(a.key) as number) - (ranks.get(b.key) as number))
        .map((field): Field => (isConstant(field) ? { ...field, kind: "constant" } : field));
      return [answer, [...itemFields(plan, answer), ...fields]];
    }),
  );
}
