// Among decimal commas, `1.400` is most likely 1400, and would be read as 1.4.
import { quote } from "../base/wording.js";
import { type Row, readEach } from "./row.js";
import { BadRow } from "./spelling.js";

/** Not `1,234`, which shows nothing. */
const DECIMAL_COMMA = /^\s*[-+]?(?![1-9]\d{0,2},\d{3}\s*$)\d[\d.\s]*,\d+\s*$/;
const THOUSANDS_POINT = /^\s*[-+]?[1-9]\d{0,2}\.\d{3}\s*$/;

/** Only columns of numbers count, as text is taken as it is. */
export function refuseAmbiguousPoints(
  rows: Row[],
  file: string,
  isNumber: (heading: string) => boolean,
): void {
  const table = rows.filter(({ cells }) => cells);
  const columns = Object.keys(table[0]?.fields ?? {}).filter(isNumber);
  const cellOf = ({ fields }: Row, column: string) =>
    String((fields as Record<string, string>)[column]);
  const hasComma = (row: Row) => columns.some((column) => DECIMAL_COMMA.test(cellOf(row, column)));
  const other = table.find(hasComma);
  if (!other) return;
  readEach(table, file, "row", (row) => {
    const column = columns.find((it) => THOUSANDS_POINT.test(cellOf(row, it)));
    if (column === undefined) return;
    const cell = cellOf(row, column).trim();
    throw new BadRow(
      `${quote(column)} is ${quote(cell)}, which is ambiguous, as ${other.place} has a decimal comma. Write ${cell.replace(".", "")}, or use decimal points throughout.`,
    );
  });
}
