// What it tells about the state that a condition was true, or false.

import { sameJson } from "../../base/json.js";
import type { Expression } from "../../language/condition-syntax.js";
import { type Fact, shapeAt, valuesOf } from "../shape.js";
import type { Scope } from "./scope.js";

interface WrittenPath {
  path: string[];
  offsets: number[];
  /** How many steps come before the first `?.`, or all of them. */
  plain: number;
}

/** The state path that an expression is, if it is nothing more. */
export function pathOf(node: Expression): WrittenPath | undefined {
  if (node.kind === "chain") return pathOf(node.expression);
  if (node.kind === "key") return { path: [node.name], offsets: [node.start], plain: 1 };
  if (node.kind !== "member" || node.property.kind !== "literal") return undefined;
  const owner = pathOf(node.object);
  if (!owner) return undefined;
  const { path, offsets, plain } = owner;
  return {
    path: [...path, String(node.property.value)],
    offsets: [...offsets, node.property.start],
    plain: plain < path.length ? plain : path.length + (node.optional ? -1 : 1),
  };
}

/** The same text for the same test of the same values, however it is spaced. */
function subjectOf(node: Expression, scope: Scope): string {
  const path = pathOf(node)?.path;
  if (path) return scope.subject(path);
  const of = (...parts: Expression[]) => parts.map((part) => subjectOf(part, scope)).join();
  switch (node.kind) {
    case "literal":
      return typeof node.value === "string" ? JSON.stringify(node.value) : String(node.value);
    case "key":
      return scope.subject([node.name]);
    case "list":
      return `[${of(...node.items)}]`;
    case "chain":
      return `chain(${of(node.expression)})`;
    case "member":
      return `member${node.optional ? "?" : ""}(${of(node.object, node.property)})`;
    case "includes":
      return `includes${node.optional ? "?" : ""}(${of(node.object, node.argument)})`;
    case "unary":
      return `${node.operator}(${of(node.argument)})`;
    case "binary":
    case "logical":
      return `${node.operator}(${of(node.left, node.right)})`;
  }
}

/** That the path, and so everything on the way to it, holds something. */
export function presence(path: readonly string[], scope: Scope): Fact[] {
  return path.map((_, step) => ({
    subject: scope.subject(path.slice(0, step + 1)),
    value: null,
    holds: false,
  }));
}

const OPPOSITES: Record<string, "<" | "<="> = { ">=": "<", ">": "<=" };

function comparisonFacts(
  node: Expression & { kind: "binary" },
  holds: boolean,
  scope: Scope,
): Fact[] {
  const { operator, left, right } = node;
  const [tested, other] = left.kind === "literal" ? [right, left] : [left, right];
  const opposite = OPPOSITES[operator];
  if (opposite) return comparisonFacts({ ...node, operator: opposite }, !holds, scope);
  const itself = { subject: subjectOf(node, scope), value: true, holds };
  if (other.kind !== "literal") return [itself];
  const value = other.value ?? null;
  if (!/^[=!]=/.test(operator)) {
    // `round > 0` is how a loop's body tells that it has run before.
    const isPositive = tested === left && !holds && Number(value) >= (operator === "<" ? 1 : 0);
    return isPositive
      ? [itself, { subject: subjectOf(left, scope), value: 0, holds: false }]
      : [itself];
  }
  const equal = holds === operator.startsWith("=");
  if (tested.kind === "unary" && tested.operator === "typeof") {
    const path = pathOf(tested.argument)?.path ?? [];
    const typed = { subject: typeOf(scope.subject(path)), value, holds: equal };
    const facts = path.length > 0 ? [itself, typed] : [itself];
    return equal === (value === "undefined") ? facts : [...facts, ...presence(path, scope)];
  }
  const fact = { subject: subjectOf(tested, scope), value, holds: equal };
  const isThere = equal === (value !== null);
  return isThere ? [fact, ...presence(pathOf(tested)?.path ?? [], scope)] : [fact];
}

interface Choice {
  path: string[];
  values: unknown[];
}

/** The path and its values, if a test only asks whether one path has one of some values. */
function choiceOf(node: Expression): Choice | undefined {
  const among = (tested: Expression, options: Expression[]): Choice | undefined => {
    const path = pathOf(tested)?.path;
    const values = options.flatMap((option) => (option.kind === "literal" ? [option.value] : []));
    return path && values.length === options.length ? { path, values } : undefined;
  };
  if (node.kind === "includes" && node.object.kind === "list")
    return among(node.argument, node.object.items);
  if (node.kind === "binary" && node.operator.startsWith("=="))
    return among(node.left, [node.right]) ?? among(node.right, [node.left]);
  if (node.kind !== "logical" || node.operator !== "||") return undefined;
  const [left, right] = [choiceOf(node.left), choiceOf(node.right)];
  if (!left || !right || !sameJson(left.path, right.path)) return undefined;
  return { path: left.path, values: [...left.values, ...right.values] };
}

/** The values of an enum that `k == "a" || k == "b"` or `["a", "b"].includes(k)` rules out. */
function choiceFacts(node: Expression, holds: boolean, scope: Scope): Fact[] {
  const { path = [], values = [] } = choiceOf(node) ?? {};
  const [key, ...rest] = path;
  if (key === undefined) return [];
  const subject = scope.subject(path);
  const ruledOut = (valuesOf(shapeAt(scope.lookup(key).shape, rest)) ?? [])
    .filter((value) => values.includes(value) !== holds)
    .map((value) => ({ subject, value, holds: false }));
  const isThere = holds && values.every((value) => value !== null && value !== undefined);
  return isThere ? [...ruledOut, ...presence(path, scope)] : ruledOut;
}

export function factsOf(node: Expression, holds: boolean, scope: Scope): Fact[] {
  if (node.kind === "unary" && node.operator === "!") return factsOf(node.argument, !holds, scope);
  if (node.kind === "binary") return comparisonFacts(node, holds, scope);
  const itself = { subject: subjectOf(node, scope), value: true, holds };
  if (node.kind === "logical") {
    const isFallback = node.operator === "??" && node.right.kind === "literal";
    if (isFallback && Boolean((node.right as { value: unknown }).value) !== holds) {
      return [itself, ...factsOf(node.left, holds, scope)];
    }
    if (node.operator !== (holds ? "&&" : "||"))
      return [itself, ...choiceFacts(node, holds, scope)];
    return [itself, ...factsOf(node.left, holds, scope), ...factsOf(node.right, holds, scope)];
  }
  const path = pathOf(node)?.path;
  if (!path) return [itself, ...choiceFacts(node, holds, scope)];
  // Any value but true may be truthy, so this is a fact about the path's truth and not its value.
  const truth = { ...itself, subject: truthOf(itself.subject) };
  return holds ? [truth, ...presence(path, scope)] : [truth];
}

export const typeOf = (subject: string): string => `typeof ${subject}`;

export const truthOf = (subject: string): string => `!!${subject}`;
