// Tables that read back exactly, with no schema: a cell is text unless its row lists it at `$json`.
import { getOwn, type Json, type JsonObject, mapValues } from "../base/json.js";
import { parseExactJson } from "../base/numbers.js";
import { readNumber, readStructure } from "./spelling.js";

export const JSON_COLUMN = "$json";

/** A blank cell is unset, and the parser turns every line break into a line feed. */
const isPlainText = (value: Json): boolean =>
  typeof value === "string" && value.trim() !== "" && !/[\r\0\p{Surrogate}]/u.test(value);

/** The cells of a row, by column. */
export function toExactCells(fields: JsonObject): JsonObject {
  const names = Object.keys(fields).filter((name) => !isPlainText(fields[name] as Json));
  const cells = mapValues(fields, (value) =>
    typeof value === "number" || isPlainText(value) ? value : JSON.stringify(value),
  );
  return { ...cells, [JSON_COLUMN]: names.length > 0 ? names : null };
}

function readJsonCell(cell: string): Json {
  try {
    // A spreadsheet saves `true` in capitals, and may give a number a decimal comma.
    return parseExactJson(/^(TRUE|FALSE)$/.test(cell) ? cell.toLowerCase() : cell);
  } catch {
    return readNumber(cell) ?? cell;
  }
}

/** Undefined if `toExactCells` did not make the row, as with one that a person has added. */
export function fromExactCells(cells: Record<string, string>): JsonObject | undefined {
  const { [JSON_COLUMN]: listed, ...rest } = cells;
  if (listed === undefined || !getOwn(cells, "$source")?.trim()) return undefined;
  const names = [readStructure(listed)].flat();
  const filled = Object.entries(rest).filter(([, cell]) => cell.trim() !== "");
  return Object.fromEntries(
    filled.map(([name, cell]) => [name, names.includes(name) ? readJsonCell(cell) : cell]),
  );
}
