// Validates values against users' schemas.
import type { FuncKeywordDefinition, Options } from "ajv";
import type { JsonSchema } from "../base/json.js";
import { isObject, type Json } from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { isMultiple } from "../base/numbers.js";
import { withinTime } from "../base/time-limit.js";
import { createAjv } from "../generated/lazy-ajv.cjs";
import { modernised } from "./dialects.js";
import { compilePattern } from "./patterns.js";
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
  code: {
    optimize: false,
    regExp: Object.assign((pattern: string) => compilePattern(pattern), { code: "compilePattern" }),
  },
};

/** ajv's own divides in binary, where 19.99 is no multiple of 0.01. */
const MULTIPLE_OF: FuncKeywordDefinition = {
  keyword: "multipleOf",
  type: "number",
  schemaType: "number",
  before: "format",
  errors: false,
  error: { message: ({ schema }) => `must be multiple of ${schema}` },
  validate: (step: number, value: number) => isMultiple(value, step),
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
  // An instance keeps all that it ever compiled, so each schema gets its own to be freed with.
  const ajv = createAjv({ ...OPTIONS, useDefaults: defaults });
  ajv.removeKeyword("multipleOf").addKeyword(MULTIPLE_OF);
  // `$async` would make the validator return a promise, which is truthy for any value.
  const validate = ajv.compile(
    isObject(schema) ? { ...modernised(schema), $async: false } : schema,
  );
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
