// Where no schema says what a value is, its form is guessed from how the workflow uses it, which lets
// a run go on.
import type { JsonObject } from "../../base/json.js";
import { checkDocument } from "../../check/document.js";
import { SILENT } from "../../check/reporter.js";
import type { Definition } from "../../language/definition.js";
import { ownNodes } from "../../language/nodes.js";
import { keysReadBy, type ReadingField, readingFields } from "../../language/reads.js";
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

/** Every key that is read and never written, or is needed before it is written. */
function inputKeysOf(root: Definition): string[] {
  const nodes = ownNodes(root);
  const fields = [...nodes.flatMap(readingFields), resultField(root)];
  const read = fields.flatMap((field) => keysReadBy([field]) ?? []);
  const passed = nodes.flatMap((node) =>
    node.node === "workflow" && node.input === "{$}" ? inputKeysOf(node.workflow) : [],
  );
  const { needs, written } = checkDocument(root, SILENT);
  return [
    ...[...read, ...passed].filter((key) => !key.includes("$") && !written.includes(key)),
    ...needs.map(({ path }) => path[0] as string),
  ];
}

export const guessInputSchema = (root: Definition): JsonObject =>
  objectWith([...new Set(inputKeysOf(root))]);

export const resultField = ({ result = "{$}" }: Definition): ReadingField => ({
  path: ["result"],
  syntax: "template",
  value: result,
});
