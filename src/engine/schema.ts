import type { JsonSchema } from "../base/json.js";
import { type SchemaReference, selfContained } from "../schema/references.js";
import type { Compiler } from "./frame.js";

/** A node's `out`, standing alone. */
export function schemaOf(reference: SchemaReference, compiler: Compiler): JsonSchema;
export function schemaOf(
  reference: SchemaReference | undefined,
  compiler: Compiler,
): JsonSchema | undefined;
export function schemaOf(
  reference: SchemaReference | undefined,
  { definition }: Compiler,
): JsonSchema | undefined {
  return reference === undefined ? undefined : selfContained(reference, definition.schemas);
}
