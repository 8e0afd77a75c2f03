import jsonPatch from "fast-json-patch";
import { getOwn, isObject, type Json, setOwn, valueAt } from "../language/json.js";

const show = (value: Json | undefined) => (value === undefined ? "nothing" : JSON.stringify(value));

/** One line for each place where the two differ. `name` starts each path. */
export function differences(name: string, expected: Json, actual: Json | undefined): string[] {
  const [before, after] = [{ [name]: expected }, actual === undefined ? {} : { [name]: actual }];
  return jsonPatch.compare(before, after).map((operation) => {
    const path = operation.path.split("/").slice(1).map(jsonPatch.unescapePathComponent);
    return `${path.join(".")}: expected ${show(valueAt(before, path))}, got ${show(valueAt(after, path))}`;
  });
}

/** `actual` without the keys that `expected` does not give, at any depth. */
export function onlyKeysOf(expected: Json | undefined, actual: Json | undefined): Json | undefined {
  if (Array.isArray(expected) && Array.isArray(actual)) {
    return actual.map((item, index) => onlyKeysOf(expected[index], item) as Json);
  }
  if (!isObject(expected) || !isObject(actual)) return actual;
  const kept = {};
  for (const [key, wanted] of Object.entries(expected)) {
    const value = onlyKeysOf(wanted, getOwn(actual, key));
    if (value !== undefined) setOwn(kept, key, value);
  }
  return kept;
}
