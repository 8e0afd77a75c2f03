import type { Price } from "../../generated/config.js";
import type { TokenUsage } from "../../protocol/usage.js";

/** A server's own figures, any of which may be missing or null. */
interface Counts {
  input: unknown;
  output: unknown;
  cachedInput?: unknown;
  costUsd?: unknown;
}

const isCount = (value: unknown): value is number => typeof value === "number" && value >= 0;

/** A cost that cannot be known is left out: it is never taken to be zero. */
function costOf({ input, output, cachedInput, costUsd }: Counts, price?: Price): unknown {
  if (!price) return costUsd;
  const cached = isCount(cachedInput) ? cachedInput : 0;
  const charge = (count: unknown, rate: number): number =>
    rate === 0 ? 0 : isCount(count) ? count * rate : Number.NaN;
  const saved = cached * (price.input - (price.cachedInput ?? price.input));
  const cost = (charge(input, price.input) - saved + charge(output, price.output)) / 1_000_000;
  return Number.isNaN(cost) ? costUsd : cost;
}

export function usageOf(counts: Counts, price?: Price): TokenUsage {
  const costUsd = costOf(counts, price);
  return {
    ...(isCount(counts.input) && { inputTokens: counts.input }),
    ...(isCount(counts.output) && { outputTokens: counts.output }),
    ...(isCount(costUsd) && { costUsd }),
  };
}
