// The text of a cell to the type of value that belongs in its column.
import { getOwn, isObject, type Json, type JsonObject, setOwn } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import { BadRow, matchName, readBoolean, readNumber, readStructure } from "../../rows/spelling.js";
import { describeShape, isIncidental, isNothing, keysOf, type Shape, valuesOf } from "../shape.js";

export interface Column {
  path: string[];
  shape: Shape;
  /** Whether its reader can do without it. */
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

export function setPath(object: JsonObject, [key = "", ...rest]: string[], value: Json): void {
  if (rest.length === 0) {
    setOwn(object, key, value);
    return;
  }
  const inner = getOwn(object, key);
  const holder = isObject(inner) ? { ...inner } : {};
  setPath(holder, rest, value);
  setOwn(object, key, holder);
}

/** A row's field as a value. `cells` says that it is a cell's text. Undefined leaves the key unset. */
export function readField(
  name: string,
  written: Json,
  column: Column,
  cells: boolean,
): Json | undefined {
  return asPath(written, column) ?? (cells ? readCell(name, written as string, column) : written);
}
