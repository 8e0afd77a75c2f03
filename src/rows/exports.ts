// The list of rows in a file, however pandas or Hugging Face laid it out.
import { isObject, type Json, type JsonObject, mapValues, member, valueAt } from "../base/json.js";

/** The page of rows that Hugging Face's data set viewer serves. It names each class. */
function fromViewer({ features, rows }: JsonObject): Json[] | undefined {
  if (!Array.isArray(features) || !Array.isArray(rows)) return undefined;
  const classes = new Map(
    features.map((it) => [member(it, "name"), valueAt(it, ["type", "names"])]),
  );
  return rows.map((entry) => {
    const row = member(entry, "row");
    if (!isObject(row)) return entry;
    return mapValues(
      row,
      (value, name) =>
        (typeof value === "number" ? member(classes.get(name), value) : undefined) ?? value,
    );
  });
}

/** `to_json(orient="split")`, and `"table"`. */
function fromData({ columns, data }: JsonObject): Json[] | undefined {
  if (!Array.isArray(data)) return undefined;
  if (!Array.isArray(columns)) return data.every(isObject) ? data : undefined;
  return data.map((row) =>
    Object.fromEntries(columns.map((name, index) => [name, member(row, index) ?? null])),
  );
}

const isIndexed = (value: Json): boolean =>
  typeof value === "object" &&
  value !== null &&
  Object.keys(value).every((key) => /^\d+$/.test(key));

/** A list for each column or, from plain `to_json()`, an object by row number. */
function fromColumns(table: JsonObject): Json[] | undefined {
  const columns = Object.values(table);
  if (columns.length < 2 || !columns.every(isIndexed)) return undefined;
  const indexes = new Set(columns.flatMap((column) => Object.keys(column as object)));
  return [...indexes].map((index) => mapValues(table, (column) => member(column, index) ?? null));
}

/** `to_json(orient="index")`. */
function fromIndex(table: JsonObject): Json[] | undefined {
  const rows = Object.values(table);
  return rows.length > 0 && isIndexed(table) ? rows : undefined;
}

export function exportedRows(table: JsonObject): Json[] | undefined {
  return fromViewer(table) ?? fromData(table) ?? fromIndex(table) ?? fromColumns(table);
}
