import { isObject } from "../base/json.js";
import { quote } from "../base/wording.js";
import { AMOUNTS, addSpent, nothingSpent, type Spent, type TokenUsage } from "../protocol/usage.js";

/** What a tool reports through `addUsage` during one attempt. */
export class ToolUsage {
  #total?: Spent;

  /** Throws if it is malformed, as a cost that went uncounted would slip past a budget. */
  add(given: unknown): void {
    const usage = given as TokenUsage;
    const isAmount = (amount: unknown): boolean => Number.isFinite(amount) && Number(amount) >= 0;
    const valid =
      isObject(given) &&
      isAmount(usage.costUsd) &&
      AMOUNTS.every((key) => isAmount(usage[key] ?? 0));
    if (!valid) {
      throw new TypeError(
        `addUsage takes { costUsd, inputTokens?, outputTokens? }, with numbers from 0, but got ${quote(given)}.`,
      );
    }
    this.#total ??= nothingSpent();
    addSpent(this.#total, usage);
  }

  /** All that was reported, with what the attempt's reply or error says itself. */
  plus(other?: TokenUsage): TokenUsage | undefined {
    if (!this.#total) return other;
    const total = { ...this.#total };
    if (other) addSpent(total, other);
    return total;
  }
}
