import { quote } from "../../base/wording.js";
import { fixedName, parseCode, returnedExpressions, returnsObjects } from "../../language/code.js";
import type { CodeNode } from "../../language/definition.js";
import { parseOrReport } from "../flow/conditions.js";
import { checkFit } from "../flow/fit.js";
import type { Flow } from "../flow/flow.js";
import { assumeAnything, writeKey } from "../flow/reads.js";
import { at, character, type Site } from "../reporter.js";
import {
  type Fields,
  isAbsent,
  isKnown,
  keysOf,
  listsKey,
  MISSING,
  type Shape,
  UNKNOWN,
  union,
} from "../shape.js";
import { type Code, readCode } from "./declarations.js";
import { checkNames } from "./names.js";
import { checkReads } from "./reads.js";
import { overlay, returnedShape } from "./shape.js";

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
  if (!isKnown(value) && !isKnown(literal)) flow.scope.forgetTypes();
  for (const key of new Set([...keysOf(value), ...keysOf(literal)])) {
    const from = (shape: Shape) =>
      union(...shape.map((form) => (form.kind === "object" ? form.property(key) : MISSING)));
    const isPromised = listsKey(objects, key);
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
  if (!root) return assumeAnything(node, flow);
  const code = readCode(root);
  checkNames(code, site, flow);
  checkReturns(code, site, flow);
  const reads = checkReads(code, site, flow);
  const returned = returnedShape(code, reads, false);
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
    const property = code.all.findLast(
      ({ node: part, outer }) =>
        part.type === "Property" &&
        outer[0]?.type === "ObjectExpression" &&
        fixedName(part.key, part.computed) === key,
    );
    return property ? character(site, property.node.start) : site;
  };
  const merged = returnedShape(code, reads, true);
  merge(node, value === returned ? merged : value, merged, siteOf, flow);
  return value;
}
