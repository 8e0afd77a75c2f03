// Counts what a run uses, and holds it to its budget.

import { DocketError } from "../base/errors.js";
import { didYouMean, quote } from "../base/wording.js";
import { FatalFailure } from "../engine/stops.js";
import type { Budget } from "../generated/workflow.js";
import type { Call } from "../protocol/calls.js";
import { asksModel, countsOf } from "../protocol/calls.js";
import type { TokenUsage, Usage } from "../protocol/usage.js";
import {
  AMOUNTS,
  addCacheUsage,
  CACHE_FIELDS,
  COUNTS,
  type Count,
  noUsage,
  roundedAmount,
  TOKENS,
  USAGE_FIELDS,
} from "../protocol/usage.js";

/** `limits` over `base`, field by field. Refuses a limit that would silently not apply. */
export function mergeBudget(base: Budget = {}, limits: Budget = {}): Budget {
  const fields: readonly string[] = USAGE_FIELDS;
  const given = Object.entries(limits).filter(([, limit]) => limit !== undefined);
  for (const [field, limit] of given) {
    if (!fields.includes(field)) {
      throw new DocketError(
        "invalid_budget",
        `A budget has no ${quote(field)}.${didYouMean(field, fields)}`,
      );
    }
    if (typeof limit !== "number" || !(limit >= 0)) {
      throw new DocketError(
        "invalid_budget",
        `The budget's ${field} must be a number from 0, but is ${quote(limit)}.`,
      );
    }
  }
  const merged = Object.entries({ ...base, ...Object.fromEntries(given) });
  return Object.fromEntries(merged.filter(([, limit]) => limit !== Infinity));
}

export class Meter {
  readonly #used = noUsage();
  #unpriced = false;
  /** The addresses of calls that were counted before a resume. */
  #counted: Set<string> | undefined;
  /** The tools that have reported usage. A budget stops these as it does models. */
  readonly #spenders = new Set<string>();

  constructor(readonly budget: Budget) {}

  get usage(): Usage {
    return { ...this.#used, costUsd: this.#unpriced ? null : this.#used.costUsd };
  }

  /** Whether the budget has a limit on tokens or cost. */
  get limitsSpending(): boolean {
    return AMOUNTS.some((field) => this.budget[field] !== undefined);
  }

  /** Takes over the counts of a run that is resumed, whatever its budget is now. */
  restore(calls: Call[], reviews: number): void {
    this.#counted ??= new Set();
    for (const call of calls) {
      this.#counted.add(call.address);
      for (const field of countsOf(call)) this.#used[field]++;
    }
    this.#used.reviews += reviews;
  }

  /** Adds what was used elsewhere, while a total went from `before` to `after`. */
  advance(before: Usage, after: Usage): void {
    for (const field of COUNTS) this.#used[field] += after[field] - before[field];
    const spent: TokenUsage = {
      costUsd: after.costUsd === null ? null : after.costUsd - (before.costUsd ?? 0),
    };
    for (const field of TOKENS) spent[field] = after[field] - before[field];
    for (const field of CACHE_FIELDS) spent[field] = (after[field] ?? 0) - (before[field] ?? 0);
    this.add(spent);
  }

  /** Counts a call before it starts. Throws if the budget has no room for it. */
  reserve(call: Call): void {
    if (asksModel(call) || (call.kind === "tool" && this.#spenders.has(call.request.tool))) {
      this.checkPriced();
      for (const field of AMOUNTS)
        if (this.#used[field] >= (this.budget[field] ?? Infinity)) this.#exhausted(field);
    }
    if (!this.#counted?.has(call.address)) this.#count(countsOf(call));
  }

  reserveReview(): void {
    this.#count(["reviews"]);
  }

  /** Adds what an attempt cost, whether it gave a reply or an error. */
  add(spent: TokenUsage = {}, call?: Call): void {
    if (call?.kind === "tool") this.#spenders.add(call.request.tool);
    const { costUsd } = spent;
    for (const field of TOKENS) this.#used[field] += spent[field] ?? 0;
    addCacheUsage(this.#used, spent);
    if (typeof costUsd === "number")
      this.#used.costUsd = roundedAmount(this.#used.costUsd + costUsd);
    else this.#unpriced = true;
  }

  /** A cost budget cannot be kept once a reply has no price. */
  checkPriced(): void {
    if (this.#unpriced && this.budget.costUsd !== undefined) {
      throw new FatalFailure(
        "unpriced_reply",
        "A model's reply has no price, so the costUsd budget cannot be kept. Give the model a price, or lift that limit and limit tokens instead.",
      );
    }
  }

  #count(fields: readonly Count[]): void {
    for (const field of fields)
      if (this.#used[field] + 1 > (this.budget[field] ?? Infinity)) this.#exhausted(field);
    for (const field of fields) this.#used[field]++;
  }

  #exhausted(field: keyof Budget): never {
    throw new FatalFailure(
      "budget_exhausted",
      `The budget's ${field} limit of ${this.budget[field]} is used up. Raise ${field} to go on.`,
    );
  }
}
