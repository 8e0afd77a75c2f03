import { DEFAULTS, type MapNode } from "../../language/definition.js";
import { Failure } from "../../language/errors.js";
import type { Json } from "../../language/json.js";
import { compileTemplate } from "../../language/template.js";
import { runConcurrently } from "../concurrency.js";
import type { Behaviour, Compiler, Context, Frame } from "../frame.js";
import { compileItems } from "../items.js";
import { endingOf, isCatchable } from "../stops.js";

export function map(node: MapNode, compiler: Compiler): Behaviour {
  const { itemAs = DEFAULTS.itemAs, concurrency = DEFAULTS.concurrency, itemErrorsAs } = node;
  const itemsOf = compileItems(node);
  const body = compiler.block(node.body);
  const result = node.result === undefined ? undefined : compileTemplate(node.result);
  const collects = itemErrorsAs !== undefined;

  /** Gives the item's result, or its failure if that is to be collected. */
  async function runItem(
    frame: Frame,
    item: Json,
    index: number,
    context: Context,
  ): Promise<Json | Failure> {
    const address = `${frame.address}[${index}]`;
    const state = frame.state.forItem(itemAs, item, index);
    try {
      const last = await body(state, { ...context, prefix: `${address}/` });
      const value = result ? result(state) : (last ?? null);
      frame.emit({ type: "item.end", index, status: "complete" });
      return value;
    } catch (thrown) {
      if (thrown instanceof Failure) thrown.address ??= address;
      frame.emit({ type: "item.end", index, ...endingOf(thrown) });
      if (collects && isCatchable(thrown)) return thrown;
      throw thrown;
    }
  }

  return async (frame) => {
    const items = itemsOf(frame.state);
    frame.emit({ type: "map.start", count: items.length });
    // No session is kept from one item to another.
    const shared = {
      ...frame.context,
      sessions: undefined,
      caught: frame.context.caught || collects,
    };
    const results = await runConcurrently(items.length, concurrency, shared, (index, context) =>
      runItem(frame, items[index] as Json, index, context),
    );
    if (collects) {
      const errors = results.flatMap((outcome, index) =>
        outcome instanceof Failure ? [{ item_index: index, ...outcome.info }] : [],
      );
      frame.write(itemErrorsAs, errors);
    }
    return frame.keep(results.map((outcome) => (outcome instanceof Failure ? null : outcome)));
  };
}
