// A spreadsheet's row of totals, which would otherwise be run like any other.
import { sum } from "../base/statistics.js";
import { type Row, refuseRows } from "./row.js";
import { readNumber } from "./spelling.js";

const TOTAL = /^\s*(grand |sub)?(totals?|sum)\s*:?\s*$/i;

/** It is the last row, says so, and has the sum of a column. */
export function refuseTotals(rows: Row[], file: string): void {
  const last = rows.at(-1);
  if (!last?.cells || rows.length < 3) return;
  const cellsOf = ({ fields }: Row) => fields as Record<string, string>;
  const cells = Object.entries(cellsOf(last));
  if (!cells.some(([, cell]) => TOTAL.test(cell))) return;
  const isSum = ([column, cell]: [string, string]): boolean => {
    const total = readNumber(cell);
    const above = rows.slice(0, -1).map((row) => readNumber(String(cellsOf(row)[column])) ?? 0);
    // A sum may be shown rounded.
    return !!total && Math.abs(sum(above) - total) <= 1e-3 * Math.abs(total);
  };
  if (cells.some(isSum))
    refuseRows(`${file}, ${last.place}: It is the total of the rows above it. Remove it.`);
}
