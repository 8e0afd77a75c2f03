import { Failure } from "../base/errors.js";
import type { Json, JsonSchema } from "../base/json.js";
import { validatorOf } from "./validation.js";
import { type Audience, explainViolations } from "./violations.js";

/** Why the value breaks the schema, if it does. `subject` names the value: "The result". */
export function misfit(
  schema: JsonSchema | undefined,
  value: Json,
  subject: string,
  audience?: Audience,
): string | undefined {
  if (schema === undefined) return undefined;
  const violations = validatorOf(schema)(value);
  if (violations.length === 0) return undefined;
  return `${subject} does not fit its schema: ${explainViolations(violations, "It", audience)}`;
}

export function enforce(
  schema: JsonSchema | undefined,
  value: Json,
  subject: string,
  audience?: Audience,
): Json {
  const problem = misfit(schema, value, subject, audience);
  if (problem) throw new Failure("invalid_output", problem);
  return value;
}
