import type { SchemaReference } from "../language/definition.js";
import { Failure } from "../language/errors.js";
import type { JsonSchema } from "../language/host.js";
import type { Json } from "../language/json.js";
import { selfContained } from "../language/schemas.js";
import { validatorOf } from "../language/validation.js";
import { explainViolations } from "../language/violations.js";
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

/** Why the value breaks the schema, if it does. `subject` names the value: "The result". */
export function misfit(
  schema: JsonSchema | undefined,
  value: Json,
  subject: string,
): string | undefined {
  const violations = schema === undefined ? [] : validatorOf(schema)(value);
  if (violations.length === 0) return undefined;
  return `${subject} does not fit its schema: ${explainViolations(violations, "It")}`;
}

export function enforce(
  schema: JsonSchema | undefined,
  value: Json,
  subject: string,
  code = "invalid_output",
): Json {
  const problem = misfit(schema, value, subject);
  if (problem) throw new Failure(code, problem);
  return value;
}
