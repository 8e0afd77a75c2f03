// What every node does around its own behaviour: `when`, `requires`, `failedAs` and events.

import { Failure } from "../base/errors.js";
import type { Json } from "../base/json.js";
import { quote } from "../base/wording.js";
import { parseCode, returnsObjects } from "../language/code.js";
import { compileCondition } from "../language/condition.js";
import type { Node } from "../language/definition.js";
import { keysBeside, valueKey } from "../language/nodes.js";
import { explainMissing, readPath, splitPath } from "../language/state-paths.js";
import { type Behaviour, Frame, type Step } from "./frame.js";
import type { State } from "./state.js";
import { Ended, endingOf, isCatchable } from "./stops.js";

function isEmpty(value: Json | undefined): boolean {
  if (value === undefined || value === null) return true;
  if (typeof value === "string") return value.trim() === "";
  return (
    typeof value === "object" && (Array.isArray(value) ? value : Object.keys(value)).length === 0
  );
}

function checkRequired(paths: readonly string[], state: State): void {
  for (const written of paths) {
    const path = splitPath(written);
    if (isEmpty(readPath(state, path))) {
      throw new Failure(
        "missing_required",
        `${quote(written)} is required, but ${explainMissing(state, path)}`,
      );
    }
  }
}

/** The key that is null after a caught failure. */
function keyOnFailure(node: Node): string | undefined {
  const merges =
    node.node === "code" && node.as === undefined && returnsObjects(parseCode(node.code));
  return merges ? undefined : valueKey(node);
}

/** What stands beside an earlier value goes with it, or it would pass for the failed node's. */
function clearValue(frame: Frame, key: string, state: State): void {
  frame.write(key, null, state);
  for (const beside of keysBeside(key))
    if (state.get(beside) !== undefined) frame.write(beside, null, state);
}

export function toStep(node: Node, name: string, behaviour: Behaviour): Step {
  const { label, requires, failedAs } = node;
  const kind = node.node as Exclude<Node["node"], "invalid">;
  const when = node.when === undefined ? undefined : compileCondition(node.when);
  const nullKey = failedAs === undefined ? undefined : keyOnFailure(node);

  return async (state, context) => {
    context.cancellation.throwIfCancelled();
    const address = context.prefix + label;
    const frame =
      failedAs === undefined
        ? new Frame(node, name, address, state, context)
        : new Frame(node, name, address, state.fork(), { ...context, caught: true });
    let started = false;
    try {
      if (when && !when(state)) {
        frame.emit({ type: "node.skip", label, kind });
        return undefined;
      }
      started = true;
      frame.emit({ type: "node.start", label, kind });
      context.port.beforeNode?.(name, address, state);
      if (requires) checkRequired(requires, state);
      const value = await behaviour(frame);
      if (failedAs !== undefined) {
        frame.write(failedAs, null);
        frame.state.commit();
      }
      frame.emit({ type: "node.end", label, kind, status: "complete", patch: frame.patch });
      return value;
    } catch (thrown) {
      // A `when` that cannot be evaluated is a failure of its node.
      if (!started) frame.emit({ type: "node.start", label, kind, whenFailed: true });
      if (thrown instanceof Failure) thrown.address ??= address;
      // An early end is no failure of the nodes around it, so what they wrote stays written.
      if (thrown instanceof Ended && failedAs !== undefined) frame.state.commit();
      const end = {
        type: "node.end",
        label,
        kind,
        ...endingOf(thrown),
        patch: frame.patch,
      } as const;
      if (failedAs === undefined || !isCatchable(thrown)) {
        frame.emit(end);
        throw thrown;
      }
      frame.patch.length = 0;
      if (nullKey !== undefined) clearValue(frame, nullKey, state);
      frame.write(failedAs, { ...thrown.info }, state);
      frame.emit({ ...end, caught: true });
      return null;
    }
  };
}
