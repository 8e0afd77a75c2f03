import { DocketError } from "../../base/errors.js";
import type { Json } from "../../base/json.js";

export interface Row {
  /** Such as `row 4`. */
  place: string;
  fields: Json;
  /** Set when every field is a cell's text, which has yet to get its type. */
  cells?: true;
}

export function refuseCases(message: string): never {
  throw new DocketError("invalid_cases", message);
}

/** The column of expected answers, by which a table's header and rows are known. */
export interface ExpectedColumn {
  name: string;
  matches(heading: string): boolean;
  /** Some of what its cells may hold. */
  answers: string[];
}
