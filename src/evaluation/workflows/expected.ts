// A case's expected output: read from its row, and compared in the keys that it gives.
import { getOwn, isObject, type Json, type JsonObject, type Path } from "../../base/json.js";
import { nearMiss, quote } from "../../base/wording.js";
import { readField, setPath } from "../../check/cases/cells.js";
import { keysOf, type Shape, shapeAt } from "../../check/shape.js";
import { BadRow, matchName, readBoolean, readNumber } from "../../rows/spelling.js";

export interface Mismatch {
  /** Such as `order.items.0`. Empty for the output as a whole. */
  path: string;
  expected: Json;
  /** Absent if the output has nothing there. */
  actual?: Json;
}

/** The key as the output spells it. One that it cannot have would make the case wrong for ever. */
function keyIn(shape: Shape, written: string): string {
  const keys = keysOf(shape);
  const key = matchName(written, keys);
  if (key !== undefined) return key;
  const objects = shape.filter((form) => form.kind === "object");
  const isKnown = objects.length > 0 && !shape.some(({ kind }) => kind === "unknown");
  const meant = nearMiss(written, keys);
  if (isKnown && (meant !== undefined || objects.every(({ sealed }) => sealed))) {
    const hint = meant === undefined ? "" : ` Did you mean ${quote(meant)}?`;
    throw new BadRow(`It expects ${quote(written)}, but the output has no such key.${hint}`);
  }
  return written;
}

function respelled(value: Json, shape: Shape): Json {
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([written, part]) => {
      const key = keyIn(shape, written);
      return [key, respelled(part, shapeAt(shape, [key]))];
    }),
  );
}

/**
 * `given` has a row's expected fields by their dotted paths, "" being the whole output. Undefined if
 * the row expects nothing.
 */
export function readExpected(given: JsonObject, output: Shape, cells: boolean): Json | undefined {
  if (Object.hasOwn(given, "") && Object.keys(given).length > 1)
    throw new BadRow("Give either the whole expected output or a field for each key, not both.");
  const holder: JsonObject = {};
  for (const [name, written] of Object.entries(given)) {
    const path: string[] = [];
    for (const step of name === "" ? [] : name.split("."))
      path.push(keyIn(shapeAt(output, path), step));
    const shape = shapeAt(output, path);
    const column = { path, shape, optional: true };
    const value = cells
      ? readField(["expected", ...path].join("."), written, column, true)
      : written;
    if (value !== undefined) setPath(holder, ["expected", ...path], respelled(value, shape));
  }
  const { expected } = holder;
  const isEmpty = expected === null || (isObject(expected) && Object.keys(expected).length === 0);
  return isEmpty ? undefined : expected;
}

/** A cell whose type nothing gave away stays text, which may stand for a number or for yes or no. */
function isSame(expected: Json, actual: Json | undefined, cells: boolean): boolean {
  if (!cells || typeof expected !== "string") return expected === actual;
  if (typeof actual === "number") return readNumber(expected) === actual;
  return (typeof actual === "boolean" ? readBoolean(expected) : expected) === actual;
}

/** An object may have more keys than are expected, at any depth. A list must have the same length. */
export function mismatchesOf(
  expected: Json,
  actual: Json | undefined,
  cells: boolean,
  path: Path = [],
): Mismatch[] {
  if (isObject(expected) && isObject(actual)) {
    return Object.entries(expected).flatMap(([key, part]) =>
      mismatchesOf(part, getOwn(actual, key), cells, [...path, key]),
    );
  }
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length)
    return expected.flatMap((item, at) => mismatchesOf(item, actual[at], cells, [...path, at]));
  return isSame(expected, actual, cells) ? [] : [{ path: path.join("."), expected, actual }];
}
