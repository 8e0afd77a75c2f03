// What a workflow's schemas say of the state in which a judge runs.

import { getOwn, isObject, type Json } from "../../base/json.js";
import { createSchemaShapes } from "../../check/schema-shape.js";
import { itemOf, keysOf, NUMBER, type Shape, shapeAt, TEXT, UNKNOWN } from "../../check/shape.js";
import { DEFAULTS, type Definition } from "../../language/definition.js";
import { allNodes, type Visit, valueKey } from "../../language/nodes.js";
import { parseTemplate, projectionTemplate } from "../../language/template.js";

/** The shape of a path at a node: that which the last node before it, or else the input, gives. */
export function shapeOfPath(root: Definition, at: Visit, [key = "", ...rest]: string[]): Shape {
  const { definition } = at;
  const visits = allNodes(root);
  const shapeOf = createSchemaShapes(definition.schemas);

  function shapeOfTemplate(visit: Visit, template: Json | undefined): Shape {
    const [only, ...more] = typeof template === "string" ? parseTemplate(template) : [];
    if (only === undefined) return UNKNOWN;
    return typeof only === "string" || more.length > 0 ? TEXT : shapeOfPath(root, visit, only.path);
  }

  function writtenBy(visit: Visit): Shape | undefined {
    const { node } = visit;
    const out = "out" in node && node.out !== undefined ? shapeOf(node.out) : undefined;
    if (node.node === "code" && node.as === undefined && out && keysOf(out).includes(key))
      return shapeAt(out, [key]);
    if (node.node === "loop" && node.indexAs === key) return NUMBER;
    if (node.node === "map") {
      const { itemAs = DEFAULTS.itemAs } = node;
      if (key === itemAs) return itemOf(shapeOfTemplate(visit, node.items));
      if (key === `${itemAs}_index`) return NUMBER;
    }
    if (valueKey(node) !== key) return undefined;
    if (node.node === "workflow" && node.workflow.output !== undefined)
      return createSchemaShapes(node.workflow.schemas)(node.workflow.output);
    if (node.node === "agent") return out ?? TEXT;
    return (node.node !== "sift" && out) || UNKNOWN;
  }

  function givenAsInput(): Shape {
    if (definition.input !== undefined) return shapeAt(shapeOf(definition.input), [key]);
    const parent = visits.find(({ name }) => `${name}/${at.node.label}` === at.name);
    if (parent?.node.node !== "workflow") return UNKNOWN;
    const passed = projectionTemplate(parent.node.input);
    if (isObject(passed)) return shapeOfTemplate(parent, getOwn(passed, key));
    if (passed === "{$}") return shapeOfPath(root, parent, [key]);
    return shapeAt(shapeOfTemplate(parent, passed), [key]);
  }

  const position = visits.findIndex(({ name }) => name === at.name);
  const earlier = visits.slice(0, position).filter((visit) => visit.definition === definition);
  const written = earlier.reduceRight<Shape | undefined>(
    (found, visit) => found ?? writtenBy(visit),
    undefined,
  );
  return shapeAt(written ?? givenAsInput(), rest);
}
