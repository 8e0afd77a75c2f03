// What the text of a code node tells without running it.
import type { AnyNode, Function as FunctionNode, Identifier } from "acorn";
import { ancestor } from "acorn-walk";
import { ParseError, parseJavaScript } from "./condition-syntax.js";

export function withoutParentheses(node: AnyNode): AnyNode {
  return node.type === "ParenthesizedExpression" ? withoutParentheses(node.expression) : node;
}

export function isFunction(node: AnyNode): node is AnyNode & FunctionNode {
  return ["ArrowFunctionExpression", "FunctionExpression", "FunctionDeclaration"].includes(
    node.type,
  );
}

/**
 * Parses a code node: an expression that gives a function. That is nearly always a function itself,
 * but may be a call that builds one.
 */
export function parseCode(code: string): AnyNode {
  const expression = withoutParentheses(parseJavaScript(code));
  if (isFunction(expression) && (expression.async || expression.generator)) {
    throw new ParseError(
      "Code is a plain synchronous function. Use a tool for anything that waits",
      expression.start,
    );
  }
  if (!isFunction(expression) && expression.type !== "CallExpression") {
    throw new ParseError(
      "Code must be a function of the state, such as s => ({ total: s.a + s.b })",
      expression.start,
    );
  }
  return expression;
}

/** Undefined if the code does not parse, which the checker reports. */
export function tryParseCode(code: string): AnyNode | undefined {
  try {
    return parseCode(code);
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}

/** The name in `object.name`, `object["name"]` or `{ name: ... }`, if it is fixed. */
export function fixedName(key: AnyNode, computed: boolean): string | undefined {
  if (key.type === "Literal") return String(key.value);
  return key.type === "Identifier" && !computed ? key.name : undefined;
}

/** The variables that a pattern declares or assigns to. */
export function namesIn(pattern: AnyNode | null | undefined): Identifier[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern];
    case "ObjectPattern":
      return pattern.properties.flatMap((part) =>
        namesIn(part.type === "Property" ? part.value : part),
      );
    case "ArrayPattern":
      return pattern.elements.flatMap(namesIn);
    case "RestElement":
      return namesIn(pattern.argument);
    case "AssignmentPattern":
      return namesIn(pattern.left);
    default:
      return [];
  }
}

function destructuredKeys(pattern: AnyNode): (string | undefined)[] {
  if (pattern.type !== "ObjectPattern") return [undefined];
  return pattern.properties.map((property) =>
    property.type === "Property" ? fixedName(property.key, property.computed) : undefined,
  );
}

/**
 * The state keys that the code can read, or undefined if that cannot be told. Only these cross into
 * the sandbox, so naming too many costs time and naming too few would be wrong.
 */
export function keysRead(code: AnyNode): string[] | undefined {
  if (!isFunction(code)) return undefined;
  const [parameter] = code.params;
  const state = parameter?.type === "Identifier" ? parameter.name : undefined;
  const keys = parameter && !state ? destructuredKeys(parameter) : [];
  ancestor(code, {
    Identifier(node, _, ancestors) {
      if (node.name === "arguments" || node.name === "eval") keys.push(undefined);
      if (node.name !== state) return;
      const [grandparent, parent] = ancestors.slice(-3, -1) as AnyNode[];
      if (parent?.type === "MemberExpression" && parent.object === node) {
        const isMethodCall =
          grandparent?.type === "CallExpression" && grandparent.callee === parent;
        keys.push(isMethodCall ? undefined : fixedName(parent.property, parent.computed));
      } else if (parent?.type === "VariableDeclarator") {
        keys.push(...destructuredKeys(parent.id));
      } else {
        keys.push(undefined);
      }
    },
  });
  return keys.includes(undefined) ? undefined : [...new Set(keys as string[])];
}

/** The expressions that the function itself returns, with both sides of each `? :`. */
export function returnedExpressions(code: AnyNode): AnyNode[] | undefined {
  if (!isFunction(code)) return undefined;
  const alternatives = (written: AnyNode): AnyNode[] => {
    const node = withoutParentheses(written);
    return node.type === "ConditionalExpression"
      ? [node.consequent, node.alternate].flatMap(alternatives)
      : [node];
  };
  if (code.body.type !== "BlockStatement") return alternatives(code.body);
  const returned: AnyNode[] = [];
  ancestor(code.body, {
    ReturnStatement(node, _, ancestors) {
      if (node.argument && !(ancestors as AnyNode[]).some(isFunction))
        returned.push(...alternatives(node.argument));
    },
  });
  return returned;
}

/** Whether the code plainly returns objects. Without `as` they are merged, so it has no key of its own. */
export function returnsObjects(code: AnyNode): boolean {
  const returned = returnedExpressions(code) ?? [];
  return returned.length > 0 && returned.every((node) => node.type === "ObjectExpression");
}
