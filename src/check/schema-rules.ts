// Whether a workflow's own JSON Schemas can be used. Compiling one takes milliseconds, so the usual
// faults are found by reading it, and only a schema with an unusual keyword is compiled.

import { messageOf } from "../base/errors.js";
import { getOwn, isObject, type Json, type JsonObject, type Path, valueAt } from "../base/json.js";
import { didYouMean, listOf, nearMiss, quote } from "../base/wording.js";
import { validate as metaSchema } from "../generated/meta-validator.cjs";
import type { Definition } from "../language/definition.js";
import { modernised } from "../schema/dialects.js";
import { compilePattern } from "../schema/patterns.js";
import type { SchemaReference } from "../schema/references.js";
import { mapSchema, referencePath, selfContained } from "../schema/references.js";
import { compileValidator } from "../schema/validation.js";
import { violationsOf } from "../schema/violations.js";
import { createCycleTest } from "./cycles.js";
import { at, inside, keyOf, type Reporter, type Site } from "./reporter.js";
import { followReference, type Subschema } from "./schema-shape.js";

const words = (text: string) => new Set(text.trim().split(/\s+/));

const TYPES = words("string number integer boolean array object");

const USUAL = words(`
  $schema $ref $defs $comment definitions title description default examples deprecated readOnly
  writeOnly criteria type enum const format allOf anyOf oneOf not if then else properties required
  additionalProperties patternProperties propertyNames minProperties maxProperties dependentRequired
  dependentSchemas unevaluatedProperties items prefixItems contains minContains maxContains minItems
  maxItems uniqueItems unevaluatedItems minLength maxLength pattern minimum maximum multipleOf
  exclusiveMinimum exclusiveMaximum contentEncoding contentMediaType contentSchema additionalItems`);

/** Keywords that the meta-schema accepts and the validator may still refuse. */
const UNUSUAL = words(`
  $id id $anchor $dynamicAnchor $dynamicRef $recursiveAnchor $recursiveRef $async $vocabulary nullable
  dependencies formatMinimum formatMaximum formatExclusiveMinimum formatExclusiveMaximum`);

/** The compiler recurses along references, so a schema that reaches more than this may be too deep. */
const MOST_UNCOMPILED = 50;

export interface SchemaChecker {
  /** Reports what is wrong with a reference, the first time that it is asked about. */
  check(reference: SchemaReference, site: Site): void;
  /** Whether a checked reference, and all that it refers to, is free of errors. */
  isSound(reference: SchemaReference): boolean;
}

/** For the bare name of a type or of a schema, where a whole schema must stand. */
function hintForName(name: Json | undefined, names: readonly string[]): string {
  if (typeof name !== "string") return "";
  if (names.includes(name)) return ` Write { $ref: "#/schemas/${name}" }.`;
  return TYPES.has(name) ? ` Write { type: ${name} }.` : "";
}

/** Checks the named schemas at once, and others on request. */
export function checkSchemas(definition: Definition, report: Reporter): SchemaChecker {
  const { schemas } = definition;
  const names = Object.keys(schemas);
  const asked = new Set<string>();
  const broken = new Set<Json | undefined>();
  const uses = new Map<Json | undefined, string[]>();

  const homes = new Map<Json | undefined, Json>();
  /** Its edges lead to the schemas that apply to the same value. */
  const isOnCycle = createCycleTest<JsonObject>((schema) => {
    const home = homes.get(schema) as Json;
    const beside = [schema.allOf, schema.anyOf, schema.oneOf, schema.not, schema.if].flat();
    const others: Subschema[] = beside.map((other) => ({ schema: other, home }));
    if (typeof schema.$ref === "string") others.push(followReference(schema.$ref, home, schemas));
    for (const other of others) homes.set(other.schema, other.home);
    return others.map((other) => other.schema).filter(isObject);
  });

  /** Whether validating against it comes back to it without having gone into the value. */
  function isCircular({ schema, home }: Subschema): boolean {
    homes.set(schema, home);
    return isOnCycle(schema as JsonObject);
  }

  function referenceProblem(reference: string, self: Subschema): [string, string] | undefined {
    const path = referencePath(reference);
    const { schema } = followReference(reference, self.home, schemas);
    if (isObject(schema) || typeof schema === "boolean") {
      return isCircular(self)
        ? ["invalid-schema", `${quote(reference)} leads back here without describing any value.`]
        : undefined;
    }
    const name = (path ?? reference.split("/")).at(-1) ?? "";
    const meant = Object.hasOwn(schemas, name) ? name : nearMiss(name, names);
    const spelling = meant === undefined ? "" : ` Did you mean ${quote(`#/schemas/${meant}`)}?`;
    const problem = path ? "points to no schema" : "is outside this workflow, and is never fetched";
    return ["unknown-schema", `${quote(reference)} ${problem}.${spelling}`];
  }

  function warnOfTypos(part: JsonObject, site: Site): void {
    const keywords = Object.keys(part);
    const unknown = keywords.filter((key) => !USUAL.has(key) && !UNUSUAL.has(key));
    for (const key of unknown.filter((name) => !name.startsWith("x-") && name !== "example")) {
      const saysNothing = unknown.length === keywords.length && key === unknown[0];
      const hint = didYouMean(key, USUAL);
      if (!hint && !saysNothing) continue;
      const advice =
        key === "file" ? 'Name a file under "schemas".' : 'Fields go under "properties".';
      const message = `${quote(key)} is not a JSON Schema keyword, so it checks nothing.`;
      report.warning("unknown-keyword", message + (hint || ` ${advice}`), keyOf(inside(site, key)));
    }
    const { required, properties } = part;
    if (!Array.isArray(required) || !isObject(properties)) return;
    const optional = Object.keys(properties).filter((name) => !required.includes(name));
    required.forEach((name, index) => {
      const hint = Object.hasOwn(properties, String(name))
        ? ""
        : didYouMean(String(name), optional);
      const message = `${quote(name)} is required, but is not among the properties.${hint}`;
      if (hint) report.warning("unknown-property", message, inside(site, "required", index));
    });
  }

  /** Returns whether only compiling can tell that the schema is sound. */
  function read(schema: Json, site: Site): boolean {
    const fail = (code: string, message: string, path: Path) => {
      broken.add(schema);
      report.error(code, message, inside(site, ...path));
    };
    const violations = violationsOf(metaSchema, modernised(schema));
    for (const { path, problem, hint } of violations) {
      const subject = path.length > 0 ? `In a schema, ${quote(path.at(-1))}` : "A schema";
      const wantsSchema = problem.startsWith("must be an object or true or false");
      const advice = wantsSchema ? hintForName(valueAt(schema, path), [...names, "File"]) : "";
      fail("invalid-schema", `${subject} ${problem}.${hint}${advice}`, path);
    }
    if (violations.length > 0) return false;

    const parts: [JsonObject, Path][] = [];
    mapSchema(schema, (part, path) => {
      // `part` is a copy, and cycles are found by identity.
      parts.push([valueAt(schema, path) as JsonObject, path]);
      return part;
    });
    const isUnusual = parts.some(([part]) => Object.keys(part).some((key) => UNUSUAL.has(key)));
    const used: string[] = [];
    uses.set(schema, used);
    for (const [part, path] of parts) {
      warnOfTypos(part, inside(site, ...path));
      if (Array.isArray(part.enum) && part.enum.length === 0) {
        fail("invalid-schema", 'In a schema, "enum" must not be empty.', [...path, "enum"]);
      }
      for (const [pattern, field] of patternsOf(part)) {
        const problem = patternProblem(pattern);
        if (problem) fail("invalid-schema", `${problem}.`, [...path, ...field]);
      }
      if (typeof part.$ref !== "string") continue;
      const target = referencePath(part.$ref);
      if (target?.[0] === "schemas") used.push(target[1] ?? "");
      // An anchor or an $id may give a meaning to a reference that is no pointer.
      const problem =
        (target || !isUnusual) && referenceProblem(part.$ref, { schema: part, home: schema });
      if (problem) fail(...problem, [...path, "$ref"]);
    }
    return isUnusual;
  }

  const schemaAt = (reference: SchemaReference): Json | undefined =>
    typeof reference === "string" ? getOwn(schemas, reference) : reference;

  /** The reference, and the names of all that it refers to. */
  function reachedFrom(reference: SchemaReference): SchemaReference[] {
    const reached = new Set([reference]);
    for (const next of reached)
      for (const name of uses.get(schemaAt(next)) ?? []) reached.add(name);
    return [...reached];
  }

  function isSound(reference: SchemaReference): boolean {
    return reachedFrom(reference)
      .map(schemaAt)
      .every((schema) => schema !== undefined && !broken.has(schema));
  }

  function compile(reference: SchemaReference, site: Site): void {
    try {
      if (isSound(reference)) compileValidator(selfContained(reference, schemas));
    } catch (error) {
      broken.add(schemaAt(reference));
      const cause = error instanceof RangeError ? "its references go too deep" : messageOf(error);
      report.error("invalid-schema", `This schema cannot be used: ${cause}.`, site);
    }
  }

  const isFarReaching = (reference: SchemaReference): boolean =>
    reachedFrom(reference).length > MOST_UNCOMPILED;
  const siteOf = (name: string) => at(definition, "schemas", name);
  for (const name of names.filter((name) => read(schemas[name] as Json, siteOf(name)))) {
    compile(name, siteOf(name));
  }

  return {
    isSound,
    check(reference, site) {
      if (typeof reference !== "string") {
        if (read(reference, site) || isFarReaching(reference)) compile(reference, site);
      } else if (Object.hasOwn(schemas, reference)) {
        if (!asked.has(reference) && isFarReaching(reference)) compile(reference, site);
        asked.add(reference);
      } else {
        const known = names.length > 0 ? ` There is ${listOf(names.map(quote), "and")}.` : "";
        const hint = didYouMean(reference, names) || hintForName(reference, []) || known;
        report.error("unknown-schema", `No schema is named ${quote(reference)}.${hint}`, site);
      }
    },
  };
}

function patternsOf({ pattern, patternProperties }: JsonObject): [string, Path][] {
  const keys = Object.keys(patternProperties ?? {});
  const patterns = keys.map((key): [string, Path] => [key, ["patternProperties", key]]);
  return typeof pattern === "string" ? [[pattern, ["pattern"]], ...patterns] : patterns;
}

function patternProblem(pattern: string): string | undefined {
  try {
    compilePattern(pattern);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
