// Parses a condition into the closed subset of JavaScript that the engine evaluates.
import { type AnyNode, parseExpressionAt, tokenizer } from "acorn";
import { LIMITS } from "../base/limits.js";
import { memoize } from "../base/memoize.js";

const UNARY = ["!", "-", "+", "typeof"] as const;
const BINARY = [
  "+",
  "-",
  "*",
  "/",
  "%",
  "**",
  "<",
  "<=",
  ">",
  ">=",
  "==",
  "!=",
  "===",
  "!==",
] as const;

type UnaryOperator = (typeof UNARY)[number];
export type BinaryOperator = (typeof BINARY)[number];

/** `start` and `end` are offsets in the condition's text. */
export type Expression = { start: number; end: number } & (
  | { kind: "literal"; value: string | number | boolean | null | undefined }
  | { kind: "list"; items: Expression[] }
  | { kind: "key"; name: string }
  | { kind: "member"; object: Expression; property: Expression; optional: boolean }
  | { kind: "includes"; object: Expression; argument: Expression; optional: boolean }
  /** How far a `?.` inside it cuts the evaluation short. */
  | { kind: "chain"; expression: Expression }
  | { kind: "unary"; operator: UnaryOperator; argument: Expression }
  | { kind: "binary"; operator: BinaryOperator; left: Expression; right: Expression }
  | { kind: "logical"; operator: "&&" | "||" | "??"; left: Expression; right: Expression }
);

/** Code or a condition that does not parse. */
export class ParseError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/**
 * Parses text that must be exactly one JavaScript expression, with at most a `;` after it. The checker,
 * the engine and each edit in an editor ask for the same texts, and share the trees.
 */
export const parseJavaScript = memoize((text): AnyNode => {
  const options = { ecmaVersion: 2024, preserveParens: true } as const;
  try {
    const expression = parseExpressionAt(text, 0, options);
    const after = text.slice(expression.end);
    // Making a tokenizer costs as much as parsing a short expression.
    const rest = after.trim() ? [...tokenizer(after, options)] : [];
    const extra = rest[0]?.type.label === ";" ? rest[1] : rest[0];
    if (extra)
      throw new ParseError("Unexpected text after the expression", expression.end + extra.start);
    return expression;
  } catch (error) {
    if (error instanceof RangeError) throw new ParseError("Nested too deeply", 0);
    if (!(error instanceof SyntaxError)) throw error;
    throw new ParseError(
      error.message.replace(/ \(\d+:\d+\)$/, ""),
      (error as { pos?: number }).pos ?? 0,
    );
  }
});

function isOneOf<T extends string>(options: readonly T[], value: string): value is T {
  return (options as readonly string[]).includes(value);
}

const WORD_OPERATORS: Record<string, string> = { and: "&&", or: "||", not: "!" };

/** Python and SQL write these operators as words. The parser stops at "and" or "or", and just after "not". */
function parseWithoutWords(text: string): AnyNode {
  try {
    return parseJavaScript(text);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    for (const { 0: whole, 1: word = "", index } of text.matchAll(/\b(and|or|not)\b\s*/gi)) {
      const operator = WORD_OPERATORS[word.toLowerCase()];
      if (error.offset === (operator === "!" ? index + whole.length : index))
        throw new ParseError(
          `A condition is JavaScript: for "${word}", write "${operator}"`,
          index,
        );
    }
    throw error;
  }
}

export function parseCondition(text: string): Expression {
  if (text.length > LIMITS.conditionLength) {
    throw new ParseError(
      `A condition may have ${LIMITS.conditionLength} characters. Use a code node`,
      0,
    );
  }

  function convert(node: AnyNode): Expression {
    const { start, end } = node;
    switch (node.type) {
      case "ParenthesizedExpression":
        return convert(node.expression);
      case "Literal":
        if (node.regex || node.bigint) break;
        return {
          start,
          end,
          kind: "literal",
          value: node.value as string | number | boolean | null,
        };
      case "Identifier":
        if (node.name === "$")
          throw new ParseError('"$" is only for naming a key, as in $["odd-key"]', node.start);
        return node.name === "undefined"
          ? { start, end, kind: "literal", value: undefined }
          : { start, end, kind: "key", name: node.name };
      case "ArrayExpression":
        if (node.elements.includes(null)) break;
        return {
          start,
          end,
          kind: "list",
          items: node.elements.map((item) => convert(item as AnyNode)),
        };
      case "ChainExpression":
        return { start, end, kind: "chain", expression: convert(node.expression) };
      case "MemberExpression": {
        const { object, property, computed, optional } = node;
        const step: Expression =
          !computed && property.type === "Identifier"
            ? { kind: "literal", value: property.name, start: property.start, end: property.end }
            : convert(property);
        if (object.type === "Identifier" && object.name === "$" && step.kind === "literal") {
          return { start, end, kind: "key", name: String(step.value) };
        }
        return { start, end, kind: "member", object: convert(object), property: step, optional };
      }
      case "CallExpression": {
        const {
          callee,
          arguments: [argument, ...others],
        } = node;
        if (callee.type !== "MemberExpression" || callee.computed || !argument || others.length > 0)
          break;
        if (callee.property.type !== "Identifier" || callee.property.name !== "includes") break;
        return {
          start,
          end,
          kind: "includes",
          object: convert(callee.object),
          argument: convert(argument),
          optional: callee.optional,
        };
      }
      case "UnaryExpression":
        if (!isOneOf(UNARY, node.operator)) break;
        return {
          start,
          end,
          kind: "unary",
          operator: node.operator,
          argument: convert(node.argument),
        };
      case "BinaryExpression":
        if (!isOneOf(BINARY, node.operator)) break;
        return {
          start,
          end,
          kind: "binary",
          operator: node.operator,
          left: convert(node.left),
          right: convert(node.right),
        };
      case "LogicalExpression":
        return {
          start,
          end,
          kind: "logical",
          operator: node.operator,
          left: convert(node.left),
          right: convert(node.right),
        };
      case "AssignmentExpression":
        throw new ParseError('A condition cannot assign. To compare, write "=="', node.left.end);
      case "ObjectExpression":
        throw new ParseError(
          "A condition is not a template: name the key without braces",
          node.start,
        );
    }
    throw new ParseError(
      `A condition cannot use \`${text.slice(node.start, node.end)}\`. Compute it in a code node`,
      node.start,
    );
  }

  return convert(parseWithoutWords(text));
}
