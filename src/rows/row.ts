// A row of a data set: one input of a batch, one case of an evaluation, or one example for a judge.
import { DocketError } from "../base/errors.js";
import type { Json } from "../base/json.js";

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
