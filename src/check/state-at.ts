// What the state holds at one place in a workflow, as the checker's walk finds it.
import type { Definition, Node } from "../language/definition.js";
import type { Part } from "../language/workflow.js";
import { checkDocument } from "./document.js";
import type { Flow } from "./flow/flow.js";
import type { KnownTools } from "./known-host.js";
import { SILENT, type Site } from "./reporter.js";
import { isAbsent, keysOf, type Shape, shapeAt, UNKNOWN, union } from "./shape.js";

/** The keys that are known to be in scope. An input with no schema may hold others. */
export type StateTypes = Map<string, Shape>;

export function typesIn({ scope, input: { declared, passed } }: Flow): StateTypes {
  const keys = new Set([...keysOf(declared ?? passed), ...scope.keys()]);
  const typeOf = (key: string): Shape => {
    const { shape, site } = scope.lastKnown(key);
    // Where a child has no schema for a key of its input, what its parent passes is the best guide.
    const given = shapeAt(passed, [key]);
    const fallback = given.every(isAbsent) ? UNKNOWN : given;
    if (!site && !declared) return fallback;
    const forms = shape.map((form) => (form.kind === "presumed" ? fallback : [form]));
    return union(...forms);
  };
  return new Map([...keys].map((key) => [key, typeOf(key)]));
}

/**
 * The state as a part starts, or as its `field` is read: a map's `result` sees what its body wrote.
 * The types are not narrowed by conditions. Each call walks the workflow, as keeping every node's
 * state would cost the square of its size.
 */
export function stateAt(
  root: Definition,
  part: Part,
  field?: string,
  tools?: KnownTools,
): StateTypes {
  let atStart: StateTypes | undefined;
  let atField: StateTypes | undefined;
  function enter(site: Site, flow: Flow): void {
    if (site.part !== part) return;
    atStart ??= typesIn(flow);
    if (field !== undefined && site.path[0] === field) atField ??= typesIn(flow);
  }
  checkDocument(root, SILENT, { observer: { enter }, tools });
  return atField ?? atStart ?? new Map();
}

/** The state once a node has run, or has been skipped. */
export function stateAfter(root: Definition, node: Node): StateTypes {
  let after: StateTypes = new Map();
  function leave(left: Node, flow: Flow): void {
    if (left === node) after = typesIn(flow);
  }
  checkDocument(root, SILENT, { observer: { leave } });
  return after;
}

export function typeOfPath(state: StateTypes, [key = "", ...rest]: readonly string[]): Shape {
  return shapeAt(state.get(key) ?? UNKNOWN, rest);
}
