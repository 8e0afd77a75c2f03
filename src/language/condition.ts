// Evaluates conditions. Where one gives an answer it is JavaScript's own; where JavaScript would
// quietly coerce (ordering text, adding a list), it fails instead.

import { Failure } from "../base/errors.js";
import { type Json, member } from "../base/json.js";
import { kindOf } from "../base/wording.js";
import { type BinaryOperator, type Expression, parseCondition } from "./condition-syntax.js";
import type { StateView } from "./state-paths.js";

type Value = Json | undefined;

/** What a `?.` on nothing gives to the rest of its chain. */
const CUT_SHORT = Symbol("cut short");

const ON_NUMBERS: Partial<Record<BinaryOperator, (a: number, b: number) => number | boolean>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "**": (a, b) => a ** b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

const isNothing = (value: Value) => value === undefined || value === null;
const isContainer = (value: Value) => typeof value === "object" && value !== null;

export function compileCondition(text: string): (state: StateView) => boolean {
  const root = parseCondition(text);

  function fail(at: Expression, value: Value, wanted: string, code = "condition_error"): never {
    const found = Number.isNaN(value) ? "not a number" : kindOf(value);
    throw new Failure(
      code,
      `In \`${text}\`: \`${text.slice(at.start, at.end)}\` ${wanted}, but it is ${found}.`,
    );
  }

  function number(at: Expression, value: Value): number {
    return typeof value === "number" && !Number.isNaN(value)
      ? value
      : fail(at, value, "must be a number");
  }

  function binary(
    { operator, left, right }: Expression & { kind: "binary" },
    state: StateView,
  ): Value {
    const a = evaluate(left, state);
    const b = evaluate(right, state);
    if (operator === "+" && typeof a === "string" && typeof b === "string") return a + b;
    const onNumbers = ON_NUMBERS[operator];
    if (onNumbers) return onNumbers(number(left, a), number(right, b));
    const strict = operator.length === 3;
    // A list or an object equals nothing that can be written here, and its identity is an accident.
    if (isContainer(a) && isContainer(b))
      fail(left, a, "must be text, a number, true, false or null to be compared");
    const loose = !strict && !isContainer(a) && !isContainer(b);
    // biome-ignore lint/suspicious/noDoubleEquals: this implements the language's own ==
    return (loose ? a == b : a === b) === operator.startsWith("=");
  }

  function access(node: Expression, state: StateView): Value | typeof CUT_SHORT {
    if (node.kind !== "member" && node.kind !== "includes") return evaluate(node, state);
    const object = access(node.object, state);
    if (object === CUT_SHORT || (node.optional && isNothing(object))) return CUT_SHORT;
    if (isNothing(object))
      fail(node.object, object, 'must hold something (or be followed by "?.")', "missing_path");
    if (node.kind === "member") {
      const key = evaluate(node.property, state);
      if (typeof key === "string" || typeof key === "number") return member(object, key);
      return fail(node.property, key, "must be text or a number");
    }
    const sought = evaluate(node.argument, state);
    if (isContainer(sought))
      fail(node.argument, sought, "must be text, a number, true, false or null to be found");
    if (Array.isArray(object)) return object.includes(sought as Json);
    if (typeof object !== "string") fail(node.object, object, "must be a list or text");
    return typeof sought === "string"
      ? object.includes(sought)
      : fail(node.argument, sought, "must be text");
  }

  function evaluate(node: Expression, state: StateView): Value {
    switch (node.kind) {
      case "literal":
        return node.value;
      case "list":
        return node.items.map((item) => evaluate(item, state) as Json);
      case "key":
        return state.get(node.name);
      case "member":
      case "includes":
      case "chain": {
        const value = access(node.kind === "chain" ? node.expression : node, state);
        return value === CUT_SHORT ? undefined : value;
      }
      case "unary": {
        const value = evaluate(node.argument, state);
        if (node.operator === "!") return !value;
        if (node.operator === "typeof") return typeof value;
        return node.operator === "-" ? -number(node.argument, value) : number(node.argument, value);
      }
      case "binary":
        return binary(node, state);
      case "logical": {
        const left = evaluate(node.left, state);
        const decided =
          node.operator === "??" ? !isNothing(left) : Boolean(left) === (node.operator === "||");
        return decided ? left : evaluate(node.right, state);
      }
    }
  }

  return (state) => {
    const result = evaluate(root, state);
    return typeof result === "boolean" ? result : fail(root, result, "must be true or false");
  };
}
