// Validates values against users' schemas.
import { Ajv, type Options } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import type { JsonSchema } from "./host.js";
import { isObject, type Json } from "./json.js";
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

/** Throws if the schema does not compile. With `defaults`, validating fills them into the value. */
export function compileValidator(schema: JsonSchema, { defaults = false } = {}): Validator {
  // Tools from MCP servers often describe themselves in draft 7, whose `items` differs.
  const Draft = isObject(schema) && /draft-0[467]/.test(String(schema.$schema)) ? Ajv : Ajv2020;
  // An instance keeps all that it ever compiled, so each schema gets its own to be freed with.
  const ajv = new Draft({ ...OPTIONS, useDefaults: defaults });
  formats.default(ajv);
  // `$async` would make the validator return a promise, which is truthy for any value.
  const validate = ajv.compile(isObject(schema) ? { ...schema, $async: false } : schema);
  return (value) => violationsOf(validate, value);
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
