// The state paths that a code node reads, through its parameter, destructuring and simple aliases.
import type { AnyNode, Literal } from "acorn";
import { didYouMean, listOf, quote } from "../../base/wording.js";
import { fixedName, isFunction } from "../../language/code.js";
import type { Flow } from "../flow/flow.js";
import { GUARD_ADVICE, readEverything, readPath } from "../flow/reads.js";
import { character, type Site } from "../reporter.js";
import { isIncidental, type Shape, shapeAt, UNKNOWN, valuesOf } from "../shape.js";
import type { Code } from "./declarations.js";

/** A path, with the offset in the code of each step. */
type Steps = { name: string; offset: number }[];

interface CodeRead {
  steps: Steps;
  /** The expression that has the path's value, if one does. */
  expression?: AnyNode;
  /** The code throws, or computes nonsense, when the value is missing. */
  isNeeded?: boolean;
  /** Something that the code tested earlier may keep it from being read. */
  isConditional?: boolean;
  /** The texts that it is compared with. */
  comparedWith?: Literal[];
}

export interface CodeReads {
  /** The shape of each expression that is a state path. */
  shapes: Map<AnyNode, Shape>;
  /** The expressions that are the state itself. */
  whole: Set<AnyNode>;
}

/** The methods of a list that take a callback, and which of its parameters are items. */
const ITEM_PARAMETERS: [RegExp, number[]][] = [
  [/^(map|filter|some|every|find(Last)?(Index)?|flatMap|forEach)$/, [0]],
  [/^reduce(Right)?$/, [1]],
  [/^(sort|toSorted)$/, [0, 1]],
];
const CHANGING_METHODS = /^(push|unshift|splice|pop|shift|fill|assign|defineProperty)$/;
const BRANCHING = /^(If|Switch|Try|While|For\w*)Statement$/;

const nameOf = (steps: Steps) => JSON.stringify(steps.map(({ name }) => name));

/** Every value has `constructor` and the like, although no schema lists them. */
const isInherited = (name: string, owner: Steps) => owner.length > 0 && name in Object.prototype;

export function methodOf(call: AnyNode): string | undefined {
  if (call.type !== "CallExpression" || call.callee.type !== "MemberExpression") return undefined;
  return fixedName(call.callee.property, call.callee.computed);
}

function isAssignedBy(parent: AnyNode | undefined, node: AnyNode): boolean {
  return parent?.type === "AssignmentExpression" && parent.left === node;
}

/** As by `Object.assign(node, ...)`, after which it may have any property. */
function isAddedTo(parent: AnyNode | undefined, node: AnyNode): boolean {
  if (parent?.type !== "CallExpression" || parent.arguments[0] !== node) return false;
  return /^(assign|definePropert(y|ies))$/.test(methodOf(parent) ?? "");
}

/** The texts in an `===` or the like, or in the cases of a `switch`. */
function textsCompared(parent: AnyNode | undefined): Literal[] {
  const isEquality = parent?.type === "BinaryExpression" && /^[=!]=/.test(parent.operator);
  const cases = parent?.type === "SwitchStatement" ? parent.cases.map(({ test }) => test) : [];
  return (isEquality ? [parent.left, parent.right] : cases).filter(
    (side): side is Literal => side?.type === "Literal" && typeof side.value === "string",
  );
}

/** Whether the parent is written for a value that may be missing. */
function guards(parent: AnyNode | undefined, node: AnyNode): boolean {
  if (parent?.type === "LogicalExpression") return parent.operator !== "&&" && parent.left === node;
  if (parent?.type === "UnaryExpression") return parent.operator === "typeof";
  if (parent?.type !== "BinaryExpression") return false;
  return [parent.left, parent.right].some(
    (side) => side.type === "Identifier" && side.name === "undefined",
  );
}

/** The key in `"key" in object`, `Object.hasOwn(object, "key")` or `object.hasOwnProperty("key")`. */
function keySought(
  parent: AnyNode | undefined,
  grandparent: AnyNode | undefined,
): string | undefined {
  if (parent?.type === "BinaryExpression" && parent.operator === "in")
    return fixedName(parent.left, true);
  const call = parent?.type === "MemberExpression" ? grandparent : parent;
  if (call?.type !== "CallExpression" || !methodOf(call)?.startsWith("hasOwn")) return undefined;
  const key = call.arguments.at(-1);
  return key && fixedName(key, true);
}

function needs(parent: AnyNode | undefined, node: AnyNode): boolean {
  if (parent?.type === "BinaryExpression") return /^[-+*/%]/.test(parent.operator);
  if (parent?.type === "ForOfStatement") return true;
  return parent?.type === "MemberExpression" && parent.object === node && !parent.optional;
}

export function collectReads(code: Code): {
  reads: CodeRead[];
  guarded: Set<string>;
  own: Set<string>;
} {
  const reads: CodeRead[] = [];
  const guarded = new Set<string>();
  /** Paths that the code assigns to, and may then read back. */
  const own = new Set<string>();
  const aliases = new Map<AnyNode | undefined, Steps>();
  const firstBranch = code.all.find(({ node }) => BRANCHING.test(node.type))?.node.start;

  function bind(pattern: AnyNode | undefined, steps: Steps, isConditional: boolean): void {
    if (pattern?.type === "Identifier") {
      if (!code.assigned.has(pattern.name)) aliases.set(pattern, steps);
      else if (steps.length === 0) reads.push({ steps });
    } else if (pattern?.type === "ObjectPattern") {
      for (const part of pattern.properties) {
        const name = part.type === "Property" ? fixedName(part.key, part.computed) : undefined;
        if (part.type !== "Property" || name === undefined || isInherited(name, steps)) {
          reads.push({ steps, isConditional });
          continue;
        }
        const longer = [...steps, { name, offset: part.key.start }];
        if (part.value.type === "AssignmentPattern") guarded.add(nameOf(longer));
        reads.push({ steps: longer, isConditional });
        bind(part.value, longer, isConditional);
      }
    } else if (pattern && steps.length === 0) {
      reads.push({ steps });
    }
  }

  /** Follows `s.a.b` outwards from `s`, for as long as the steps are fixed. */
  function follow(start: AnyNode, alias: Steps, outer: AnyNode[]): void {
    const isConditional =
      start.start > (firstBranch ?? Number.POSITIVE_INFINITY) ||
      outer.slice(0, -1).some(isFunction) ||
      outer.some(
        (around) =>
          "test" in around ||
          (around.type === "LogicalExpression" && start.start >= around.right.start),
      );
    let [expression, steps, level] = [start, alias, 0];
    for (let parent = outer[0]; parent; parent = outer[++level]) {
      if (parent.type === "MemberExpression" && parent.object === expression) {
        if (parent.optional) guarded.add(nameOf(steps));
        const name = fixedName(parent.property, parent.computed);
        const call = outer[level + 1];
        if (name === undefined || (call?.type === "CallExpression" && call.callee === parent))
          break;
        if (isInherited(name, steps)) break;
        steps = [...steps, { name, offset: parent.property.start }];
      } else if (parent.type !== "ChainExpression" && parent.type !== "ParenthesizedExpression") {
        break;
      }
      expression = parent;
    }
    const [parent, grandparent] = outer.slice(level);
    const items = [...steps, { name: "0", offset: expression.start }];
    if (guards(parent, expression)) guarded.add(nameOf(steps));
    const sought = keySought(parent, grandparent);
    if (sought !== undefined) guarded.add(nameOf([...steps, { name: sought, offset: 0 }]));
    if (isAssignedBy(parent, expression) || isAddedTo(parent, expression)) own.add(nameOf(steps));
    if (parent?.type === "VariableDeclarator") {
      bind(parent.id, steps, isConditional);
      if (steps.length === 0) return;
    } else if (parent?.type === "ForOfStatement" && parent.left.type === "VariableDeclaration") {
      bind(parent.left.declarations[0]?.id, items, true);
    } else if (grandparent?.type === "CallExpression" && grandparent.callee === parent) {
      const [callback] = grandparent.arguments;
      const method = methodOf(grandparent) ?? "";
      const [, places = []] = ITEM_PARAMETERS.find(([names]) => names.test(method)) ?? [];
      if (steps.length > 0 && callback && isFunction(callback))
        for (const place of places) bind(callback.params[place], items, true);
    }
    const isNeeded = needs(parent, expression);
    reads.push({ steps, expression, isConditional, isNeeded, comparedWith: textsCompared(parent) });
  }

  if (isFunction(code.root)) bind(code.root.params[0], [], false);
  else reads.push({ steps: [] });
  for (const reference of code.references) {
    const alias = aliases.get(code.declarationOf(reference));
    if (alias) follow(reference.node, alias, reference.outer);
  }
  return { reads, guarded, own };
}

/** Code may well guard against a value that cannot come, so only a near miss is an error. */
function checkComparisons(read: CodeRead, declared: Shape, site: Site, { report }: Flow): void {
  const values = valuesOf(declared)?.map(String);
  if (!values || isIncidental(declared)) return;
  for (const { value, start } of read.comparedWith ?? []) {
    if (values.includes(value as string)) continue;
    const hint = didYouMean(value as string, values);
    const subject = quote(read.steps.at(-1)?.name);
    const message = `${subject} is never ${quote(value)}.${hint || ` It is ${listOf(values.map(quote))}.`}`;
    report[hint ? "error" : "warning"]("impossible-comparison", message, character(site, start));
  }
}

export function checkReads(code: Code, site: Site, flow: Flow): CodeReads {
  const { reads, guarded, own } = collectReads(code);
  const found: CodeReads = { shapes: new Map(), whole: new Set() };
  const changesValues = code.all.some(
    ({ node, outer }) =>
      CHANGING_METHODS.test(methodOf(node) ?? "") ||
      (node.type === "MemberExpression" && isAssignedBy(outer[0], node)),
  );
  for (const read of reads) {
    const { steps, expression, isNeeded, isConditional } = read;
    const prefixes = steps.map((_, step) => nameOf(steps.slice(0, step + 1)));
    if (steps.length === 0) {
      readEverything(flow);
      if (expression && !changesValues) found.whole.add(expression);
    }
    if (steps.length === 0 || prefixes.some((prefix) => own.has(prefix))) continue;
    const firstGuard = prefixes.findIndex((prefix) => guarded.has(prefix));
    const expected = firstGuard < 0 ? steps.length : firstGuard;
    const needed = isConditional ? 0 : Math.min(expected, steps.length - (isNeeded ? 0 : 1));
    const path = steps.map(({ name }) => name);
    const offsets = steps.map(({ offset }) => offset);
    const shape = readPath(
      { path, offsets, site, needed, expected, refusesNull: true, advice: GUARD_ADVICE },
      flow,
    );
    const [key = "", ...rest] = path;
    if (read.comparedWith?.length && !changesValues)
      checkComparisons(read, shapeAt(flow.scope.lookup(key).shape, rest), site, flow);
    if (expression) found.shapes.set(expression, isConditional || changesValues ? UNKNOWN : shape);
  }
  return found;
}
