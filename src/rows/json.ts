// Rows as JSON lines, or as a list in a JSON or YAML document.
import { messageOf } from "../base/errors.js";
import { isObject, type Json } from "../base/json.js";
import { parseExactJson } from "../base/numbers.js";
import { kindOf } from "../base/wording.js";
import { exportedRows } from "./exports.js";
import { type Row, refuseRows } from "./row.js";
import { readStructure } from "./spelling.js";

/** What the messages call a row. A document may hold its list under the plural. */
export type RowNoun = "case" | "input";

const linesIn = (text: string): string[] => text.split(/\r\n?|\n/);

export function parseLines(text: string, file: string): Row[] {
  return linesIn(text).flatMap((line, index) => {
    const place = `row ${index + 1}`;
    try {
      return line.trim() === "" ? [] : [{ place, fields: parseExactJson(line) }];
    } catch (error) {
      const advice = readStructure(text) ? " The file is one JSON value, so name it .json." : "";
      return refuseRows(`${file}, ${place}: Each line must be JSON. ${messageOf(error)}.${advice}`);
    }
  });
}

export function refuseLinesAsJson(text: string, file: string): void {
  const [first = "", second] = linesIn(text.trim());
  if (second !== undefined && isObject(readStructure(first)))
    refuseRows(`${file} has a JSON object on each line, and not one list. Name it .jsonl.`);
}

/** `lineOf` says where a value was written, for formats that know. */
export function listedRows(
  value: Json,
  source: string,
  noun: RowNoun = "case",
  lineOf?: (path: (string | number)[]) => number,
): Row[] {
  const key = `${noun}s`;
  const [list, path] = isObject(value)
    ? [value[key] ?? exportedRows(value), [key]]
    : [value ?? [], []];
  if (!Array.isArray(list))
    refuseRows(
      `${source} must be a list of ${key} or have one at "${key}", but is ${kindOf(value)}.`,
    );
  return list.map((fields, index) => ({
    place: `${noun} ${index + 1}${lineOf ? ` (line ${lineOf([...path, index])})` : ""}`,
    fields,
  }));
}
