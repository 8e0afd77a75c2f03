// The fields of a row to the state that a judge reads.

import { copy, getOwn, isObject, type Json, type JsonObject, setOwn } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import type { Definition } from "../../language/definition.js";
import { BadRow, matchName, readBoolean, readNumber, readStructure } from "../../rows/spelling.js";
import { selfContained } from "../../schema/references.js";
import { compileValidator } from "../../schema/validation.js";
import { describeShape, isIncidental, isNothing, keysOf, type Shape, valuesOf } from "../shape.js";
import { stateAt, typeOfPath } from "../state-at.js";
import type { Judge } from "./judge.js";
import { keysRead, readsOf } from "./judge.js";

interface Column {
  path: string[];
  shape: Shape;
  /** Whether the node can do without it. */
  optional: boolean;
}

/** Undefined leaves the key unset. */
function readCell(name: string, cell: string, { shape, optional }: Column): Json | undefined {
  const may = (kind: string): boolean => shape.some((form) => form.kind === kind);
  const untyped = shape.every((form) => form.kind === "unknown" || isNothing(form));
  // Constants in code are no enum: a case may hold other values.
  const options = isIncidental(shape) ? undefined : valuesOf(shape);
  if (cell.trim() === "") {
    if (optional) return undefined;
    if (untyped || (may("string") && (options?.includes("") ?? true))) return cell;
    return may("null") ? null : undefined;
  }
  if (untyped) return readStructure(cell) ?? cell;
  const structure = may("array") || may("object") ? readStructure(cell) : undefined;
  const value =
    (may(Array.isArray(structure) ? "array" : "object") ? structure : undefined) ??
    (may("number") ? readNumber(cell) : undefined) ??
    (may("boolean") ? readBoolean(cell) : undefined);
  if (value !== undefined) return value;
  if (may("string")) return matchName(cell, options?.map(String) ?? []) ?? cell;
  if (may("null") && cell.trim() === "null") return null;
  if (may("unknown")) return readStructure(cell) ?? cell;
  const hint = may("number")
    ? " Write numbers as 1234.5."
    : may("boolean")
      ? ""
      : " Write it as JSON.";
  throw new BadRow(`${quote(name)} must be ${describeShape(shape)}, but is ${quote(cell)}.${hint}`);
}

/** Text where the state can only hold a file is its path, here marked to be read later. */
function asPath(written: Json, { shape }: Column): Json | undefined {
  const isFile = keysOf(shape).includes("$file") && !shape.some(({ kind }) => kind === "string");
  const path = isFile && typeof written === "string" ? written.trim() : "";
  return path === "" || path.startsWith("{") ? undefined : { $file: path };
}

function setPath(object: JsonObject, [key = "", ...rest]: string[], value: Json): void {
  if (rest.length === 0) {
    setOwn(object, key, value);
    return;
  }
  const inner = getOwn(object, key);
  const holder = isObject(inner) ? { ...inner } : {};
  setPath(holder, rest, value);
  setOwn(object, key, holder);
}

/** Fills in the defaults of the input's schema, as a run would have before it came to the node. */
function compileDefaults({ input, schemas }: Definition): (state: JsonObject) => JsonObject {
  const schema = selfContained(input ?? {}, schemas);
  if (!JSON.stringify(schema).includes('"default"')) return (state) => state;
  const fill = compileValidator(schema, { defaults: true });
  return (state) => {
    const filled = copy(state);
    fill(filled);
    return filled;
  };
}

/** Gives a function from a row's fields, less its expected answers, to the state. */
export function compileCaseState(
  root: Definition,
  judge: Judge,
): (fields: JsonObject, cells: boolean) => JsonObject {
  const reads = readsOf(judge.node);
  const keys = keysRead(judge.node);
  const withDefaults = compileDefaults(judge.definition);
  const types = stateAt(root, judge.node);
  const columns = new Map<string, Column>();
  const isRead = (key: string): boolean => keys?.includes(key) ?? !key.startsWith("$");

  /** `Ticket.Text` is the path `ticket.text`, if that is how the node or the schema spells it. */
  function columnOf(name: string): Column {
    const path: string[] = [];
    let related = reads;
    for (const [depth, written] of name.split(".").entries()) {
      const known = [
        ...related.flatMap((read) => read.path[depth] ?? []),
        ...(depth > 0 ? keysOf(typeOfPath(types, path)) : []),
      ];
      const step = matchName(written, [...new Set(known)]) ?? written;
      path.push(step);
      related = related.filter((read) => (read.path[depth] ?? step) === step);
    }
    const shape = typeOfPath(types, path);
    const mayBeUnset = shape.some(({ kind }) => kind === "missing");
    const optional = related.every((read) =>
      read.path.length < path.length ? mayBeUnset : read.optional,
    );
    return { path, shape, optional };
  }

  return (fields, cells) => {
    const state: JsonObject = {};
    for (const [name, written] of Object.entries(fields)) {
      const column = columns.get(name) ?? columnOf(name);
      columns.set(name, column);
      const exact = column.path.join(".");
      if (!isRead(column.path[0] as string) || (name !== exact && Object.hasOwn(fields, exact)))
        continue;
      const value =
        asPath(written, column) ?? (cells ? readCell(name, written as string, column) : written);
      if (value !== undefined) setPath(state, column.path, value);
    }
    return Object.fromEntries(Object.entries(withDefaults(state)).filter(([key]) => isRead(key)));
  };
}
