// The state paths that a field reads, with where each step is written in it.
import type { AnyNode } from "acorn";
import { isObject, type Json, type Path } from "../../base/json.js";
import { readCode } from "../../check/code/declarations.js";
import { collectReads } from "../../check/code/reads.js";
import { pathOf } from "../../check/flow/facts.js";
import { pathOffsets } from "../../check/flow/reads.js";
import { parseCode } from "../../language/code.js";
import { type Expression, ParseError, parseCondition } from "../../language/condition-syntax.js";
import type { ReadingField } from "../../language/reads.js";
import { splitPath } from "../../language/state-paths.js";
import { isKeyList, parseTemplate } from "../../language/template.js";
import type { Spelling } from "./occurrence.js";

interface Step {
  name: string;
  offset: number;
  spelling?: Spelling;
}

interface PathRead {
  /** The string that holds the path, within its node. */
  at: Path;
  /** None for the whole state. */
  steps: Step[];
  /** What becomes of the value: it is only `tested`, is `copied` as it is, or is `used` in any other way. */
  use: "tested" | "copied" | "used";
}

function dotted(written: string, start: number): Step[] {
  const path = splitPath(written.replace(/\?$/, ""));
  const offsets = pathOffsets(path, start + (written.startsWith("$.") ? 2 : 0));
  return path.map((name, index) => ({ name, offset: offsets[index] as number }));
}

function inTemplate(template: Json, at: Path): PathRead[] {
  if (Array.isArray(template))
    return template.flatMap((item, index) => inTemplate(item, [...at, index]));
  if (isObject(template))
    return Object.entries(template).flatMap(([key, value]) => inTemplate(value, [...at, key]));
  const parts = typeof template === "string" ? parseTemplate(template) : [];
  return parts
    .filter((part) => typeof part !== "string")
    .map(({ text, offset }) => ({
      at,
      steps: dotted(text.slice(1, -1), offset + 1),
      use: parts.length === 1 ? "copied" : "used",
    }));
}

/** A step of JavaScript at `offset`, which is a bare name or starts `"name"` or `$["name"]`. */
export function scriptStep(text: string, name: string, offset: number, bare: Spelling): Step {
  const [lead] = /^(\$\s*\[\s*)?["']/.exec(text.slice(offset)) ?? [];
  return lead ? { name, offset: offset + lead.length } : { name, offset, spelling: bare };
}

function inCondition(text: string, at: Path): PathRead[] {
  function visit(node: Expression, use: PathRead["use"] = "tested"): PathRead[] {
    const found = pathOf(node);
    if (found) {
      const steps = found.path.map((name, index) =>
        scriptStep(text, name, found.offsets[index] as number, index === 0 ? "variable" : "member"),
      );
      return [{ at, steps, use }];
    }
    const inner = Object.values(node)
      .flat()
      .filter((part): part is Expression => typeof part === "object" && part !== null);
    // A member that is not a plain path may be any of its object's.
    return inner.flatMap((part) => visit(part, node.kind === "member" ? "used" : use));
  }
  return visit(parseCondition(text));
}

/** Whether an expression's value goes no further than a test, or a name whose uses are followed. */
function isOnlyTested(node: AnyNode, [parent, ...outer]: AnyNode[]): boolean {
  if (!parent) return false;
  if ("test" in parent && parent.test === node) return true;
  if (parent.type === "LogicalExpression")
    return (parent.operator === "&&" && parent.left === node) || isOnlyTested(parent, outer);
  return (
    parent.type === "UnaryExpression" ||
    (parent.type === "BinaryExpression" && /^[=!]=/.test(parent.operator))
  );
}

function inCode(text: string, at: Path): PathRead[] {
  const code = readCode(parseCode(text));
  const properties = new Map(
    code.all
      .flatMap(({ node }) => (node.type === "ObjectPattern" ? node.properties : []))
      .flatMap((part) =>
        part.type === "Property" ? [[part.key.start, part.shorthand] as const] : [],
      ),
  );
  const outerOf = new Map(code.all.map(({ node, outer }) => [node, outer]));
  const reads = collectReads(code).reads.map(
    ({ steps, expression }): PathRead => ({
      at,
      steps: steps.map(({ name, offset }) => {
        const isShorthand = properties.get(offset);
        return scriptStep(
          text,
          name,
          offset,
          isShorthand === undefined ? "member" : isShorthand ? "shorthand" : "property",
        );
      }),
      use:
        steps.length > 0 && expression && isOnlyTested(expression, outerOf.get(expression) ?? [])
          ? "tested"
          : "used",
    }),
  );
  // An alias of the state is followed only from its declaration on, but a closure may use it earlier.
  const aliases = code.all.flatMap(({ node }) =>
    node.type === "VariableDeclarator" && node.init?.type === "Identifier" ? [node.id] : [],
  );
  const isIndirect = code.references.some((reference) => {
    const { name, start } = reference.node;
    const alias = aliases.find((id) => id === code.declarationOf(reference));
    return name === "arguments" || name === "eval" || (alias !== undefined && start < alias.start);
  });
  return isIndirect ? [...reads, { at, steps: [], use: "used" }] : reads;
}

/** A field that does not parse reads nothing. */
export function pathReads({ path: at, syntax, value }: ReadingField): PathRead[] {
  try {
    switch (syntax) {
      case "path":
        return [{ at, steps: dotted(String(value), 0), use: "tested" }];
      case "condition":
        return inCondition(String(value), at);
      case "code":
        return inCode(String(value), at);
      case "projection":
        if (!isKeyList(value)) return inTemplate(value, at);
        return value.map((key, index) => ({
          at: [...at, index],
          steps: dotted(key, 0),
          use: "copied",
        }));
      default:
        return inTemplate(value, at);
    }
  } catch (error) {
    if (error instanceof ParseError) return [];
    throw error;
  }
}
