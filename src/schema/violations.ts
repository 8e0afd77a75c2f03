// ajv's errors in plain words, for our own file formats and for users' schemas alike.

import type { ErrorObject, ValidateFunction } from "ajv";
import { isObject, type Path } from "../base/json.js";
import { didYouMean, kindOf, listOf, nearMiss, plural, quote, typeName } from "../base/wording.js";
import { formatAdvice, typeAdvice } from "./advice.js";
import { pointerSteps } from "./references.js";

export interface Violation {
  code: "unknown-key" | "missing-key" | "wrong-type" | "invalid-value" | "unknown-kind";
  /** The value that is wrong; for a missing key, the object that lacks it. */
  path: Path;
  /** Completes a sentence that starts with the value's name. */
  problem: string;
  /** Nothing, or a sentence with a space before it. */
  hint: string;
  /** More help, for a person alone: what a model is told is stored with its run, and may not change. */
  advice?: string;
  /** The key that is missing, or the one that an unknown key is a slip for. */
  meant?: string;
}

const isUnion = ({ keyword }: ErrorObject) => keyword === "anyOf" || keyword === "oneOf";

function unusedKeys({ parentSchema, data }: ErrorObject): string[] {
  return Object.keys(parentSchema?.properties ?? {}).filter(
    (key) => !Object.hasOwn(data as object, key),
  );
}

/** For a number where one of our own formats wants text: `label: 1`, or `timeout: 30`. */
function hintForNumber(number: number, schema: ErrorObject["parentSchema"]): string {
  const { pattern, patternErrorMessage: rule } = schema ?? {};
  if (!rule) return "";
  return new RegExp(pattern, "u").test(String(number)) ? ` Write "${number}".` : ` It ${rule}.`;
}

function describe(error: ErrorObject, kinds: readonly string[]): Violation {
  const { keyword, params, data, parentSchema } = error;
  const path = pointerSteps(error.instancePath);
  const invalid = (problem: string, hint = ""): Violation => ({
    code: "invalid-value",
    path,
    problem,
    hint,
  });
  switch (keyword) {
    case "required":
      return {
        code: "missing-key",
        path,
        problem: `needs ${quote(params.missingProperty)}`,
        hint: "",
        meant: params.missingProperty,
      };
    case "additionalProperties":
    case "unevaluatedProperties": {
      const key: string = params.additionalProperty ?? params.unevaluatedProperty;
      const known = unusedKeys(error);
      const others = known.length > 0 ? ` It could be ${listOf(known)}.` : "";
      return {
        code: "unknown-key",
        path: [...path, key],
        problem: "is not a known key",
        hint: didYouMean(key, known) || others,
        meant: nearMiss(key, known),
      };
    }
    case "type": {
      const wanted = listOf([params.type].flat().map(typeName));
      const found = typeof data === "number" ? `the number ${data}` : kindOf(data);
      const hint = typeof data === "number" ? hintForNumber(data, parentSchema) : "";
      const problem = `must be ${wanted}, but is ${found}`;
      return { code: "wrong-type", path, problem, hint, advice: typeAdvice(data) };
    }
    case "discriminator": {
      const hint =
        didYouMean(String(params.tagValue), kinds) || ` The kinds are ${listOf(kinds, "and")}.`;
      return {
        code: "unknown-kind",
        path: [...path, params.tag],
        problem: `cannot be ${quote(params.tagValue)}`,
        hint,
      };
    }
    case "enum":
    case "const": {
      const allowed: unknown[] = params.allowedValues ?? [params.allowedValue];
      const names = allowed.filter((value) => typeof value === "string");
      return invalid(
        `must be ${listOf(allowed.map(quote))}, but is ${quote(data)}`,
        didYouMean(String(JSON.stringify(data)).replaceAll('"', ""), names),
      );
    }
    case "pattern":
      return invalid(
        parentSchema?.patternErrorMessage ??
          `must match /${params.pattern}/, but is ${quote(data)}`,
      );
    case "format":
      return {
        ...invalid(error.message ?? keyword),
        advice: formatAdvice(params.format, String(data)),
      };
    case "minLength":
    case "minItems":
    case "minProperties":
      return invalid(params.limit === 1 ? "must not be empty" : (error.message ?? keyword));
    case "maxItems":
      return invalid(
        `may hold ${plural(params.limit, "item")}, but holds ${(data as unknown[]).length}`,
      );
    case "minimum":
    case "maximum":
      return invalid(
        `must be ${keyword === "minimum" ? "at least" : "at most"} ${params.limit}, but is ${data}`,
      );
    case "anyOf":
    case "oneOf":
      return invalid(
        params.passingSchemas
          ? "fits more than one of its allowed forms"
          : "fits none of its allowed forms",
      );
    default:
      return invalid(error.message ?? `breaks "${keyword}"`);
  }
}

/** Drops what only repeats another error: the branches of a union, and the lack of a misspelt key. */
function withoutEchoes(errors: readonly ErrorObject[]): ErrorObject[] {
  const unions = new Set(errors.filter(isUnion).map((error) => error.instancePath));
  const misspelt = new Set(
    errors
      .filter((error) => error.keyword === "additionalProperties")
      .map(
        (error) =>
          `${error.instancePath} ${nearMiss(error.params.additionalProperty, unusedKeys(error))}`,
      ),
  );
  const deeper = (error: ErrorObject) =>
    errors.some((other) => other.instancePath.startsWith(`${error.instancePath}/`));
  return errors.filter((error) => {
    if (error.keyword === "if") return false;
    if (error.keyword === "discriminator")
      return isObject(error.data) && error.params.tagValue !== undefined;
    if (
      error.keyword === "required" &&
      misspelt.has(`${error.instancePath} ${error.params.missingProperty}`)
    )
      return false;
    if (!unions.has(error.instancePath)) return true;
    // A union's own error says least. Keep it only when no branch got any further.
    const named = errors.some(
      (other) => other.instancePath === error.instancePath && other.keyword === "enum",
    );
    if (deeper(error)) return false;
    return named ? error.keyword === "enum" : isUnion(error);
  });
}

/** More than this many errors in one value are not read by anyone. */
const MOST_ERRORS = 1_000;

/** `kinds` are the values that the schema's discriminator takes, if it has one. */
export function violationsOf(
  validate: ValidateFunction,
  value: unknown,
  kinds: readonly string[] = [],
): Violation[] {
  if (validate(value)) return [];
  const errors = (validate.errors ?? []).slice(0, MOST_ERRORS);
  validate.errors = null;
  const kept = withoutEchoes(errors);
  return (kept.length > 0 ? kept : errors.slice(0, 1)).map((error) => {
    const violation = describe(error, kinds);
    if (!isUnion(error)) return violation;
    // An optional field is a union with null, and the advice is its other branch's.
    const branches = errors.filter((other) => other.instancePath === error.instancePath);
    return {
      ...violation,
      advice: branches.map((other) => describe(other, kinds).advice).find(Boolean),
    };
  });
}

/** Set `forPerson` where the text cannot reach a model, as the error that `failedAs` takes can. */
export interface Audience {
  forPerson?: boolean;
}

/** Violations as sentences. `root` names the whole value, such as "The input". */
export function explainViolations(
  violations: readonly Violation[],
  root: string,
  { forPerson }: Audience = {},
): string {
  const sentences = violations.slice(0, 10).map(({ path, problem, hint, advice }) => {
    const more = forPerson && advice ? ` ${advice}` : "";
    return `${path.length > 0 ? quote(path.join(".")) : root} ${problem}.${hint}${more}`;
  });
  if (violations.length > 10) sentences.push(`(${violations.length - 10} more.)`);
  return [...new Set(sentences)].join(" ");
}
