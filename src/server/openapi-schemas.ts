// The schemas of the API's description: the fixed ones, and those made from workflows.
import { getOwn, isObject, type Json, type JsonObject } from "../base/json.js";
import { RUN_STATUSES } from "../journal/listing.js";
import type { Definition } from "../language/definition.js";
import { CACHE_FIELDS, USAGE_FIELDS } from "../protocol/usage.js";
import { modernised } from "../schema/dialects.js";
import { FILE_SCHEMA } from "../schema/file.js";
import {
  dereference,
  mapSchema,
  referencePath,
  referenceTo,
  type SchemaReference,
  selfContained,
} from "../schema/references.js";

export const TEXT = { type: "string" };
export const STATUS = { type: "string", enum: RUN_STATUSES };
const TIME = { type: "integer", format: "int64", description: "In milliseconds since 1970." };
const ANY_OBJECT = { type: "object", additionalProperties: true };

export const named = (name: string): JsonObject => ({ $ref: `#/components/schemas/${name}` });
export const listOfItems = (items: Json): JsonObject => ({ type: "array", items });

export function object(required: JsonObject, optional: JsonObject = {}): JsonObject {
  const names = Object.keys(required);
  const properties = { ...required, ...optional };
  return { type: "object", ...(names.length > 0 && { required: names }), properties };
}

const numbers = (fields: readonly string[]): JsonObject =>
  Object.fromEntries(fields.map((field) => [field, { type: "number" }]));

const QUESTION = {
  address: TEXT,
  label: TEXT,
  question: TEXT,
  out: { description: "The answer's JSON Schema." },
};
const QUESTION_DETAILS = {
  state: {},
  tool: { ...TEXT, description: "Set when the question is what became of this tool's call." },
  approval: { type: "boolean" },
  askedAt: TIME,
  dueAt: TIME,
};
const SUMMARY = {
  runId: TEXT,
  workflow: TEXT,
  status: STATUS,
  startedAt: TIME,
  updatedAt: TIME,
  usage: named("Usage"),
};
const SUMMARY_DETAILS = {
  tags: listOfItems(TEXT),
  wakeAt: TIME,
  error: object({ code: TEXT, message: TEXT, address: TEXT }),
};
const QUESTIONS = listOfItems(named("Question"));
const NEXT = { next: { ...TEXT, description: 'The "after" of the next page, if there is one.' } };

function runOf(workflow: Json, input: Json, output: Json): JsonObject {
  const escalation = object(
    { address: TEXT, label: TEXT, reason: TEXT, state: ANY_OBJECT },
    { kind: TEXT },
  );
  return object(
    { ...SUMMARY, workflow, input, questions: QUESTIONS },
    { ...SUMMARY_DETAILS, output, escalation },
  );
}

const FIXED_SCHEMAS: JsonObject = {
  Usage: object(
    { ...numbers(USAGE_FIELDS), costUsd: { type: ["number", "null"] } },
    numbers(CACHE_FIELDS),
  ),
  Question: object(QUESTION, QUESTION_DETAILS),
  QuestionPage: object(
    {
      questions: listOfItems(
        object({ runId: TEXT, workflow: TEXT, ...QUESTION }, QUESTION_DETAILS),
      ),
    },
    NEXT,
  ),
  RunSummary: object(SUMMARY, { ...SUMMARY_DETAILS, questions: QUESTIONS }),
  RunPage: object({ runs: listOfItems(named("RunSummary")) }, NEXT),
  Run: runOf(TEXT, ANY_OBJECT, {}),
  Accepted: object({ runId: TEXT }),
  FileReference: FILE_SCHEMA,
  Refusal: object({
    error: object(
      { code: TEXT, message: TEXT },
      {
        misfits: listOfItems(object({ address: TEXT, path: listOfItems(TEXT), problem: TEXT })),
        ...{ address: TEXT, by: TEXT, value: {}, time: TIME },
      },
    ),
  }),
};

/** A name in ASCII letters and digits, which every generator can make a type of. */
function typeNameOf(name: string): string {
  const words =
    name
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .match(/[a-z\d]+/gi) ?? [];
  const joined = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
  return /^[a-z]/i.test(joined) ? joined : `Workflow${joined}`;
}

/** A key with a default is filled in, so a caller need not give it. */
function withOptionalDefaults(part: JsonObject, root: JsonObject): JsonObject {
  const { required, properties } = part;
  if (!Array.isArray(required) || !isObject(properties)) return part;
  const isNeeded = (key: Json): boolean =>
    dereference(getOwn(properties, String(key)), root).default === undefined;
  return { ...part, required: required.filter(isNeeded) };
}

export interface WorkflowTypes {
  /** Unique among the workflows. */
  name: string;
  input: JsonObject;
  needsInput: boolean;
  run: JsonObject;
}

export class Components {
  readonly schemas: JsonObject = { ...FIXED_SCHEMAS };

  addWorkflow(definition: Definition): WorkflowTypes {
    const base = typeNameOf(definition.name);
    const runName = this.#reserve(base, "Run");
    const name = runName.slice(0, -"Run".length);
    const input = this.#add(`${name}Input`, definition.input ?? ANY_OBJECT, definition, true);
    const output = this.#add(`${name}Output`, definition.output ?? {}, definition, false);
    this.schemas[runName] = runOf({ ...TEXT, enum: [definition.name] }, input, output);
    const { required } = dereference(input, { components: { schemas: this.schemas } });
    const needsInput = Array.isArray(required) && required.length > 0;
    return { name, input, needsInput, run: named(runName) };
  }

  #reserve(start: string, end = ""): string {
    let name = start + end;
    for (let count = 2; Object.hasOwn(this.schemas, name); count++) name = start + count + end;
    this.schemas[name] = {};
    return name;
  }

  /** Generators follow references only to components, so each of the `$defs` becomes one. */
  #add(
    wanted: string,
    reference: SchemaReference,
    { schemas }: Definition,
    isInput: boolean,
  ): JsonObject {
    const whole = modernised(selfContained(reference, schemas));
    const root = isObject(whole) ? whole : {};
    const { $defs, ...body } = root;
    const name = this.#reserve(wanted);
    const parts = Object.entries(isObject($defs) ? $defs : {});
    const homes = new Map(parts.map(([key]) => [key, this.#reserve(name + typeNameOf(key))]));
    const moved = (schema: Json): Json =>
      mapSchema(schema, (written) => {
        const part = isInput ? withOptionalDefaults(written, root) : written;
        const path = typeof part.$ref === "string" ? referencePath(part.$ref) : undefined;
        if (!path) return part;
        const home = path[0] === "$defs" ? homes.get(path[1] ?? "") : undefined;
        const steps = home === undefined ? [name, ...path] : [home, ...path.slice(2)];
        return { ...part, $ref: referenceTo(["components", "schemas", ...steps]) };
      });
    this.schemas[name] = moved(body);
    for (const [key, part] of parts) this.schemas[homes.get(key) as string] = moved(part);
    return named(name);
  }
}
