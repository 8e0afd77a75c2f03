// The cases of a whole workflow or an agent, all checked before any of them is paid for.
import { dirname } from "node:path";
import { isObject, type Json, type JsonObject, setOwn } from "../../base/json.js";
import { kindOf, quote } from "../../base/wording.js";
import {
  defaultColumn,
  isModelLabelled,
  nameOf,
  questionIn,
  withColumnLifted,
} from "../../check/cases/cases.js";
import { keysRead } from "../../check/cases/judge.js";
import { isBlank } from "../../check/cases/labels.js";
import { compileCaseState } from "../../check/cases/state.js";
import { checkDocument } from "../../check/document.js";
import { SILENT } from "../../check/reporter.js";
import { keysOf } from "../../check/shape.js";
import { keysWritten, ownNodes } from "../../language/nodes.js";
import { keysReadBy, type ReadingField, readingFields } from "../../language/reads.js";
import { viewOf } from "../../language/state-paths.js";
import { compileProjection } from "../../language/template.js";
import { readRows } from "../../load/rows.js";
import { refuseAmbiguousPoints } from "../../rows/points.js";
import { type Row, readEach, refuseRows } from "../../rows/row.js";
import { BadRow, fold, matchName, readStructure } from "../../rows/spelling.js";
import { refuseTotals } from "../../rows/totals.js";
import { inputReader } from "../../runs/batch/inputs.js";
import type { CaseFiles } from "../cases/case-files.js";
import { readExpected } from "./expected.js";
import type { Subject } from "./subject.js";

export interface WorkflowCase {
  /** Where it was written, then its `name` or `id` if it has one. */
  name: string;
  input: JsonObject;
  /** Only a grader can do without it. */
  expected?: Json;
  /** Whether it comes from a table. */
  cells: boolean;
  modelLabelled: boolean;
}

/** The keys that its nodes name, and do not write themselves. An agent may rework its own value. */
function keysNamed({ agent, workflow: { definition } }: Subject): string[] {
  const nodes = ownNodes(definition);
  const result: ReadingField = { path: [], syntax: "template", value: definition.result ?? null };
  const written = new Set(nodes.flatMap(keysWritten));
  const unwritten = [...nodes.flatMap(readingFields), result]
    .flatMap((field) => keysReadBy([field]) ?? [])
    .filter((key) => !written.has(key));
  return [...new Set([...unwritten, ...((agent && keysRead(agent.node)) ?? [])])];
}

interface CaseInputs {
  /** Those that the input is known to have. */
  keys: string[];
  read(fields: JsonObject, cells: boolean): JsonObject;
  /** Throws if a run would refuse the input, or fail for lack of a key. */
  check(input: JsonObject): void;
}

function inputsOf(subject: Subject): CaseInputs {
  const { original, agent, workflow } = subject;
  const reader = inputReader(workflow);
  const keys = workflow.definition.input ? keysOf(reader.shape) : keysNamed(subject);
  if (!agent) return { keys, read: reader.read, check: reader.check };
  const show = compileProjection(agent.node.state);
  return {
    keys,
    read: compileCaseState(original.definition, agent, keys),
    check: (input) => show(viewOf(input)),
  };
}

/** The fields under `input` or `state`, where a row keeps them there. */
function unnested(fields: JsonObject, keys: string[], cells: boolean): JsonObject | undefined {
  for (const holder of ["input", "state"].filter((key) => !keys.includes(key))) {
    const entries = Object.entries(fields).flatMap(([field, value]): [string, Json][] => {
      const path = questionIn(field, holder);
      if (path === undefined) return [];
      if (path !== "") return [[path, value]];
      const whole = cells ? readStructure(value as string) : value;
      if (!isObject(whole)) return [];
      const asCell = (part: Json) => (typeof part === "string" ? part : JSON.stringify(part));
      return Object.entries(whole).map(([key, part]) => [key, cells ? asCell(part) : part]);
    });
    if (entries.length > 0) return Object.fromEntries(entries);
  }
  return undefined;
}

export function readWorkflowCases(
  subject: Subject,
  file: string,
  options: { expected?: string; hasGrader: boolean },
  files: CaseFiles,
): WorkflowCase[] {
  const { keys, read, check } = inputsOf(subject);
  const { expected: column = defaultColumn(keys), hasGrader } = options;
  const leaked = keys.find((key) => questionIn(key, column) !== undefined);
  if (leaked !== undefined) {
    refuseRows(
      `${quote(subject.workflow.name)} reads ${quote(leaked)}, so that cannot hold the right answers. Name another column with --expected.`,
    );
  }
  const { output } = checkDocument(subject.workflow.definition, SILENT);
  const isInput = (field: string): boolean =>
    matchName(field.split(".")[0] as string, keys) !== undefined;
  const isAboutCase = (field: string): boolean =>
    !isInput(field) && (field.startsWith("$") || ["name", "id"].includes(fold(field)));

  const schemas = subject.agent?.definition ?? subject.workflow.definition;

  function readCase(row: Row): WorkflowCase {
    const { fields, cells = false } = row;
    if (!isObject(fields)) throw new BadRow(`A case is an object, but this is ${kindOf(fields)}.`);
    const [rest, answers]: [JsonObject, JsonObject] = [{}, {}];
    for (const [field, value] of Object.entries(withColumnLifted(fields, column))) {
      const key = questionIn(field, column);
      if (key === undefined && !isAboutCase(field)) setOwn(rest, field, value);
      if (key !== undefined && (!cells || (value as string).trim())) setOwn(answers, key, value);
    }
    const isBare = !Object.keys(rest).some(isInput);
    const written = read((isBare && unnested(rest, keys, cells)) || rest, cells);
    // A recorded input may be the work of a caller or a model, whose paths are never read.
    const hasPaths = isBlank(fields.$source);
    const input = hasPaths ? files.resolve(written, schemas, dirname(file)) : written;
    check(input);
    const expected = readExpected(answers, output, cells);
    if (expected === undefined && !hasGrader)
      throw new BadRow(`It has nothing at ${quote(column)}, and there is no --grader.`);
    return { name: nameOf(row), input, expected, cells, modelLabelled: isModelLabelled(fields) };
  }

  const isExpected = (heading: string): boolean => questionIn(heading, column) !== undefined;
  const mayLackColumn = hasGrader && options.expected === undefined;
  const columns = mayLackColumn
    ? { matches: (heading: string) => isExpected(heading) || isInput(heading) }
    : { matches: isExpected, expected: column };
  const rows = readRows(file, columns);
  if (rows.length === 0) refuseRows(`${file} has no cases.`);
  refuseTotals(rows, file);
  refuseAmbiguousPoints(rows, file, inputReader(subject.original).isNumber);
  const cases = readEach(rows, file, "case", readCase);
  if (!mayLackColumn && cases.every(({ expected }) => expected === undefined))
    refuseRows(`No case of ${file} has anything at ${quote(column)}.`);
  return cases;
}
