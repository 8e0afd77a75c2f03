// Rows to a judge's cases, for an evaluation, for learning, or as its examples.
import { Failure } from "../../base/errors.js";
import { isObject, type Json, type JsonObject, member, setOwn } from "../../base/json.js";
import { kindOf, plural, quote } from "../../base/wording.js";
import type { Definition } from "../../language/definition.js";
import { viewOf } from "../../language/state-paths.js";
import { compileProjection } from "../../language/template.js";
import { type KnownColumns, type Row, refuseRows } from "../../rows/row.js";
import { BadRow, fold, matchName } from "../../rows/spelling.js";
import { compileExpected, type Expected, questionsOf } from "./expected.js";
import { type Judge, keysRead } from "./judge.js";
import { isBlank, type Labelling, labelsOf } from "./labels.js";
import { compileCaseState } from "./state.js";

export interface Case {
  /** Where it was written, then its `name` or `id` if it has one. */
  name: string;
  state: JsonObject;
  expected: Expected;
  modelLabelled?: true;
}

/** At `$labels` of a case whose expected answers are a model's own. */
export const MODEL_LABELLED = "model-labelled";

export const isModelLabelled = (fields: Json | undefined): boolean =>
  fold(String(member(fields, "$labels"))) === fold(MODEL_LABELLED);

const MOST_PROBLEMS = 10;

/** For `expected.tone` the question, for `expected` itself "", and undefined for any other field. */
export function questionIn(field: string, column: string): string | undefined {
  const steps = field.split(".");
  const depth = column.split(".").length;
  const isExpected = fold(steps.slice(0, depth).join(".")) === fold(column);
  return isExpected ? steps.slice(depth).join(".") : undefined;
}

/** The fields, with a nested `column` such as `item.label` lifted out to be a field of that name. */
export function withColumnLifted(fields: JsonObject, column: string): JsonObject {
  const [first = "", second, ...rest] = column.split(".");
  const outer = matchName(first, Object.keys(fields));
  const holder = outer === undefined ? undefined : fields[outer];
  if (outer === undefined || second === undefined || !isObject(holder)) return fields;
  const inner = [second, ...rest].join(".");
  const lifted = withColumnLifted(holder, inner);
  const key = matchName(inner, Object.keys(lifted));
  if (key === undefined) return fields;
  const { [key]: answer, ...others } = lifted;
  return { ...fields, [outer]: others, [column]: answer as Json };
}

export function nameOf({ place, fields }: Row): string {
  const entries = isObject(fields) ? Object.entries(fields) : [];
  const [, name] = entries.find(([key]) => /^(name|id)$/i.test(key)) ?? [];
  return (typeof name === "string" && name.trim() !== "") || typeof name === "number"
    ? `${place}: ${name}`
    : place;
}

function compileCase(
  root: Definition,
  judge: Judge,
  column: string,
  labelling: Labelling,
  withFiles: (state: JsonObject) => JsonObject,
): (row: Row) => Case {
  const stateOf = compileCaseState(root, judge);
  const expectedOf = compileExpected(judge);
  const show = compileProjection(judge.node.state ?? {});
  const keys = keysRead(judge.node);
  const questions = new Map<string, string | undefined>();

  function split({ fields, cells }: Row): [JsonObject, Json | undefined] {
    if (!isObject(fields)) throw new BadRow(`A case is an object, but this is ${kindOf(fields)}.`);
    const rest: JsonObject = {};
    const answers: JsonObject = {};
    for (const [field, value] of Object.entries(withColumnLifted(fields, column))) {
      if (!questions.has(field)) questions.set(field, questionIn(field, column));
      const question = questions.get(field);
      if (question === undefined) setOwn(rest, field, value);
      else if (!cells || (value as string).trim() !== "") setOwn(answers, question, value);
    }
    const { "": whole, ...each } = answers;
    const hasEach = Object.keys(each).length > 0;
    if (hasEach && whole !== undefined)
      throw new BadRow(`Give either ${quote(column)} or a field for each question, not both.`);
    const isBare = keys?.every((key) => !Object.hasOwn(rest, key));
    const nested = isBare ? [rest.state, rest.input, rest.item].find(isObject) : undefined;
    return [nested ?? rest, hasEach ? each : whole];
  }

  return (row) => {
    const [fields, given] = split(row);
    const recorded = !isBlank(member(row.fields, "$source"));
    const written = stateOf(fields, row.cells === true);
    // A recorded state may be the work of a caller or a model, whose paths are never read.
    const state = recorded ? written : withFiles(written);
    show(viewOf(state));
    const expected =
      given === undefined ? [{}] : expectedOf(given, state, { ...labelling, recorded });
    if (expected.length > 0 && expected.every((labels) => Object.keys(labels).length === 0))
      throw new BadRow(`It has no answer at ${quote(column)}.`);
    return {
      name: nameOf(row),
      state,
      expected,
      ...(isModelLabelled(row.fields) && { modelLabelled: true }),
    };
  };
}

/** Where the right answers are unless the user says so. The judge must never be shown them. */
export function defaultColumn(keys: string[] = []): string {
  return keys.some((key) => fold(key) === "expected") ? "$expected" : "expected";
}

export interface CaseOptions extends Pick<Labelling, "labels" | "hasFlags"> {
  /** The field that holds the expected answers. */
  expected?: string;
}

interface CaseReader {
  /** What tells a table's header. */
  columns: KnownColumns;
  /** Names every bad row at once. `withFiles` resolves the paths in a state. */
  read(rows: Row[], origin: string, withFiles: (state: JsonObject) => JsonObject): Case[];
}

export function caseReader(root: Definition, judge: Judge, options: CaseOptions): CaseReader {
  const {
    expected: column = defaultColumn(keysRead(judge.node)),
    labels,
    hasFlags = true,
  } = options;
  const setting = hasFlags ? "--expected" : '"expected"';
  const leaked = keysRead(judge.node)?.find((key) => questionIn(key, column) !== undefined);
  if (leaked !== undefined) {
    refuseRows(
      `${quote(judge.name)} reads ${quote(leaked)}, so that cannot hold the right answers. Name another column with ${setting}.`,
    );
  }
  const answers = [
    ...Object.values(questionsOf(judge)).flatMap(labelsOf),
    ...Object.keys(labels ?? {}),
  ];
  const matches = (name: string): boolean => questionIn(name, column) !== undefined;
  return {
    columns: { expected: column, setting, answers, matches },
    read(rows, origin, withFiles) {
      const readCase = compileCase(root, judge, column, { labels, hasFlags }, withFiles);
      const problems: string[] = [];
      const cases = rows.flatMap((row) => {
        try {
          return readCase(row);
        } catch (error) {
          if (!(error instanceof BadRow || error instanceof Failure)) throw error;
          problems.push(`${origin}, ${row.place}: ${error.message}`);
          return [];
        }
      });
      if (problems.length > 0) {
        const more = problems.length - MOST_PROBLEMS;
        const rest = more > 0 ? [`And ${plural(more, "more bad case")}.`] : [];
        refuseRows([...problems.slice(0, MOST_PROBLEMS), ...rest].join("\n"));
      }
      if (cases.every(({ expected }) => expected.length === 0))
        refuseRows(`${origin} has no cases.`);
      return cases;
    },
  };
}
