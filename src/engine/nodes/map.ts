import { Failure } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import { DEFAULTS, type MapNode } from "../../language/definition.js";
import { compileItems } from "../../language/items.js";
import { compileTemplate } from "../../language/template.js";
import { indexAddress } from "../../protocol/addresses.js";
import { runConcurrently, stopFor } from "../concurrency.js";
import { type Behaviour, type Compiler, type Context, inside } from "../frame.js";
import type { ItemOutcome, Slice } from "../port.js";
import { endingOf, isCatchable } from "../stops.js";

export function compileSlice(
  node: MapNode,
  compiler: Compiler,
): (slice: Slice, context: Context) => Promise<ItemOutcome[]> {
  const { itemAs = DEFAULTS.itemAs, concurrency = DEFAULTS.concurrency, itemErrorsAs } = node;
  const body = compiler.block(node.body);
  const result = node.result === undefined ? undefined : compileTemplate(node.result);

  async function runItem(slice: Slice, offset: number, context: Context): Promise<ItemOutcome> {
    const { name, address, items, from } = slice;
    const index = from + offset;
    const state = slice.state.forItem(itemAs, items[offset] as Json, index);
    const { port } = context;
    try {
      const last = await body(state, inside(context, indexAddress(address, index)));
      const value = result ? result(state) : (last ?? null);
      port.emit?.({ type: "item.end", index, status: "complete", address, node: name });
      return value;
    } catch (thrown) {
      if (thrown instanceof Failure) thrown.address ??= indexAddress(address, index);
      port.emit?.({ type: "item.end", index, ...endingOf(thrown), address, node: name });
      if (itemErrorsAs !== undefined && isCatchable(thrown)) return thrown;
      throw thrown;
    }
  }

  return (slice, context) =>
    runConcurrently(slice.items.length, concurrency, context, (offset, lane) =>
      runItem(slice, offset, lane),
    );
}

export function map(node: MapNode, compiler: Compiler): Behaviour {
  const { definition } = compiler;
  const { itemErrorsAs } = node;
  const itemsOf = compileItems(node);
  const runSlice = compileSlice(node, compiler);

  return async (frame) => {
    const { name, address, state } = frame;
    const items = itemsOf(state);
    frame.emit({ type: "map.start", count: items.length, items });
    const caught = frame.context.caught || itemErrorsAs !== undefined;
    // No session is kept from one item to another.
    const context = { ...frame.context, sessions: undefined, caught };
    const whole = { node, definition, name, address, state, caught, items, from: 0 };
    const { port } = context;
    let results: ItemOutcome[];
    try {
      results = await (port.takeItems?.(whole, context) ?? runSlice(whole, context));
    } catch (thrown) {
      throw port.abandon ? await stopFor(thrown, port, [address]) : thrown;
    }
    if (itemErrorsAs !== undefined) {
      const errors = results.flatMap((outcome, index) =>
        outcome instanceof Failure ? [{ item_index: index, ...outcome.info }] : [],
      );
      frame.write(itemErrorsAs, errors);
    }
    return frame.keep(results.map((outcome) => (outcome instanceof Failure ? null : outcome)));
  };
}
