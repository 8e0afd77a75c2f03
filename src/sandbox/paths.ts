// Cuts the state down to the paths that code reads, as all that QuickJS is sent must be copied.
import type { AnyNode } from "acorn";
import { ancestor } from "acorn-walk";
import { isObject, type Json, type JsonObject, setOwn } from "../base/json.js";
import { fixedName, isFunction, keysRead } from "../language/code.js";

/** Each is read whole. The empty path is the whole state. */
export type Paths = string[][];

/** Whether the member is called as a method or written to, either of which uses its object. */
function usesObject(member: AnyNode, parent: AnyNode | undefined): boolean {
  switch (parent?.type) {
    case "CallExpression":
      return parent.callee === member;
    case "AssignmentExpression":
    case "ForInStatement":
    case "ForOfStatement":
      return parent.left === member;
    case "UnaryExpression":
      return parent.operator === "delete";
    default:
      return parent?.type === "UpdateExpression" || parent?.type === "TaggedTemplateExpression";
  }
}

/** The fixed names that follow a variable. `outer` starts with the variable and goes outwards. */
function namesAfter(outer: AnyNode[]): string[] {
  const names: string[] = [];
  let [inner] = outer as [AnyNode];
  if (outer.some(({ type }) => type.endsWith("Pattern"))) return names;
  for (const node of outer.slice(1)) {
    if (node.type === "MemberExpression" && node.object === inner) {
      const name = fixedName(node.property, node.computed);
      if (name === undefined) break;
      names.push(name);
    } else if (node.type !== "ChainExpression" && node.type !== "ParenthesizedExpression") {
      if (usesObject(inner, node)) names.pop();
      break;
    }
    inner = node;
  }
  return names;
}

/** Another variable of the same name only adds paths, which costs time but is never wrong. */
export function pathsRead(code: AnyNode): Paths {
  const parameter = isFunction(code) && keysRead(code) && code.params[0];
  if (!parameter) return [[]];
  const paths: Paths = [];
  const variables = new Map<string, string[]>();
  if (parameter.type === "Identifier") variables.set(parameter.name, []);
  for (const property of parameter.type === "ObjectPattern" ? parameter.properties : []) {
    if (property.type !== "Property") return [[]];
    const path = [fixedName(property.key, property.computed) as string];
    if (property.value.type === "Identifier") variables.set(property.value.name, path);
    else paths.push(path);
  }
  ancestor(code, {
    Identifier({ name }, _, ancestors) {
      const start = variables.get(name);
      if (start) paths.push([...start, ...namesAfter((ancestors as AnyNode[]).toReversed())]);
    },
  });
  return paths;
}

function narrowValue(value: Json, paths: Paths): Json {
  if (paths.some((path) => path.length === 0)) return value;
  if (typeof value === "string" || Array.isArray(value)) {
    return paths.every(([key]) => key === "length") ? { length: value.length } : value;
  }
  // A key that the object lacks may be a getter of its prototype, which sees all of it.
  const hasAll = isObject(value) && paths.every(([key]) => Object.hasOwn(value, key as string));
  return hasAll ? narrow(value, paths) : value;
}

/** An object in which the paths lead to the same values as in `object`. */
export function narrow(object: JsonObject, paths: Paths): JsonObject {
  if (paths.some((path) => path.length === 0)) return object;
  const narrowed: JsonObject = {};
  for (const key of new Set(paths.map(([first]) => first as string))) {
    if (!Object.hasOwn(object, key)) continue;
    const rests = paths.filter(([first]) => first === key).map((path) => path.slice(1));
    setOwn(narrowed, key, narrowValue(object[key] as Json, rests));
  }
  return narrowed;
}
