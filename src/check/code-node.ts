// What a code node returns and writes, from the literals in its text and from its `out`.
import type { AnyNode, CallExpression, ObjectExpression } from "acorn";
import {
  fixedName,
  parseCode,
  returnedExpressions,
  returnsObjects,
  withoutParentheses,
} from "../language/code.js";
import type { CodeNode } from "../language/definition.js";
import { quote } from "../language/wording.js";
import { type Code, checkNames, readCode } from "./code-names.js";
import { type CodeReads, checkReads, methodOf } from "./code-reads.js";
import { parseOrReport } from "./conditions.js";
import { checkFit } from "./fit.js";
import { type Flow, writeKey } from "./reads.js";
import { at, character, type Site } from "./reporter.js";
import {
  BOOLEAN,
  cannotBe,
  constant,
  type Fields,
  isAbsent,
  isNothing,
  isOpen,
  keysOf,
  lengthOf,
  listShape,
  MISSING,
  NUMBER,
  objectShape,
  type Shape,
  TEXT,
  UNKNOWN,
  union,
} from "./shape.js";

const TEXT_OR_NUMBER = union(TEXT, NUMBER);
const RESULTS: [RegExp, Shape][] = [
  [/^(String|join|trim\w*|to\w+Case|toFixed|toString|replace\w*|repeat|pad\w+|stringify)$/, TEXT],
  [/^(Number|parseInt|parseFloat|indexOf|findIndex|round|floor|ceil|min|max|abs)$/, NUMBER],
  [/^(Boolean|includes|some|every|startsWith|endsWith|test|isArray)$/, BOOLEAN],
  [/^(split|flat|flatMap|keys|values|entries|from)$/, listShape(UNKNOWN)],
];

/** With `merging`, the state inside a returned object adds nothing: it is there already. */
function returnedShape(code: Code, reads: CodeReads, merging: boolean): Shape {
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
        const items = union(...node.elements.map((item) => shapeOf(item as AnyNode)));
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

  const returned = returnedExpressions(code.root) ?? [];
  return returned.length > 0 ? union(...returned.map((node) => shapeOf(node, merging))) : UNKNOWN;
}

/** The key's shape after a write that may turn out to be absent. */
function overlay(written: Shape, before: Shape): Shape {
  return written.some(isAbsent)
    ? union(
        written.filter((form) => !isAbsent(form)),
        before,
      )
    : written;
}

function checkReturns({ root, all }: Code, site: Site, { report }: Flow): void {
  const neverEnds = all.some(({ node }) => /^(Throw|While|DoWhile|For)Statement$/.test(node.type));
  if (returnedExpressions(root)?.length !== 0 || neverEnds) return;
  const label = all.find(({ node }) => node.type === "LabeledStatement")?.node;
  if (label) {
    const message = "These braces are a block, so the code returns nothing. Write s => ({ ... }).";
    report.error("returns-nothing", message, character(site, label.start));
  } else {
    report.warning("returns-nothing", 'This code has no "return", so the node will fail.', site);
  }
}

/** `literal` is what the text shows, which may name keys that `out` does not. */
function merge(
  node: CodeNode,
  value: Shape,
  literal: Shape,
  siteOf: (key: string) => Site,
  flow: Flow,
): void {
  const isKnown = (shape: Shape) => shape.every((form) => form.kind !== "unknown" && !isOpen(form));
  const objects = value.filter((form): form is Fields => form.kind === "object");
  const others = value.filter((form) => form.kind !== "object" && !isAbsent(form));
  const before = (key: string) =>
    flow.scope
      .lookup(key)
      .shape.map((form) =>
        isAbsent(form)
          ? { kind: form.kind, cause: `${quote(node.label)} does not always return it` }
          : form,
      );
  if (!isKnown(value) && !isKnown(literal)) flow.scope.blur();
  for (const key of new Set([...keysOf(value), ...keysOf(literal)])) {
    const from = (shape: Shape) =>
      union(...shape.map((form) => (form.kind === "object" ? form.property(key) : MISSING)));
    const isPromised = keysOf(objects).includes(key);
    const isCertain = isKnown(literal) && !from(literal).some(isAbsent);
    const written = from(isPromised ? value : literal).filter(
      (form) => !(isCertain && isAbsent(form)),
    );
    if (key.includes("$")) {
      const message = `Code cannot write ${quote(key)}: keys with "$" belong to the engine.`;
      flow.report.error("reserved-key", message, siteOf(key));
    } else {
      writeKey(flow, key, overlay(written, before(key)), siteOf(key), {
        sometimes: written.some(isAbsent),
      });
    }
  }
  if (others.length === 0) return;
  const sometimes = objects.length > 0 || !isKnown(others);
  const shape = sometimes
    ? union(
        others,
        before(node.label).filter(() => isKnown(others)),
      )
    : others;
  writeKey(flow, node.label, shape, at(node, "label"), { sometimes });
}

/** Whether a caught failure leaves the node's key alone, as the engine decides it. */
export function plainlyMerges(node: CodeNode, flow: Flow): boolean {
  const root = parseOrReport(parseCode, node.code, "invalid-code", at(node, "code"), flow);
  return node.as === undefined && root !== undefined && returnsObjects(root);
}

export function checkCode(node: CodeNode, flow: Flow): Shape {
  const site = at(node, "code");
  const root = parseOrReport(parseCode, node.code, "invalid-code", site, flow);
  const code = root && readCode(root);
  let [returned, merged] = [UNKNOWN, UNKNOWN];
  if (code) {
    checkNames(code, site, flow);
    checkReturns(code, site, flow);
    const reads = checkReads(code, site, flow);
    [returned, merged] = [returnedShape(code, reads, false), returnedShape(code, reads, true)];
  }
  const promised = node.out === undefined ? UNKNOWN : flow.shapeOf(node.out);
  checkFit(
    returned,
    promised,
    { subject: "What this code returns", severity: "warning" },
    site,
    flow,
  );
  const value = promised.some(({ kind }) => kind === "unknown") ? returned : promised;
  if (node.as !== undefined) {
    writeKey(
      flow,
      node.as,
      value.every(isAbsent) ? UNKNOWN : value.filter((form) => !isAbsent(form)),
      at(node, "as"),
    );
    return value;
  }
  const siteOf = (key: string): Site => {
    const property = code?.all.findLast(
      ({ node: part, outer }) =>
        part.type === "Property" &&
        outer[0]?.type === "ObjectExpression" &&
        fixedName(part.key, part.computed) === key,
    );
    return property ? character(site, property.node.start) : site;
  };
  merge(node, value === returned ? merged : value, merged, siteOf, flow);
  return value;
}
