// A file of cases, in any of its formats, to rows that know where they were written.
import { extname } from "node:path";
import { messageOf } from "../../base/errors.js";
import { readText } from "../../base/files.js";
import { isObject, type Json } from "../../base/json.js";
import { LIMITS } from "../../base/limits.js";
import { parseExactJson } from "../../base/numbers.js";
import { kindOf } from "../../base/wording.js";
import { parseData, readSource, sourceOrThrow } from "../../load/source.js";
import { exportedRows } from "./exports.js";
import { type ExpectedColumn, type Row, refuseCases } from "./row.js";
import { readStructure } from "./spelling.js";

const linesIn = (text: string): string[] => text.split(/\r\n?|\n/);

function readLines(file: string): Row[] {
  const text = readText(file, LIMITS.inputBytes);
  return linesIn(text).flatMap((line, index) => {
    const place = `row ${index + 1}`;
    try {
      return line.trim() === "" ? [] : [{ place, fields: parseExactJson(line) }];
    } catch (error) {
      const advice = readStructure(text) ? " The file is one JSON value, so name it .json." : "";
      return refuseCases(
        `${file}, ${place}: Each line must be JSON. ${messageOf(error)}.${advice}`,
      );
    }
  });
}

function readJson(file: string): Row[] {
  const text = readText(file, LIMITS.inputBytes);
  const [first = "", second] = linesIn(text.trim());
  if (second !== undefined && isObject(readStructure(first))) {
    refuseCases(`${file} has a JSON object on each line, and not one list. Name it .jsonl.`);
  }
  return listedRows(parseData(text, file), file);
}

/** `lineOf` says where a value was written, for formats that know. */
export function listedRows(
  value: Json,
  source: string,
  lineOf?: (path: (string | number)[]) => number,
): Row[] {
  const [list, path] = isObject(value)
    ? [value.cases ?? exportedRows(value), ["cases"]]
    : [value ?? [], []];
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

export async function readRows(file: string, expected: ExpectedColumn): Promise<Row[]> {
  switch (extname(file).toLowerCase()) {
    case ".csv":
    case ".tsv":
    case ".txt": {
      const { readTable } = await import("./table.js");
      return readTable(file, expected);
    }
    case ".jsonl":
    case ".ndjson":
      return readLines(file);
    case ".json":
      return readJson(file);
    case ".yaml":
    case ".yml": {
      const { value, locate } = sourceOrThrow(readSource(file));
      return listedRows(value, file, (path) => locate(path).line);
    }
    default:
      return refuseCases(`${file}: Save the cases as .csv, .tsv, .jsonl, .json or .yaml.`);
  }
}
