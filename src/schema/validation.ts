// Validates values against users' schemas.
import type { Options } from "ajv";
import type { JsonSchema } from "../base/json.js";
import { isObject, type Json } from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { withinTime } from "../base/time-limit.js";
import { createAjv } from "../generated/lazy-ajv.cjs";
import { type Violation, violationsOf } from "./violations.js";

export type Validator = (value: Json) => Violation[];

const OPTIONS: Options = {
  allErrors: true,
  verbose: true,
  ownProperties: true,
  // Loading checks schemas against a meta-schema that was compiled at build time.
  meta: false,
  validateSchema: false,
  strict: false,
  logger: false,
  code: { optimize: false },
};

const TOO_SLOW: Violation = {
  code: "invalid-value",
  path: [],
  problem: `cannot be checked within the limit of ${LIMITS.validationMs / 1000} seconds`,
  hint: " Simplify the schema's patterns, unions or uniqueItems.",
};

/**
 * Whether checking can take far longer than reading the value: a pattern that repeats a group (the
 * "url" format has one), comparing all pairs of items, or unions of references. A time limit costs
 * more than most checks, so other schemas go without.
 */
function mayRunAway(schema: string): boolean {
  const branches = schema.includes('"$ref"') && /"(all|any|one)Of"/.test(schema);
  return branches || /\)[*+{]|"format":"url"|"uniqueItems":true/.test(schema);
}

/** Throws if the schema does not compile. With `defaults`, validating fills them into the value. */
export function compileValidator(schema: JsonSchema, { defaults = false } = {}): Validator {
  // Tools from MCP servers often describe themselves in draft 7, whose `items` differs.
  const draft = isObject(schema) && /draft-0[467]/.test(String(schema.$schema)) ? 7 : 2020;
  // An instance keeps all that it ever compiled, so each schema gets its own to be freed with.
  const ajv = createAjv(draft, { ...OPTIONS, useDefaults: defaults });
  // `$async` would make the validator return a promise, which is truthy for any value.
  const validate = ajv.compile(isObject(schema) ? { ...schema, $async: false } : schema);
  const check: Validator = (value) => violationsOf(validate, value);
  if (!mayRunAway(JSON.stringify(schema))) return check;
  return (value) => withinTime(LIMITS.validationMs, () => check(value)) ?? [TOO_SLOW];
}

const MOST_CACHED = 500;
const bySchema = new WeakMap<object, Validator>();
const byText = new Map<string, Validator>();

/** A cached validator for a self-contained schema, which must not change afterwards. */
export function validatorOf(schema: JsonSchema): Validator {
  const known = typeof schema === "object" ? bySchema.get(schema) : undefined;
  if (known) return known;
  const text = JSON.stringify(schema);
  const validator = byText.get(text) ?? compileValidator(schema);
  if (byText.size >= MOST_CACHED) byText.clear();
  byText.set(text, validator);
  if (typeof schema === "object") bySchema.set(schema, validator);
  return validator;
}
