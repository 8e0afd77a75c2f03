// What the lists of runs and of questions share: optional filters, and pages that follow a key, so
// that rows which come and go between two pages make none repeat or go missing.
import { DocketError } from "../base/errors.js";
import { quote } from "../base/wording.js";
import type { Parameter } from "./database.js";

export interface Paging {
  /** The most entries on a page. Default: all. */
  limit?: number;
  /** The `next` of the page before. */
  after?: string;
}

export function refuseQuery(field: string, wanted: string, given: unknown): never {
  const message = `${quote(field)} must be ${wanted}, but is ${quote(given)}.`;
  throw new DocketError("invalid_argument", message);
}

/** For SQL's LIMIT: one more than the page holds, which tells whether another follows. */
export function limitOf({ limit, after }: Paging): number {
  if (after !== undefined && !/^\d{1,15}$/.test(after)) {
    refuseQuery("after", 'the "next" of an earlier page', after);
  }
  if (limit === undefined) return -1;
  if (!Number.isSafeInteger(limit) || limit < 1) refuseQuery("limit", "1 or more", limit);
  return limit + 1;
}

export function pageOf<Row extends { key: number }>(
  found: Row[],
  { limit = found.length }: Paging,
): { rows: Row[]; next?: string } {
  const rows = found.slice(0, limit);
  return found.length > limit ? { rows, next: String(rows.at(-1)?.key) } : { rows };
}

/** A WHERE clause. */
export class Conditions {
  readonly parameters: Parameter[] = [];
  readonly #parts = ["1"];

  get sql(): string {
    return this.#parts.join(" AND ");
  }

  /** Does nothing if the value is undefined. */
  add(condition: string, value: string | number | undefined): this {
    if (value === undefined) return this;
    this.#parts.push(condition);
    this.parameters.push(typeof value === "number" ? value : String(value));
    return this;
  }
}
