// The shape of what code returns, as far as its literals, its reads and well-known methods tell.
import type { AnyNode, CallExpression, ObjectExpression } from "acorn";
import { fixedName, returnedExpressions, withoutParentheses } from "../../language/code.js";
import {
  BOOLEAN,
  cannotBe,
  constant,
  isAbsent,
  isNothing,
  isOpen,
  lengthOf,
  listShape,
  MISSING,
  NUMBER,
  objectShape,
  type Shape,
  TEXT,
  UNKNOWN,
  union,
} from "../shape.js";
import type { Code } from "./declarations.js";
import { type CodeReads, methodOf } from "./reads.js";

const TEXT_OR_NUMBER = union(TEXT, NUMBER);
const RESULTS: [RegExp, Shape][] = [
  [/^(String|join|trim\w*|to\w+Case|toFixed|toString|replace\w*|repeat|pad\w+|stringify)$/, TEXT],
  [/^(Number|parseInt|parseFloat|indexOf|findIndex|round|floor|ceil|min|max|abs)$/, NUMBER],
  [/^(Boolean|includes|some|every|startsWith|endsWith|test|isArray)$/, BOOLEAN],
  [/^(split|flat|flatMap|keys|values|entries|from)$/, listShape(UNKNOWN)],
];

/** With `merging`, the state inside a returned object adds nothing: it is there already. */
export function returnedShape(
  code: Code,
  reads: CodeReads,
  merging: boolean,
  returned = returnedExpressions(code.root) ?? [],
): Shape {
  // Code that defines methods of its own may give the usual names another meaning.
  const hasMethods = code.all.some(
    ({ node }) =>
      node.type === "MethodDefinition" ||
      (node.type === "Property" && /Function/.test(node.value.type)),
  );

  function ofCall(call: CallExpression): Shape {
    const { callee } = call;
    const isBuiltIn =
      callee.type === "Identifier" &&
      /^(String|Number|Boolean|parse(Int|Float))$/.test(callee.name);
    const name = hasMethods ? "" : isBuiltIn ? callee.name : (methodOf(call) ?? "");
    if (
      callee.type === "MemberExpression" &&
      /^(map|filter|sort|toSorted|reverse|slice)$/.test(name)
    ) {
      const owner = shapeOf(callee.object);
      const { min, max } = lengthOf(owner);
      const list = listShape(UNKNOWN, {
        min: name === "filter" || name === "slice" ? 0 : min,
        max,
      });
      return name === "slice" && !cannotBe(owner, "string") ? union(list, TEXT) : list;
    }
    return RESULTS.find(([names]) => names.test(name))?.[1] ?? UNKNOWN;
  }

  function ofObject({ properties }: ObjectExpression, isMerged: boolean): Shape {
    const known = new Map<string, Shape>();
    let rest = MISSING;
    for (const part of properties) {
      const name = part.type === "Property" ? fixedName(part.key, part.computed) : undefined;
      if (part.type === "Property" && name !== undefined) {
        known.set(name, part.kind === "init" ? shapeOf(part.value) : UNKNOWN);
        continue;
      }
      if (part.type === "SpreadElement" && isMerged && reads.whole.has(part.argument)) continue;
      const [spread, ...others] = part.type === "SpreadElement" ? shapeOf(part.argument) : UNKNOWN;
      if (spread?.kind === "object" && others.length === 0 && !isOpen(spread)) {
        for (const key of spread.keys)
          known.set(key, overlay(spread.property(key), known.get(key) ?? rest));
      } else {
        rest = UNKNOWN;
        for (const key of known.keys()) known.set(key, UNKNOWN);
      }
    }
    return objectShape(known, rest);
  }

  function shapeOf(written: AnyNode, isMerged = false): Shape {
    const node = withoutParentheses(written);
    if (reads.whole.has(written) || reads.whole.has(node))
      return objectShape({}, isMerged ? MISSING : UNKNOWN);
    const read = reads.shapes.get(written) ?? reads.shapes.get(node);
    if (read) return read;
    switch (node.type) {
      case "Literal":
        return node.regex || node.bigint ? UNKNOWN : constant(node.value as string);
      case "TemplateLiteral":
        return TEXT;
      case "ObjectExpression":
        return ofObject(node, isMerged);
      case "ArrayExpression": {
        const { length } = node.elements;
        if (node.elements.some((item) => !item || item.type === "SpreadElement"))
          return listShape(UNKNOWN);
        const items = union(node.elements.flatMap((item) => shapeOf(item as AnyNode)));
        return listShape(items.length > 0 ? items : UNKNOWN, { min: length, max: length });
      }
      case "ConditionalExpression":
        return union(shapeOf(node.consequent), shapeOf(node.alternate));
      case "LogicalExpression":
        if (node.operator === "&&") return UNKNOWN;
        return union(
          shapeOf(node.left).filter((form) => !isNothing(form)),
          shapeOf(node.right),
        );
      case "BinaryExpression":
        if (/^([=!]=|[<>]=?$|in)/.test(node.operator)) return BOOLEAN;
        return node.operator === "+" ? TEXT_OR_NUMBER : NUMBER;
      case "UnaryExpression":
        return { "!": BOOLEAN, "-": NUMBER, typeof: TEXT }[node.operator as string] ?? UNKNOWN;
      case "CallExpression":
        return ofCall(node);
      default:
        return UNKNOWN;
    }
  }

  return returned.length > 0 ? union(returned.flatMap((node) => shapeOf(node, merging))) : UNKNOWN;
}

/** The key's shape after a write that may turn out to be absent. */
export function overlay(written: Shape, before: Shape): Shape {
  return written.some(isAbsent)
    ? union(
        written.filter((form) => !isAbsent(form)),
        before,
      )
    : written;
}
