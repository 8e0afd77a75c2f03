// JavaScript that runs inside QuickJS before anyone's code does.
import { LIMITS } from "../language/limits.js";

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

/**
 * `toText` is JSON.stringify for values that it would not silently change, by the rules of `toJson`
 * in language/json.ts. For others it throws NotJson.
 */
const TO_TEXT = `
  class NotJson extends TypeError {
    path = [];
  }
  function check(value, depth) {
    const type = typeof value;
    if (type === "string" || type === "boolean" || value === null) return;
    if (type === "number" && value - value === 0) return;
    if (type !== "object") {
      const what = type === "number" || type === "undefined" ? value : "a " + type;
      throw new NotJson("is " + what + ", which JSON cannot hold");
    }
    if (depth >= ${LIMITS.nesting}) {
      throw new NotJson("contains itself or nests deeper than ${LIMITS.nesting} levels");
    }
    if (typeof value.toJSON === "function") {
      const replacement = value.toJSON();
      if (replacement !== value) return check(replacement, depth + (typeof replacement?.toJSON === "function"));
    }
    const names = isArray(value) ? undefined : keys(value);
    if (names && getPrototypeOf(value) !== plain && tagOf(value) !== "[object Object]") {
      throw new NotJson("is a " + tagOf(value).slice(8, -1) + ", which JSON cannot hold");
    }
    let index = 0;
    try {
      for (const { length } = names ?? value; index < length; index++) {
        const child = value[names ? names[index] : index];
        if (typeof child !== "string" && child !== undefined) check(child, depth + 1);
      }
    } catch (error) {
      if (error instanceof NotJson) error.path.unshift(names ? names[index] : index);
      throw error;
    }
  }
  function toText(value) {
    check(value, 0);
    return stringify(value);
  }
`;

/** `returned` and `thrown` give an `Ending` as JSON text. */
const ENDINGS = `
  function thrown(error) {
    if (error instanceof NotJson) return stringify({ notJson: { path: error.path, problem: error.message } });
    if (error instanceof Error) {
      const { name, message, stack } = error;
      return stringify({ thrown: { name: text(name), message: text(message), stack: text(stack) } });
    }
    let message = "a value that cannot be shown";
    try {
      message = typeof error === "object" ? stringify(error) : text(error);
    } catch {}
    return stringify({ thrown: { message } });
  }
  function returned(value) {
    try {
      return '{"value":' + toText(value) + "}";
    } catch (error) {
      return thrown(error);
    }
  }
`;

/** A script that prepares the sandbox, and whose value is what `body` returns. */
export function withPrelude(body: string): string {
  // The built-ins are taken now because code is free to replace them.
  return `(() => {
    const { Error, String: text, JSON: { parse, stringify }, Reflect: { construct } } = globalThis;
    const { keys, getPrototypeOf, prototype: plain } = Object;
    const { isArray } = Array;
    const tagOf = Function.prototype.call.bind(plain.toString);
    ${DETERMINISM}${TO_TEXT}${ENDINGS}${body}
  })()`;
}
