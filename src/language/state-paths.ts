// Reading a dotted path, such as `review.issues.0`, from the state.
import { getOwn, isObject, type Json, type JsonObject, member, valueAt } from "../base/json.js";
import { didYouMean, kindOf, quote } from "../base/wording.js";

/** What templates and conditions need of a state. */
export interface StateView {
  get(key: string): Json | undefined;
  /** Costs as much as the state has keys. */
  toObject(): JsonObject;
}

export const viewOf = (object: JsonObject): StateView => ({
  get: (key) => getOwn(object, key),
  toObject: () => object,
});

/** A leading `$` is the whole state, so `$` alone gives no steps. */
export function splitPath(path: string): string[] {
  const steps = path.split(".");
  return steps[0] === "$" ? steps.slice(1) : steps;
}

export function readPath(state: StateView, path: readonly string[]): Json | undefined {
  const [key] = path;
  if (key === undefined) return state.toObject();
  return path.length === 1 ? state.get(key) : valueAt(state.get(key), path.slice(1));
}

/** Says where a path that gives nothing runs out. */
export function explainMissing(state: StateView, path: readonly string[]): string {
  let value: Json = state.toObject();
  for (const [index, step] of path.entries()) {
    const next: Json | undefined = member(value, step);
    if (next === undefined) {
      const hint = isObject(value) ? didYouMean(step, Object.keys(value)) : "";
      if (index === 0) return `${quote(step)} is not set.${hint}`;
      return `${quote(path.slice(0, index).join("."))} is ${kindOf(value)} with no ${quote(step)}.${hint}`;
    }
    value = next;
  }
  return `${quote(path.join("."))} is empty.`;
}
