// Where no schema says what a value is, its form is guessed from how the workflow uses it. That lets
// a run go on, but a failure that depends on the guess says nothing about the workflow.
import type { JsonObject } from "../../base/json.js";
import type { Definition, Node } from "../../language/definition.js";
import { traitsOf } from "../../language/kinds.js";
import { allNodes, innerNodes, valueKey } from "../../language/nodes.js";
import { keysReadBy, pathsIn, type ReadingField, readingFields } from "../../language/reads.js";
import type { Vocabulary } from "./vocabulary.js";

export function guessSchema(name: string, vocabulary: Vocabulary): JsonObject {
  const { members, types } = vocabulary.useOf(name);
  if (types.has("array")) return { type: "array", items: { type: ["string", "object"] } };
  if (members.size > 0) return objectWith([...members]);
  // Anything may be tested for truth, so that tells the least.
  const telling = [...types].filter((type) => type !== "boolean");
  return { type: telling.length > 0 ? telling : types.size > 0 ? "boolean" : "string" };
}

export function objectWith(keys: string[]): JsonObject {
  return { type: "object", required: keys, properties: {} };
}

/** An input with every key that is read. Those that nodes also write may be absent. */
export function guessInputSchema(root: Definition): JsonObject {
  const nodes = allNodes(root).flatMap((visit) => (visit.definition === root ? [visit.node] : []));
  const fields = [...nodes.flatMap(readingFields), resultField(root)];
  const read = fields.flatMap((field) => keysReadBy([field]) ?? []);
  const written = new Set(nodes.map(valueKey));
  return objectWith([...new Set(read)].filter((key) => !key.includes("$") && !written.has(key)));
}

export const resultField = ({ result = "{$}" }: Definition): ReadingField => ({
  path: ["result"],
  syntax: "template",
  value: result,
});

export function readsAny(keys: ReadonlySet<string>, read: string[] | undefined): boolean {
  return keys.size > 0 && (read?.some((key) => keys.has(key)) ?? true);
}

/** Whether what the node does may depend on these keys. Only passing one on to a call does not. */
export function dependsOn(keys: ReadonlySet<string>, node: Node, definition: Definition): boolean {
  const makesCalls = traitsOf(node).calls(node, definition).length > 0;
  return readingFields(node).some((field) => {
    if (!readsAny(keys, keysReadBy([field]))) return false;
    const isShown = ["state", "question", "args"].includes(String(field.path[0])) && makesCalls;
    const isWorded = field.path[0] === "reason" || field.path.at(-1) === "feedback";
    const goesInside = ([key, ...rest]: string[]) => rest.length > 0 && keys.has(key as string);
    return !(isShown || isWorded) || pathsIn(field).some(goesInside);
  });
}

/** The keys that may come to hold a node's value: its own, and those of the nodes around it. */
export function keysHolding(target: Node, root: Definition): string[] {
  function within(node: Node): string[] | undefined {
    const inner = node.node === "workflow" ? node.workflow.steps : innerNodes(node);
    const found = node === target ? [] : inner.map(within).find(Boolean);
    if (!found) return undefined;
    const passesOn = node === target || node.node === "map" || node.node === "workflow";
    const key = passesOn ? valueKey(node) : undefined;
    return key === undefined ? found : [...found, key];
  }
  return root.steps.map(within).find(Boolean) ?? [];
}
