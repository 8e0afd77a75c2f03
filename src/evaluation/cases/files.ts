// A file of cases, in any of its formats, to rows that know where they were written.
import { extname } from "node:path";
import { messageOf } from "../../base/errors.js";
import { readText } from "../../base/files.js";
import { isObject, type Json } from "../../base/json.js";
import { LIMITS } from "../../base/limits.js";
import { kindOf } from "../../base/wording.js";
import { readData, readSource, sourceOrThrow } from "../../load/source.js";
import { type Row, refuseCases } from "./row.js";

function linesOf(file: string): Row[] {
  const lines = readText(file, LIMITS.inputBytes).split(/\r\n?|\n/);
  return lines.flatMap((line, index) => {
    const place = `row ${index + 1}`;
    try {
      return line.trim() === "" ? [] : [{ place, fields: JSON.parse(line) }];
    } catch (error) {
      return refuseCases(`${file}, ${place}: Each line must be JSON. ${messageOf(error)}.`);
    }
  });
}

/** `lineOf` says where a value was written, for formats that know. */
export function listedRows(
  value: Json,
  source: string,
  lineOf?: (path: (string | number)[]) => number,
): Row[] {
  const [list, path] = isObject(value) ? [value.cases, ["cases"]] : [value ?? [], []];
  if (!Array.isArray(list)) {
    refuseCases(
      `${source} must be a list of cases or have one at "cases", but is ${kindOf(value)}.`,
    );
  }
  return list.map((fields, index) => ({
    place: `case ${index + 1}${lineOf ? ` (line ${lineOf([...path, index])})` : ""}`,
    fields,
  }));
}

/** `isExpected` tells a column of expected answers, by which a table's header is known. */
export async function readRows(
  file: string,
  expected: string,
  isExpected: (column: string) => boolean,
): Promise<Row[]> {
  switch (extname(file).toLowerCase()) {
    case ".csv":
    case ".tsv":
    case ".txt": {
      const { readTable } = await import("./table.js");
      return readTable(file, expected, isExpected);
    }
    case ".jsonl":
    case ".ndjson":
      return linesOf(file);
    case ".json":
      return listedRows(readData(file), file);
    case ".yaml":
    case ".yml": {
      const { value, locate } = sourceOrThrow(readSource(file));
      return listedRows(value, file, (path) => locate(path).line);
    }
    default:
      return refuseCases(`${file}: Save the cases as .csv, .tsv, .jsonl, .json or .yaml.`);
  }
}
