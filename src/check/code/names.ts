// The names that a code node uses and the sandbox lacks.
import type { AnyNode } from "acorn";
import { didYouMean, quote } from "../../base/wording.js";
import { fixedName } from "../../language/code.js";
import type { Flow } from "../flow/flow.js";
import { character, type Site } from "../reporter.js";
import type { Code, Occurrence } from "./declarations.js";

export const SANDBOX_GLOBALS = new Set(
  `AggregateError Array ArrayBuffer AsyncDisposableStack BigInt BigInt64Array BigUint64Array
  Boolean DOMException DataView Date DisposableStack Error EvalError FinalizationRegistry
  Float16Array Float32Array Float64Array Function Infinity Int16Array Int32Array Int8Array
  InternalError Iterator JSON Map Math NaN Number Object Promise Proxy RangeError ReferenceError
  Reflect RegExp Set SharedArrayBuffer String SuppressedError Symbol SyntaxError TypeError
  URIError URL URLSearchParams Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet atob
  btoa decodeURI decodeURIComponent encodeURI encodeURIComponent escape eval globalThis isFinite
  isNaN parseFloat parseInt queueMicrotask structuredClone undefined unescape`.split(/\s+/),
);

/** How a use of `Date` or `Math` reads the clock or draws a random number, if it does. */
function impureUse(name: string, [parent]: AnyNode[], node: AnyNode): string | undefined {
  if (parent?.type === "MemberExpression" && parent.object === node) {
    const use = `${name}.${fixedName(parent.property, parent.computed)}`;
    return use === "Date.now" || use === "Math.random" ? `${use}()` : undefined;
  }
  if (name !== "Date" || !parent || !("callee" in parent) || parent.callee !== node)
    return undefined;
  if (parent.type === "CallExpression") return "Date()";
  return parent.arguments.length === 0 ? "new Date()" : undefined;
}

/** The methods that follow no language's rules unless given a locale, and where that argument is. */
const LOCALE_ARGUMENT = new Map([
  ["localeCompare", 1],
  ["toLocaleString", 0],
  ["toLocaleDateString", 0],
  ["toLocaleTimeString", 0],
]);

function checkLocale(node: AnyNode, site: Site, report: Flow["report"]): void {
  if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return;
  const { property, computed } = node.callee;
  const method = fixedName(property, computed) ?? "";
  if (node.arguments.length !== LOCALE_ARGUMENT.get(method)) return;
  const example = `${method}(${method === "localeCompare" ? "other, " : ""}"en-US")`;
  const message = `The sandbox has no default locale, so ${method} follows no language's rules. Name one, as in ${example}.`;
  report.warning("not-in-sandbox", message, character(site, property.start));
}

export function checkNames(code: Code, site: Site, { report, scope }: Flow): void {
  const free = code.references.filter((reference) => !code.declarationOf(reference));
  const isTypeof = (parent?: AnyNode) =>
    parent?.type === "UnaryExpression" && parent.operator === "typeof";
  const tested = new Set(
    free.filter(({ outer }) => isTypeof(outer[0])).map(({ node }) => node.name),
  );
  const mayDefineGlobals = free.some(
    ({ node }) => node.name === "globalThis" || node.name === "eval",
  );

  function unavailable(message: string, { node, outer }: Occurrence): void {
    const isCaught = outer.some(({ type }) => type === "TryStatement");
    const severity = isCaught || mayDefineGlobals ? "warning" : "error";
    report[severity]("not-in-sandbox", message, character(site, node.start));
  }

  function hintFor(name: string): string {
    if (scope.lookup(name).shape.some(({ kind }) => kind !== "missing" && kind !== "presumed")) {
      return ` The state is the function's argument, as in s => s.${name}.`;
    }
    if (/^(s|state|input)$/.test(name))
      return ` The state is the function's argument, as in ${name} => ${name}.key.`;
    const declared = code.all.flatMap(({ node }) =>
      node.type === "Identifier" ? [node.name] : [],
    );
    return (
      didYouMean(name, [...declared, ...SANDBOX_GLOBALS]) ||
      " Code has plain JavaScript and no I/O."
    );
  }

  for (const reference of free) {
    const { name } = reference.node;
    const impure = impureUse(name, reference.outer, reference.node);
    if (impure) {
      const advice = "Pass the value in as input, or get it from a tool.";
      unavailable(
        `The sandbox has no clock or randomness, so ${impure} fails. ${advice}`,
        reference,
      );
    } else if (
      !SANDBOX_GLOBALS.has(name) &&
      !tested.has(name) &&
      !code.assigned.has(name) &&
      name !== "arguments"
    ) {
      unavailable(`${quote(name)} is not defined in the sandbox.${hintFor(name)}`, reference);
    }
  }
  for (const { node } of code.all) checkLocale(node, site, report);
  for (const found of code.all.filter(({ node }) => node.type === "ImportExpression")) {
    unavailable("Code cannot import. Use a tool for anything that needs a library.", found);
  }
}
