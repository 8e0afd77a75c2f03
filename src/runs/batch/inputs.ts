// The rows of a data set to a workflow's inputs, all checked before any of them is paid for.
import { statSync } from "node:fs";
import { dirname } from "node:path";
import { WorkflowError } from "../../base/diagnostic.js";
import { DocketError } from "../../base/errors.js";
import { isObject, type JsonObject } from "../../base/json.js";
import { kindOf } from "../../base/wording.js";
import { type Column, readField, setPath } from "../../check/cases/cells.js";
import { createSchemaShapes } from "../../check/schema-shape.js";
import { keysOf, type Shape, shapeAt, UNKNOWN } from "../../check/shape.js";
import type { AnyWorkflow } from "../../language/workflow.js";
import { readRows } from "../../load/rows.js";
import { refuseAmbiguousPoints } from "../../rows/points.js";
import { type Row, readEach, refuseRows } from "../../rows/row.js";
import { BadRow, matchName } from "../../rows/spelling.js";
import { refuseTotals } from "../../rows/totals.js";
import { readInput } from "../../runtime/run.js";
import { folderRows } from "./folder.js";

export interface InputReader {
  shape: Shape;
  /** Whether a heading names a key of the input. */
  matches(heading: string): boolean;
  /** Whether its cells are read as numbers. */
  isNumber(heading: string): boolean;
  /** A row's fields, with the types and the spelling of keys that the workflow has. Throws `BadRow`. */
  read(fields: Row["fields"], cells?: boolean): JsonObject;
  /** Throws `BadRow` if a run would refuse the input, whose files must be references by now. */
  check(input: JsonObject): JsonObject;
}

export function inputReader(workflow: AnyWorkflow): InputReader {
  const { input, schemas } = workflow.definition;
  const shape = input === undefined ? UNKNOWN : createSchemaShapes(schemas, "optional")(input);
  const columns = new Map<string, Column>();

  /** With no schema, what the nodes read is all that is known. */
  function keysAt(path: string[]): string[] {
    const read = (workflow.inputReads ?? [])
      .filter((it) => path.every((key, depth) => it.path[depth] === key))
      .flatMap((it) => it.path[path.length] ?? []);
    return [...new Set([...keysOf(shapeAt(shape, path)), ...read])];
  }

  /** `Ticket.Text` is the path `ticket.text`, but `No. of items` is one key. */
  function pathOf(name: string): string[] | undefined {
    const whole = matchName(name, keysAt([]));
    if (whole !== undefined) return [whole];
    const path: string[] = [];
    for (const written of name.split(".")) {
      const key = matchName(written, keysAt(path));
      if (key === undefined && path.length === 0) return undefined;
      path.push(key ?? written);
    }
    return path;
  }

  function columnOf(name: string): Column {
    const path = pathOf(name) ?? [name];
    const own = shapeAt(shape, path);
    // A key that the schema forbids is kept, so that the check names it.
    if (own.every(({ kind }) => kind === "missing"))
      return { path, shape: UNKNOWN, optional: true };
    return { path, shape: own, optional: own.some(({ kind }) => kind === "missing") };
  }

  return {
    shape,
    matches: (heading) => pathOf(heading) !== undefined,
    isNumber: (heading) => columnOf(heading).shape.some(({ kind }) => kind === "number"),
    read(fields, cells = false) {
      if (!isObject(fields))
        throw new BadRow(`An input is an object, but this is ${kindOf(fields)}.`);
      const typed: JsonObject = {};
      for (const [name, written] of Object.entries(fields)) {
        const column = columns.get(name) ?? columnOf(name);
        columns.set(name, column);
        const exact = column.path.join(".");
        const isShadowed = name !== exact && Object.hasOwn(fields, exact);
        const value = isShadowed ? written : readField(name, written, column, cells);
        if (value !== undefined) setPath(typed, isShadowed ? [name] : column.path, value);
      }
      return typed;
    },
    check(given) {
      try {
        readInput(workflow, given);
        return given;
      } catch (error) {
        if (!(error instanceof DocketError)) throw error;
        const causes = error instanceof WorkflowError ? error.diagnostics : [error];
        throw new BadRow(causes.map(({ message }) => message).join(" "));
      }
    },
  };
}

export interface InputOptions {
  /** Cells that every row gets, in place of its own. */
  shared?: Record<string, string>;
  /** For a folder: the key that takes each file, and a file to pass over, such as the batch's output. */
  fileKey?: string;
  except?: string;
  /** Gives the input with a reference for each path, which starts from `folder`. */
  withFiles(input: JsonObject, folder: string): JsonObject;
}

export interface Inputs {
  inputs: JsonObject[];
  /** Where each was written, such as `row 4`, or the name of its file. */
  places: string[];
  isFolder: boolean;
}

function overlay(input: JsonObject, over: JsonObject, at: string[] = []): JsonObject {
  for (const [key, value] of Object.entries(over)) {
    const isWhole = !isObject(value) || "$file" in value;
    if (isWhole) setPath(input, [...at, key], value);
    else overlay(input, value, [...at, key]);
  }
  return input;
}

/** `source` is a file of rows, or a folder. */
export function readInputs(workflow: AnyWorkflow, source: string, options: InputOptions): Inputs {
  const reader = inputReader(workflow);
  const isFolder = statSync(source, { throwIfNoEntry: false })?.isDirectory() ?? false;
  const [shared = {}] = readEach(
    [{ place: "for every row", fields: options.shared ?? {} }],
    "--set",
    "value",
    ({ fields }) => options.withFiles(reader.read(fields, true), "."),
  );
  const rows = isFolder
    ? folderRows(source, reader.shape, { ...options, taken: Object.keys(shared) })
    : readRows(source, reader, "input");
  if (rows.length === 0) refuseRows(`${source} has no ${isFolder ? "files" : "rows"}.`);
  refuseTotals(rows, source);
  refuseAmbiguousPoints(rows, source, reader.isNumber);
  const folder = isFolder ? source : dirname(source);
  const inputs = readEach(rows, source, "row", ({ fields, cells }) =>
    reader.check(options.withFiles(overlay(reader.read(fields, cells), shared), folder)),
  );
  return { inputs, places: rows.map(({ place }) => place), isFolder };
}
