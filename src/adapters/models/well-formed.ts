import { mapValues } from "../../base/json.js";

/**
 * A copy in which half of a surrogate pair, as is left where text was cut at any index, has become
 * U+FFFD. Providers reject a request that holds one.
 */
export function wellFormed<T>(value: T): T {
  if (typeof value === "string") return value.replace(/\p{Surrogate}/gu, "\uFFFD") as T;
  if (Array.isArray(value)) return value.map(wellFormed) as T;
  const isPlain = value && Object.getPrototypeOf(value) === Object.prototype;
  return isPlain ? (mapValues(value as Record<string, unknown>, wellFormed) as T) : value;
}
