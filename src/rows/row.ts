// A row of a data set: one input of a batch, one case of an evaluation, or one example for a judge.
import { DocketError, Failure } from "../base/errors.js";
import type { Json } from "../base/json.js";
import { plural } from "../base/wording.js";
import { BadRow } from "./spelling.js";

export interface Row {
  /** Such as `row 4`. */
  place: string;
  fields: Json;
  /** Set when every field is a cell's text, which has yet to get its type. */
  cells?: true;
}

/** How a table's header is known among the lines above and below it. */
export interface KnownColumns {
  matches(heading: string): boolean;
  /** The name of the column of right answers, if the table must have one. */
  expected?: string;
  /** How the user names another such column. Default: `--expected`. */
  setting?: string;
  /** Some of what that column's cells may hold. */
  answers?: string[];
}

export function refuseRows(message: string): never {
  throw new DocketError("invalid_cases", message);
}

const MOST_PROBLEMS = 10;

/** Reads every row, and names the bad ones all at once. */
export function readEach<Value>(
  rows: Row[],
  origin: string,
  noun: string,
  read: (row: Row) => Value,
): Value[] {
  const problems: string[] = [];
  const values = rows.flatMap((row) => {
    try {
      return [read(row)];
    } catch (error) {
      if (!(error instanceof BadRow || error instanceof Failure)) throw error;
      problems.push(`${origin}, ${row.place}: ${error.message}`);
      return [];
    }
  });
  if (problems.length === 0) return values;
  const more = problems.length - MOST_PROBLEMS;
  const rest = more > 0 ? [`And ${plural(more, `more bad ${noun}`)}.`] : [];
  return refuseRows([...problems.slice(0, MOST_PROBLEMS), ...rest].join("\n"));
}
