// The tables and lists of a report in the terminal.
import { figureColumns, type Table } from "./wording.js";

export const MOST_ROWS = 10;

export const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

export function columns(table: Table): string[] {
  const rows = table.map((row) => row.map(oneLine));
  const layout = figureColumns(rows).map((right, column) => ({
    right,
    width: Math.max(...rows.map((row) => row[column]?.length ?? 0)),
  }));
  return rows.map((row) =>
    layout
      .map(({ right, width }, column) => row[column]?.[right ? "padStart" : "padEnd"](width))
      .join("  ")
      .trimEnd(),
  );
}

export function section(heading: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : ["", heading, ...lines.map((line) => `  ${line}`)];
}

export function firstOf<T>(list: T[], describe: (entry: T) => string | string[]): string[] {
  const more = list.length - MOST_ROWS;
  return [...list.slice(0, MOST_ROWS).flatMap(describe), ...(more > 0 ? [`and ${more} more`] : [])];
}
