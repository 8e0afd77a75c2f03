// A baseline's file: how each case of an evaluation did, to compare with where there is no journal.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { DocketError, messageOf } from "../base/errors.js";
import { readText, writeText } from "../base/files.js";
import { canonicalJson, isObject, type Json, type JsonObject } from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { quote } from "../base/wording.js";
import type { Label } from "../language/answers.js";
import { validatorOf } from "../schema/validation.js";

const KIND = "docket baseline";
/** Raise it with any change to the fields or to `digestOf`, and keep reading the earlier ones. */
const FORMAT = 1;

export type Score = boolean | number;

interface Header {
  /** The name of the workflow, with the node's label if just that was evaluated. */
  subject: string;
  /** The run id or the name of the evaluation. */
  evaluation: string;
}

/** The answers stand in for the scores, so that they can be held to corrected labels. */
export interface JudgeBaseline extends Header {
  of: "judge";
  cases: {
    /** The digest of each key of the state. */
    input: Record<string, string>;
    /** By item and question, the answer of each repeat. */
    answers: Record<string, Label[]>[];
  }[];
}

export interface WorkflowBaseline extends Header {
  of: "workflow";
  grader?: { name: string; digest: string };
  cases: {
    /** Both are digests. */
    input: string;
    expected: string;
    /** By name, the score of each repeat. */
    scores: Record<string, Score[]>;
    /** Whether each repeat crashed, if any did. */
    crashed?: boolean[];
  }[];
}

export type Baseline = JudgeBaseline | WorkflowBaseline;

const TEXT = { type: "string" };
const listOf = (items: JsonObject): JsonObject => ({ type: "array", items });
const recordOf = (values: JsonObject): JsonObject => ({
  type: "object",
  additionalProperties: values,
});
const objectOf = (required: JsonObject, optional: JsonObject = {}): JsonObject => ({
  type: "object",
  required: Object.keys(required),
  properties: { ...required, ...optional },
});

const HEADER = { subject: TEXT, evaluation: TEXT };
const SCHEMAS = {
  judge: objectOf({
    ...HEADER,
    cases: listOf(
      objectOf({
        input: recordOf(TEXT),
        answers: listOf(recordOf(listOf({ type: ["boolean", "number", "string"] }))),
      }),
    ),
  }),
  workflow: objectOf(
    {
      ...HEADER,
      cases: listOf(
        objectOf(
          {
            input: TEXT,
            expected: TEXT,
            scores: recordOf({ ...listOf({ type: ["boolean", "number"] }), minItems: 1 }),
          },
          { crashed: { ...listOf({ type: "boolean" }), minItems: 1 } },
        ),
      ),
    },
    { grader: objectOf({ name: TEXT, digest: TEXT }) },
  ),
};

const SUBJECTS = { judge: "a judge", workflow: "a whole workflow or an agent" };

/** Stands for a value, whatever the order of its keys, so that a baseline holds no case's text. */
export function digestOf(value: unknown): string {
  return createHash("sha256")
    .update(canonicalJson(value as Json))
    .digest("hex")
    .slice(0, 20);
}

/** One case a line, so that a change can be read in version control. */
export function writeBaseline(file: string, { cases, ...header }: Baseline): void {
  const fields = Object.entries({ kind: KIND, format: FORMAT, ...header })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `  "${key}": ${JSON.stringify(value)},\n`);
  const lines = cases.map((entry) => `    ${JSON.stringify(entry)}`);
  writeText(file, `{\n${fields.join("")}  "cases": [\n${lines.join(",\n")}\n  ]\n}\n`);
}

export function readBaseline<Of extends Baseline["of"]>(
  file: string,
  wanted: Of,
): Extract<Baseline, { of: Of }> {
  function refuse(problem: string): never {
    throw new DocketError("invalid_baseline", `${file} ${problem}`);
  }
  function damaged(cause: string): never {
    refuse(`is damaged: ${cause}. Restore it, or write it again with --save.`);
  }

  const text = readText(file, LIMITS.inputBytes);
  let content: Json;
  try {
    content = JSON.parse(text);
  } catch (error) {
    if (/^<{7} /m.test(text)) damaged("it holds the marks of a merge conflict");
    if (text.includes(KIND)) damaged(messageOf(error));
    content = null;
  }
  if (!isObject(content) || content.kind !== KIND)
    refuse("is no baseline. Write one with docket eval --save.");
  const { format, of } = content;
  if (typeof format === "number" && format > FORMAT)
    refuse(`has the format ${format}, and this Docket reads ${FORMAT}. Upgrade Docket.`);
  if (format !== FORMAT) damaged(`"format" is ${quote(format ?? null)}`);
  if (of !== "judge" && of !== "workflow") damaged(`"of" is ${quote(of ?? null)}`);
  if (of !== wanted) refuse(`is the baseline of ${SUBJECTS[of]}, not of ${SUBJECTS[wanted]}.`);
  const [violation] = validatorOf(SCHEMAS[of])(content);
  if (violation) damaged(`${violation.path.join(".") || "it"} ${violation.problem}`);
  return content as unknown as Extract<Baseline, { of: Of }>;
}

/** A slip in `--save` must not cost a workflow or its cases. A damaged baseline may be replaced. */
export function checkReplaceable(file: string): void {
  const text = existsSync(file) ? readText(file, LIMITS.inputBytes) : "";
  if (text.trim() === "" || text.includes(`"${KIND}"`)) return;
  throw new DocketError("file_exists", `${file} is no baseline, so it is not replaced.`);
}

/** For each present case, the earlier one with its identity. Equal cases pair off in their order. */
export function pairOff<Earlier>(
  identities: string[],
  earlier: Earlier[],
  identify: (entry: Earlier) => string,
): (Earlier | undefined)[] {
  const waiting = new Map<string, Earlier[]>();
  for (const entry of earlier.toReversed()) {
    const identity = identify(entry);
    const equals = waiting.get(identity) ?? [];
    equals.push(entry);
    waiting.set(identity, equals);
  }
  return identities.map((identity) => waiting.get(identity)?.pop());
}
