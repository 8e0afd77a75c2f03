// Validates values against users' schemas.
import type { FuncKeywordDefinition, Options } from "ajv";
import type { JsonSchema } from "../base/json.js";
import { isObject, type Json } from "../base/json.js";
import { isMultiple } from "../base/numbers.js";
import { createAjv } from "../generated/lazy-ajv.cjs";
import { modernised } from "./dialects.js";
import { checkInTime, checkWatchingPatterns, mayRunAway, watchedPattern } from "./slow-checks.js";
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
    regExp: Object.assign((pattern: string) => watchedPattern(pattern), { code: "watchedPattern" }),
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

/** Throws if the schema does not compile. With `defaults`, validating fills them into the value. */
export function compileValidator(schema: JsonSchema, { defaults = false } = {}): Validator {
  // An instance keeps all that it ever compiled, so each schema gets its own to be freed with.
  const ajv = createAjv({ ...OPTIONS, useDefaults: defaults });
  ajv.removeKeyword("multipleOf").addKeyword(MULTIPLE_OF);
  // `$async` would make the validator return a promise, which is truthy for any value.
  const validate = ajv.compile(
    isObject(schema) ? { ...modernised(schema), $async: false } : schema,
  );
  const check = mayRunAway(JSON.stringify(schema)) ? checkInTime : checkWatchingPatterns;
  return (value) => check(() => violationsOf(validate, value));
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
