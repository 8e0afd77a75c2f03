// The reads of a condition, and the comparisons in it that can never work.

import type { Json } from "../../base/json.js";
import { didYouMean, kindOf, listOf, quote } from "../../base/wording.js";
import { type Expression, ParseError, parseCondition } from "../../language/condition-syntax.js";
import { character, type Site } from "../reporter.js";
import {
  BOOLEAN,
  cannotBe,
  constant,
  describeShape,
  type Fact,
  isIncidental,
  isNothing,
  itemOf,
  listShape,
  MISSING,
  mayBe,
  NUMBER,
  type Shape,
  shapeAt,
  TEXT,
  UNKNOWN,
  union,
  valuesOf,
} from "../shape.js";
import { factsOf, pathOf, typeOf } from "./facts.js";
import type { Flow } from "./flow.js";
import { GUARD_ADVICE, readPath } from "./reads.js";

interface Outcomes {
  whenTrue: Fact[];
  whenFalse: Fact[];
}

/** `needed`: evaluation fails without it. `tested`: nothing is an answer. `guarded`: expects nothing. */
type Use = "needed" | "tested" | "guarded";
type Binary = Expression & { kind: "binary" };

/** The parsed text, or undefined once its error is reported. */
export function parseOrReport<T>(
  parse: (text: string) => T,
  text: string,
  code: string,
  site: Site,
  { report }: Flow,
): T | undefined {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    report.error(code, `${error.message}.`, character(site, error.offset));
    return undefined;
  }
}

/** The key that JavaScript takes apart in `run-tests == 1`, if the subtraction spells one. */
function hyphenatedKey(text: string, start: number, { scope }: Flow): string | undefined {
  const name = /^[\p{L}\p{N}_$]+(-[\p{L}\p{N}_$]+)+/u.exec(text.slice(start))?.[0];
  return name !== undefined && scope.lookup(name).site ? name : undefined;
}

export function checkCondition(text: string, site: Site, start: Flow): Outcomes {
  start.observer?.enter?.(site, start);
  const root = parseOrReport(parseCondition, text, "invalid-condition", site, start);
  if (!root) return { whenTrue: [], whenFalse: [] };
  const { report } = start;
  const textOf = (node: Expression) => text.slice(node.start, node.end);
  const written = (node: Expression) => `\`${textOf(node)}\``;
  const siteOf = (node: Expression) => character(site, node.start, textOf(node));

  function expect(kind: "number" | "boolean", node: Expression, shape: Shape, hint = ""): void {
    if (!cannotBe(shape, kind)) return;
    const wanted = kind === "number" ? "a number" : "true or false";
    const message = `${written(node)} must be ${wanted} here, but is ${describeShape(shape)}.${hint}`;
    report.error("type-mismatch", message, siteOf(node));
  }

  function checkComparison(
    subject: Expression,
    narrowed: Shape,
    literal: Expression,
    { loose = false, isItem = false } = {},
  ): void {
    if (literal.kind !== "literal" || literal.value === null || literal.value === undefined) return;
    const { value } = literal;
    const name = isItem ? `An item of ${written(subject)}` : written(subject);
    const place = siteOf(literal);
    // Testing again for what an earlier condition ruled out is needless, but no mistake.
    const [key, ...rest] = pathOf(subject)?.path ?? [];
    const declared = key === undefined ? [] : shapeAt(start.scope.lookup(key).shape, rest);
    const shape = union(narrowed, isItem && key !== undefined ? itemOf(declared) : declared);
    const values = valuesOf(shape);
    // biome-ignore lint/suspicious/noDoubleEquals: this is the condition's own ==
    const equals = (other: Json) => (loose ? other == value : other === value);
    if (values && !values.some(equals)) {
      const hint = didYouMean(String(value), values.map(String));
      const message = `${name} is never ${quote(value)}.${hint || ` It is ${listOf(values.map(quote))}.`}`;
      if (!isIncidental(shape)) report.error("impossible-comparison", message, place);
      else if (hint) report.warning("impossible-comparison", message, place);
      return;
    }
    const mayConvert =
      loose &&
      (mayBe(shape, "string") ||
        (!Number.isNaN(Number(value)) && (mayBe(shape, "number") || mayBe(shape, "boolean"))));
    if (mayConvert || shape.every(isNothing) || mayBe(shape, typeof value as "string")) return;
    const message = `${name} is ${describeShape(shape)}, so it never equals ${kindOf(value)}.`;
    report.error("impossible-comparison", message, place);
  }

  /** In `status == approved`, the word was meant as text. */
  function isUnquoted(node: Expression, other: Shape, flow: Flow): boolean {
    if (node.kind !== "key" || isIncidental(other) || !valuesOf(other)?.includes(node.name))
      return false;
    if (!flow.scope.lookup(node.name).shape.every(isNothing)) return false;
    const message = `${written(node)} reads a key that is not set. For the text, write ${quote(node.name)}.`;
    report.error("unknown-path", message, siteOf(node));
    return true;
  }

  function binary(node: Binary, flow: Flow): Shape {
    const { operator, left, right } = node;
    if (/^[=!]=/.test(operator)) {
      const isUndefined = (side: Expression) => side.kind === "literal" && side.value === undefined;
      const use = isUndefined(left) || isUndefined(right) ? "guarded" : "tested";
      const a = evaluate(left, use, flow);
      const b = isUnquoted(right, a, flow) ? UNKNOWN : evaluate(right, use, flow);
      checkComparison(left, a, right, { loose: operator.length === 2 });
      checkComparison(right, b, left, { loose: operator.length === 2 });
      return BOOLEAN;
    }
    const [a, b] = [evaluate(left, "needed", flow), evaluate(right, "needed", flow)];
    if (operator === "+" && mayBe(a, "string") && mayBe(b, "string")) {
      return mayBe(a, "number") && mayBe(b, "number") ? UNKNOWN : TEXT;
    }
    const hint = (shape: Shape) => (mayBe(shape, "array") ? " Did you mean its .length?" : "");
    expect("number", left, a, hint(a));
    if (!cannotBe(a, "number")) expect("number", right, b, hint(b));
    return /^[<>]/.test(operator) ? BOOLEAN : NUMBER;
  }

  function includes(node: Expression & { kind: "includes" }, flow: Flow): Shape {
    const { object, argument } = node;
    const owner = evaluate(object, node.optional ? "guarded" : "needed", flow);
    const sought = evaluate(argument, "tested", flow);
    if (cannotBe(owner, "array") && cannotBe(owner, "string")) {
      const message = `${written(object)} must be a list or text here, but is ${describeShape(owner)}.`;
      report.error("type-mismatch", message, siteOf(object));
    } else if (object.kind === "list") {
      for (const item of object.items) checkComparison(argument, sought, item);
    } else if (!mayBe(owner, "string")) {
      checkComparison(object, itemOf(owner), argument, { isItem: true });
    }
    return BOOLEAN;
  }

  function logical(node: Expression & { kind: "logical" }, use: Use, flow: Flow): Shape {
    const { operator, left, right } = node;
    // An `&&` that stops at nothing gives nothing, where `||` and `??` go on.
    const a = evaluate(
      left,
      operator === "??" ? "guarded" : operator === "&&" ? use : "tested",
      flow,
    );
    const facts = operator === "??" ? [] : factsOf(left, operator === "&&", flow.scope);
    const b = evaluate(right, use, { ...flow, scope: flow.scope.branch(facts) });
    return union(operator === "&&" ? a : a.filter((form) => !isNothing(form)), b);
  }

  // Where the parts of a hyphenated key end. They are not keys themselves.
  let skipUntil = 0;

  function read(node: Expression, use: Use, flow: Flow): Shape | undefined {
    const found = pathOf(node);
    if (!found) return undefined;
    if (node.start < skipUntil) return UNKNOWN;
    const key = hyphenatedKey(text, node.start, flow);
    if (key !== undefined) {
      skipUntil = node.start + key.length;
      const message = `A condition reads \`${key}\` as a subtraction. Write $[${quote(key)}].`;
      report.error("hyphenated-key", message, character(site, node.start, key));
      return UNKNOWN;
    }
    const { path, offsets, plain } = found;
    const isChained = plain < path.length;
    const needed = isChained || use === "needed" ? plain : plain - 1;
    const expected = isChained || use === "guarded" ? needed : plain;
    const shape = readPath(
      {
        path,
        offsets,
        site,
        needed,
        expected,
        refusesNull: true,
        advice: GUARD_ADVICE,
        inCondition: true,
      },
      flow,
    );
    // Behind a `typeof` test that the schema rules out, nothing is ever evaluated.
    const subject = typeOf(flow.scope.subject(path));
    const isUnreachable = (["number", "string", "boolean"] as const).some(
      (value) => cannotBe(shape, value) && flow.scope.denies({ subject, value, holds: false }),
    );
    return isUnreachable ? UNKNOWN : shape;
  }

  function evaluate(node: Expression, use: Use, flow: Flow): Shape {
    const shape = read(node, use, flow);
    if (shape) return shape;
    switch (node.kind) {
      case "literal":
        return node.value === undefined ? MISSING : constant(node.value);
      case "list":
        return listShape(union(...node.items.map((item) => evaluate(item, "tested", flow))));
      case "chain":
        return evaluate(node.expression, use, flow);
      case "member":
        evaluate(node.object, node.optional ? "guarded" : "needed", flow);
        evaluate(node.property, "needed", flow);
        return UNKNOWN;
      case "includes":
        return includes(node, flow);
      case "unary":
        if (node.operator === "-" || node.operator === "+") {
          expect("number", node.argument, evaluate(node.argument, "needed", flow));
          return NUMBER;
        }
        evaluate(node.argument, node.operator === "!" ? "tested" : "guarded", flow);
        return node.operator === "!" ? BOOLEAN : TEXT;
      case "binary":
        return binary(node, flow);
      case "logical":
        return logical(node, use, flow);
      default:
        return UNKNOWN;
    }
  }

  const result = evaluate(root, "needed", start);
  expect("boolean", root, result, ' Compare it, as in "x != null".');
  return {
    whenTrue: factsOf(root, true, start.scope),
    whenFalse: factsOf(root, false, start.scope),
  };
}
