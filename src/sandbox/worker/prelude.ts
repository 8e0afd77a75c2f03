// JavaScript that runs inside QuickJS before anyone's code does.
import { LIMITS } from "../../base/limits.js";
import { LOCALES } from "./locales.js";
import { ASK } from "./services.js";
import { URLS } from "./urls.js";

/** Takes away the clock and randomness. */
const DETERMINISM = `
  const refuse = (what) => () => {
    throw new Error(what + " is not available: the sandbox has no clock or randomness. Take the value from the state");
  };
  Math.random = refuse("Math.random()");
  Date.now = refuse("Date.now()");
  Date = Date.prototype.constructor = new Proxy(Date, {
    apply: refuse("Date()"),
    construct: (...args) => args[1].length > 0 ? construct(...args) : refuse("new Date()")(),
  });
`;

/** QuickJS's own comes as an extension that takes 50 ms to link. This is parsed only when used. */
const STRUCTURED_CLONE = `(function clone(value, copies) {
  if (typeof value === "function" || typeof value === "symbol") {
    throw new DOMException("A " + typeof value + " cannot be cloned", "DataCloneError");
  }
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  const keep = (copy) => (copies.set(value, copy), copy);
  if (value instanceof Date || value instanceof RegExp) return keep(new value.constructor(value));
  if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) return keep(value.slice());
  if (value instanceof Error) return keep(Object.assign(new Error(value.message), { name: value.name }));
  if (value instanceof Map || value instanceof Set) {
    const copy = keep(value instanceof Map ? new Map() : new Set());
    for (const [key, item] of value.entries()) {
      if (value instanceof Map) copy.set(clone(key, copies), clone(item, copies));
      else copy.add(clone(item, copies));
    }
    return copy;
  }
  const copy = keep(Array.isArray(value) ? new Array(value.length) : {});
  for (const key of Object.keys(value)) {
    const item = clone(value[key], copies);
    Object.defineProperty(copy, key, { value: item, enumerable: true, writable: true, configurable: true });
  }
  return copy;
})`;

const CLONING = `
  let clone;
  globalThis.structuredClone = (value) =>
    (clone ??= (0, eval)(${JSON.stringify(STRUCTURED_CLONE)}))(value, new Map());
`;

/**
 * `toText` is JSON.stringify for values that it would not silently change, by the rules of `toJson`
 * in base/json.ts. For others it throws NotJson.
 */
const TO_TEXT = `
  class NotJson extends TypeError {
    path = [];
  }
  function check(value, depth) {
    if (typeof value !== "object") {
      const type = typeof value;
      if (type === "number" ? value - value === 0 : type === "string" || type === "boolean") return;
      const what = type === "number" || type === "undefined" ? value : "a " + type;
      throw new NotJson("is " + what + ", which JSON cannot hold");
    }
    if (value === null) return;
    if (depth >= ${LIMITS.nesting}) {
      throw new NotJson("contains itself or nests deeper than ${LIMITS.nesting} levels");
    }
    if (typeof value.toJSON === "function") {
      value = value.toJSON();
      if (typeof value !== "object" || value === null) return check(value, depth);
    }
    const isPlain = value.constructor === Object;
    const isList = !isPlain && isArray(value);
    if (!isPlain && !isList && tagOf(value) !== "[object Object]") {
      throw new NotJson("is a " + tagOf(value).slice(8, -1) + ", which JSON cannot hold");
    }
    const children = isList ? value : values(value);
    let index = 0;
    try {
      for (const length = children.length; index < length; index++) {
        const child = children[index];
        if (typeof child !== "string" && child !== undefined) check(child, depth + 1);
      }
    } catch (error) {
      if (error instanceof NotJson) error.path.unshift(isList ? index : keys(value)[index]);
      throw error;
    }
  }
  function toText(value) {
    check(value, 0);
    return stringify(value);
  }
`;

/** `returned` and `thrown` give a `Completion` as JSON text. */
const ENDINGS = `
  // Without a prototype, a toJSON that the code added to one cannot change a report.
  const bare = (object) => setPrototypeOf(object, null);
  const report = (kind, details) => '{"' + kind + '":' + stringify(bare(details)) + "}";
  function thrown(error) {
    if (error instanceof NotJson) return report("notJson", { path: bare(error.path), problem: error.message });
    try {
      if (!(error instanceof Error)) {
        return report("thrown", { message: text(typeof error === "object" ? stringify(error) : error) });
      }
      const { name, message, stack } = error;
      return report("thrown", { name: text(name), message: text(message), stack: text(stack) });
    } catch {
      return report("thrown", { message: "The code threw a value that cannot be shown" });
    }
  }
  function returned(value) {
    try {
      return '{"value":' + toText(value) + "}";
    } catch (error) {
      return thrown(error);
    }
  }
`;

/** A function of `serve` that prepares the sandbox, and gives what `body` returns. */
export function withPrelude(body: string, version: number): string {
  const services = version >= 2 ? ASK + LOCALES + URLS : "";
  // The built-ins are taken now because code is free to replace them.
  return `((serve) => {
    const { Error, Object, String: text, JSON: { parse, stringify }, Reflect: { construct } } = globalThis;
    const { keys, values, setPrototypeOf } = Object;
    const { isArray } = Array;
    const tagOf = Function.prototype.call.bind(Object.prototype.toString);
    ${DETERMINISM}${CLONING}${services}${TO_TEXT}${ENDINGS}${body}
  })`;
}
