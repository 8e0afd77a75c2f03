import { Failure } from "../base/errors.js";
import type { Json } from "../base/json.js";
import { kindOf, plural, quote } from "../base/wording.js";
import type { StateView } from "./state-paths.js";
import { compileTemplate } from "./template.js";

/** The list of a map, a pick or a sift. */
export function compileItems({
  items,
  maxItems,
}: {
  items: Json;
  maxItems?: number;
}): (state: StateView) => Json[] {
  const render = compileTemplate(items);
  return (state) => {
    const list = render(state);
    if (!Array.isArray(list)) {
      throw new Failure(
        "not_a_list",
        `"items" must give a list, but ${quote(items)} is ${kindOf(list)}.`,
      );
    }
    if (maxItems !== undefined && list.length > maxItems) {
      throw new Failure(
        "max_items",
        `The list has ${plural(list.length, "item")}, more than maxItems (${maxItems}).`,
      );
    }
    return list;
  };
}
