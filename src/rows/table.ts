// Rows as a spreadsheet saves them.
import { CsvError, type Options, parse } from "csv-parse/sync";
import { listOf, plural, quote } from "../base/wording.js";
import { withoutFormulaGuard } from "./csv.js";
import { fromExactCells } from "./exact.js";
import { type KnownColumns, type Row, refuseRows } from "./row.js";
import { fold } from "./spelling.js";

const DELIMITERS = [",", ";", "\t", "|"];
/** How far down a title and notes may have pushed the header. */
const TOP: Options = { to: 50, skip_records_with_error: true };

const isFilled = (cell: string): boolean => cell.trim() !== "";

function parseCells(text: string, options: Options): string[][] {
  return parse(text, { relax_column_count: true, relax_quotes: true, ...options });
}

/** The header is the row that names a known column, and so it also shows the delimiter. */
function findHeader(
  text: string,
  isKnown: (column: string) => boolean,
): { delimiter: string; index: number } | undefined {
  const candidates = DELIMITERS.flatMap((delimiter) =>
    parseCells(text, { ...TOP, delimiter, ltrim: delimiter !== "\t" }).flatMap((cells, index) =>
      cells.some(isKnown) ? [{ delimiter, index, width: cells.filter(isFilled).length }] : [],
    ),
  ).sort((a, b) => a.index - b.index || b.width - a.width);
  // A title may be that one word.
  return candidates.find(({ width }) => width > 1) ?? candidates[0];
}

/** With no column to know it by, the header is the first row. Its delimiter is the one that splits it most. */
function likelyHeader(text: string): { delimiter: string; index: number } {
  const [best] = DELIMITERS.map((delimiter) => {
    const rows = parseCells(text, { ...TOP, delimiter });
    const index = Math.max(
      0,
      rows.findIndex((cells) => cells.some(isFilled)),
    );
    return { delimiter, index, width: rows[index]?.length ?? 0 };
  }).sort((a, b) => b.width - a.width);
  return best as { delimiter: string; index: number };
}

/** Spaces that the header has beside every separator are layout, as in `text, label` or `text | label`. */
function parseUnpadded(text: string, delimiter: string, index: number): string[][] {
  const header = (parseCells(text, { ...TOP, delimiter })[index] ?? []).filter(isFilled);
  const hasAll = (cells: string[], space: RegExp): boolean =>
    delimiter !== "\t" && cells.length > 0 && cells.every((cell) => space.test(cell));
  const table = parseCells(text, { delimiter, ltrim: hasAll(header.slice(1), /^ /) });
  // The parser's own `rtrim` refuses a cell that only starts with a quotation.
  const isPadded = hasAll(header.slice(0, -1), / $/);
  return isPadded ? table.map((cells) => cells.map((cell) => cell.trimEnd())) : table;
}

function refuseHeader(file: string, text: string, expected: string, setting = "--expected"): never {
  const rows = parseCells(text, { ...TOP, delimiter: DELIMITERS }).map((cells) =>
    cells.filter(isFilled),
  );
  const likely = rows.find((cells) => cells.length > 1) ?? rows.flat().slice(0, 1);
  return refuseRows(
    `${file} has no column ${quote(expected)}, only ${listOf(likely.map(quote), "and")}. Name the column of right answers with ${setting}.`,
  );
}

/**
 * The row whose stray opening quote ran on into later rows, or -1. The parser gives such a cell
 * with that quote still on it, and it differs from a proper cell in how the text spells it.
 */
function rowWithStrayQuote(table: string[][], text: string): number {
  let offset = 0;
  return table.findIndex((cells) =>
    cells.some((cell) => {
      if (!cell.startsWith('"') || !cell.includes("\n")) return false;
      offset = text.indexOf(`"${cell.replaceAll('"', '""')}"`, offset);
      return offset < 0;
    }),
  );
}

/**
 * The row that two stray quotes made out of several, or -1. It is a proper quoted cell to the parser,
 * but each of its lines is a whole row: it has an answer in that column or, between tabs, every cell.
 */
function rowOfMergedRows(
  table: string[][],
  start: number,
  delimiter: string,
  columns: KnownColumns,
): number {
  const header = table[start] as string[];
  const column = header.findIndex(columns.matches);
  const given = table.slice(start + 1).map((cells) => cells[column] ?? "");
  const answers = new Set([...(columns.answers ?? []), ...given].filter(isFilled).map(fold));
  const isRow = (line: string): boolean => {
    const cells = line.split(delimiter);
    if (cells.length !== header.length || cells.length === 1) return false;
    return delimiter === "\t" || answers.has(fold(cells[column] ?? ""));
  };
  return table.findIndex((cells, row) => {
    if (row <= start || !cells.some((cell) => cell.includes("\n") && cell.includes(delimiter)))
      return false;
    const lines = cells.join(delimiter).split("\n").filter(isFilled);
    return lines.length > 1 && isRow(lines[0] as string) && isRow(lines.at(-1) as string);
  });
}

export interface TableHeader {
  names: string[];
  delimiter: string;
}

/** For adding rows to a table that `parseTable` reads. */
export function tableHeader(written: string, columns: KnownColumns): TableHeader {
  const text = written.replace(/\r\n?/g, "\n");
  const { delimiter, index } = findHeader(text, columns.matches) ?? likelyHeader(text);
  const names = parseUnpadded(text, delimiter, index)[index] ?? [];
  return { names: names.map((name) => name.trim()), delimiter };
}

export function parseTable(written: string, file: string, columns: KnownColumns): Row[] {
  const text = written.replace(/\r\n?/g, "\n");
  if (!isFilled(text)) return [];
  const { delimiter, index } =
    findHeader(text, columns.matches) ??
    (columns.expected === undefined
      ? likelyHeader(text)
      : refuseHeader(file, text, columns.expected, columns.setting));
  let table: string[][];
  try {
    table = parseUnpadded(text, delimiter, index);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const cause = error.code === "CSV_QUOTE_NOT_CLOSED" ? "A quote is never closed" : error.message;
    return refuseRows(`${file}, row ${Number(error.records) + 1}: ${cause}.`);
  }
  const stray = rowWithStrayQuote(table, text);
  if (stray >= 0) refuseRows(`${file}, row ${stray + 1}: A quote is never closed.`);
  const merged = rowOfMergedRows(table, index, delimiter, columns);
  if (merged >= 0) {
    refuseRows(
      `${file}, row ${merged + 1}: A quote opens here and only closes in a later row, which would make them one. Put quotes around each such cell, and double those inside it.`,
    );
  }
  const header = (table[index] as string[]).map((name) => name.trim());
  const folded = header.map(fold);
  const twice = header.find((name, column) => name !== "" && folded.indexOf(fold(name)) < column);
  if (twice !== undefined)
    refuseRows(`${file}, row ${index + 1}: Two columns are named ${quote(twice)}.`);

  // In anybody else's file, an apostrophe at the start of a cell is part of its text.
  const isOurs = header.includes("$source") || header.includes("runId");
  const read = isOurs ? withoutFormulaGuard : String;

  return table.flatMap((cells, row): Row[] => {
    if (row <= index || !cells.some(isFilled)) return [];
    const place = `row ${row + 1}`;
    if (cells.slice(header.length).some(isFilled)) {
      refuseRows(
        `${file}, ${place}: It has ${plural(cells.length, "cell")}, and the header ${header.length}. Put quotes around text that holds ${quote(delimiter)}.`,
      );
    }
    const named = header.flatMap((name, column) =>
      name ? [[name, read(cells[column] ?? "")]] : [],
    );
    const fields = Object.fromEntries(named);
    const exact = isOurs ? fromExactCells(fields) : undefined;
    return [exact ? { place, fields: exact } : { place, fields, cells: true }];
  });
}
