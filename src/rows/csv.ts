// Rows to CSV that a spreadsheet opens safely.
import type { Json } from "../base/json.js";

/** How a formula may start, also behind spaces, in full width, or behind the apostrophes of `asText`. */
const FORMULA = /^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])/;

/** An apostrophe in front makes a spreadsheet take the rest as text. */
const asText = (text: string): string => (FORMULA.test(text) ? `'${text}` : text);

/** Takes that apostrophe off again, so that what we write reads back as it was. */
export function withoutFormulaGuard(cell: string): string {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}

function cellOf(value: Json | undefined): string {
  if (value === undefined || value === null) return "";
  const text = typeof value === "string" ? asText(value) : JSON.stringify(value);
  // Other separators too: where the list separator is ";", a spreadsheet would start a new cell there.
  return /[",;\t|\r\n]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** What a CSV file starts with, without which Excel does not read it as UTF-8. */
export const BYTE_ORDER_MARK = "\uFEFF";

/** One record, with its line break. Lists and objects are JSON, and null is an empty cell. */
export function csvLine(values: readonly (Json | undefined)[], delimiter = ","): string {
  return `${values.map(cellOf).join(delimiter)}\n`;
}
