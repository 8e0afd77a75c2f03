// Recorded cases as JSON Lines or as a table, in a new file or at the end of one that has cases.
import { isUtf8 } from "node:buffer";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { extname } from "node:path";
import { DocketError, messageOf } from "../../base/errors.js";
import { readText, writeText } from "../../base/files.js";
import { canonicalJson, getOwn, isObject, type JsonObject } from "../../base/json.js";
import { LIMITS } from "../../base/limits.js";
import { listOf, quote } from "../../base/wording.js";
import { isModelLabelled } from "../../check/cases/cases.js";
import { BYTE_ORDER_MARK, csvLine } from "../../rows/csv.js";
import { JSON_COLUMN, toExactCells } from "../../rows/exact.js";
import { parseLines } from "../../rows/json.js";
import { type KnownColumns, refuseRows } from "../../rows/row.js";
import { matchName } from "../../rows/spelling.js";
import { parseTable, type TableHeader, tableHeader } from "../../rows/table.js";
import type { RecordedCase } from "./collect.js";

const ABOUT = ["$labels", "$by", "$source", JSON_COLUMN];
const COLUMNS: KnownColumns = { matches: (name) => /^\s*\$?expected(\.|\s*$)/i.test(name) };

const isTable = (file: string): boolean => /\.[ct]sv$/i.test(file);

export function checkCasesFile(file: string): void {
  if (!/\.(json|ya?ml)$/i.test(file)) return;
  const message = `Cases are not written as ${extname(file)}: name a .jsonl, .csv or .tsv file.`;
  throw new DocketError("invalid_usage", message);
}

export function fieldsOf({ state, column, expected, about }: RecordedCase): JsonObject {
  return { ...state, [column]: expected, ...about };
}

/** Several questions get a column each. */
function cellsOf({ state, column, expected, about }: RecordedCase): JsonObject {
  const answers = isObject(expected)
    ? Object.entries(expected).map(([id, label]) => [`${column}.${id}`, label])
    : [[column, expected]];
  return toExactCells({ ...state, ...Object.fromEntries(answers), ...about });
}

const columnsOf = (rows: JsonObject[]): string[] => [
  ...new Set(rows.flatMap((row) => Object.keys(row))),
];

function tableLines(rows: JsonObject[], { names, delimiter }: TableHeader): string {
  const columns = columnsOf(rows);
  const order = names.map((name) => matchName(name, columns) ?? name);
  const lineOf = (row: JsonObject): string =>
    csvLine(
      order.map((name) => getOwn(row, name)),
      delimiter,
    );
  return rows.map(lineOf).join("");
}

/** The text of a new file. Any name but a table's gives JSON Lines. */
export function casesText(cases: RecordedCase[], file = ""): string {
  if (!isTable(file)) return cases.map((it) => `${JSON.stringify(fieldsOf(it))}\n`).join("");
  const rows = cases.map(cellsOf);
  const names = [...columnsOf(rows).filter((name) => !ABOUT.includes(name)), ...ABOUT];
  const delimiter = /\.tsv$/i.test(file) ? "\t" : ",";
  return BYTE_ORDER_MARK + csvLine(names, delimiter) + tableLines(rows, { names, delimiter });
}

function addedLines(cases: RecordedCase[], file: string, text: string): string {
  if (!isTable(file)) return casesText(cases);
  const header = tableHeader(text, COLUMNS);
  const rows = cases.map(cellsOf);
  const missing = columnsOf(rows).filter((name) => matchName(name, header.names) === undefined);
  if (missing.length === 0) return tableLines(rows, header);
  return refuseRows(
    `To append to ${file}, add ${listOf(missing.map(quote), "and")} to its header. The cells below may stay empty.`,
  );
}

export interface Appended {
  added: RecordedCase[];
  /** Those that the file has as model-labelled, and that a person has labelled since. */
  outdated: number;
}

/** Adds the cases whose state the file does not have. Its rows may have been edited, so none changes. */
export function appendCases(cases: RecordedCase[], file: string): Appended {
  const text = existsSync(file) ? readText(file, LIMITS.inputBytes) : "";
  if (text.trim() === "") {
    writeText(file, casesText(cases, file));
    return { added: cases, outdated: 0 };
  }
  if (!isUtf8(readFileSync(file))) refuseRows(`To append to ${file}, save it as UTF-8.`);
  const keys = columnsOf(cases.map(({ state }) => state));
  function identityOf(fields: JsonObject): string {
    const names = Object.keys(fields);
    const state = keys.map((key) => [key, getOwn(fields, matchName(key, names) ?? key)]);
    return canonicalJson(Object.fromEntries(state));
  }
  const known = new Map<string, JsonObject>();
  const rows = isTable(file) ? parseTable(text, file, COLUMNS) : parseLines(text, file);
  for (const { fields } of rows) if (isObject(fields)) known.set(identityOf(fields), fields);

  const added = cases.filter(({ state }) => !known.has(identityOf(state)));
  const outdated = cases.filter(
    ({ state, about }) => !isModelLabelled(about) && isModelLabelled(known.get(identityOf(state))),
  );
  const lines = addedLines(added, file, text);
  try {
    if (added.length > 0) appendFileSync(file, text.endsWith("\n") ? lines : `\n${lines}`);
  } catch (error) {
    throw new DocketError("unwritable_file", `Cannot write ${file}: ${messageOf(error)}.`);
  }
  return { added, outdated: outdated.length };
}
