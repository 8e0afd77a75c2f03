// What nodes read from the state, as far as their text tells.
import { isObject, type Json, type Path } from "../base/json.js";
import { keysRead, parseCode } from "./code.js";
import { type Expression, parseCondition } from "./condition-syntax.js";
import type { Node } from "./definition.js";
import { type Syntax, traitsOf } from "./kinds.js";
import { checksOf, isAssertion } from "./nodes.js";
import { splitPath } from "./state-paths.js";
import { type Placeholder, parseTemplate, projectionTemplate } from "./template.js";

/** A field that reads the state. */
export interface ReadingField {
  /** Where it is written in its node. */
  path: Path;
  syntax: Syntax;
  value: Json;
}

/** The fields that are particular to the node's kind. */
export function ownReadingFields(node: Node): ReadingField[] {
  return Object.entries(traitsOf(node).reads).flatMap(([field, syntax]) => {
    const value = (node as unknown as Record<string, Json | undefined>)[field];
    return value === undefined ? [] : [{ path: [field], syntax, value }];
  });
}

/** Those, with the node's `when`, `requires` and assertions. The nodes inside it have their own. */
export function readingFields(node: Node): ReadingField[] {
  const fields: ReadingField[] = [];
  const add = (path: Path, syntax: Syntax, value: Json | undefined): void => {
    if (value !== undefined) fields.push({ path, syntax, value });
  };
  add(["when"], "condition", node.when);
  for (const [index, path] of (node.requires ?? []).entries()) {
    add(["requires", index], "path", path);
  }
  fields.push(...ownReadingFields(node));
  const checks = "verify" in node ? ["verify", "checks"] : ["checks"];
  for (const [index, check] of checksOf(node).entries()) {
    if (!isAssertion(check)) continue;
    add([...checks, index, "assert"], "condition", check.assert);
    add([...checks, index, "feedback"], "template", check.feedback);
  }
  return fields;
}

function placeholdersIn(template: Json): Placeholder[] {
  if (typeof template === "string") {
    return parseTemplate(template).filter((part) => typeof part !== "string");
  }
  const holdsOthers = Array.isArray(template) || isObject(template);
  return holdsOthers ? Object.values(template).flatMap(placeholdersIn) : [];
}

function keysInCondition(expression: Expression): string[] {
  switch (expression.kind) {
    case "literal":
      return [];
    case "key":
      return [expression.name];
    case "list":
      return expression.items.flatMap(keysInCondition);
    case "member":
      return [expression.object, expression.property].flatMap(keysInCondition);
    case "includes":
      return [expression.object, expression.argument].flatMap(keysInCondition);
    case "chain":
      return keysInCondition(expression.expression);
    case "unary":
      return keysInCondition(expression.argument);
    case "binary":
    case "logical":
      return [expression.left, expression.right].flatMap(keysInCondition);
  }
}

/** The paths that a template, a projection or a `requires` names. Code and conditions have none. */
export function pathsIn({ syntax, value }: ReadingField): string[][] {
  if (syntax === "code" || syntax === "condition") return [];
  if (syntax === "path") return [splitPath(value as string)];
  const template = syntax === "projection" ? projectionTemplate(value) : value;
  return placeholdersIn(template).map(({ path }) => path);
}

/** Undefined stands for the whole state. */
function keysIn(field: ReadingField): (string | undefined)[] {
  const { syntax, value } = field;
  switch (syntax) {
    case "condition":
      return keysInCondition(parseCondition(value as string));
    case "code":
      return keysRead(parseCode(value as string)) ?? [undefined];
    default:
      return pathsIn(field).map(([key]) => key);
  }
}

/** The top-level keys that the fields can read, or undefined if that may be any of them. */
export function keysReadBy(fields: ReadingField[]): string[] | undefined {
  const keys = fields.flatMap(keysIn);
  return keys.every((key) => key !== undefined) ? [...new Set(keys)] : undefined;
}
