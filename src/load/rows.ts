// A data set, in any of its formats, to rows that know where they were written.
import { extname } from "node:path";
import { readText } from "../base/files.js";
import { LIMITS } from "../base/limits.js";
import { listedRows, parseLines, type RowNoun, refuseLinesAsJson } from "../rows/json.js";
import { type KnownColumns, type Row, refuseRows } from "../rows/row.js";
import { parseTable } from "../rows/table.js";
import { parseData, parseSource, sourceOrThrow } from "./source.js";

function parserOf(file: string, columns: KnownColumns, noun: RowNoun): (text: string) => Row[] {
  switch (extname(file).toLowerCase()) {
    case ".csv":
    case ".tsv":
    case ".txt":
      return (text) => parseTable(text, file, columns);
    case ".jsonl":
    case ".ndjson":
      return (text) => parseLines(text, file);
    case ".json":
      return (text) => {
        refuseLinesAsJson(text, file);
        return listedRows(parseData(text, file), file, noun);
      };
    case ".yaml":
    case ".yml":
      return (text) => {
        const { value, locate } = sourceOrThrow(parseSource(text, file));
        return listedRows(value, file, noun, (path) => locate(path).line);
      };
    default:
      return refuseRows(`${file}: Save the ${noun}s as .csv, .tsv, .jsonl, .json or .yaml.`);
  }
}

/** The file's name gives the format. */
export function parseRows(
  text: string,
  file: string,
  columns: KnownColumns,
  noun: RowNoun = "case",
): Row[] {
  return parserOf(file, columns, noun)(text.replace(/^\uFEFF/, ""));
}

export function readRows(file: string, columns: KnownColumns, noun: RowNoun = "case"): Row[] {
  return parserOf(file, columns, noun)(readText(file, LIMITS.inputBytes));
}
