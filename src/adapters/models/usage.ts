// What a reply cost: by the config's price, else as the server says, else by the built-in table.
import type { Price } from "../../generated/config.js";
import { roundedAmount, type TokenUsage } from "../../protocol/usage.js";
import { type Listing, listedCost, type Tokens } from "./prices.js";

/** A server's own figures, any of which may be missing or null. */
type Counts = { [Field in keyof Tokens]: unknown } & { costUsd?: unknown };

interface Pricing {
  price?: Price;
  listing: Listing;
}

/** What Anthropic and OpenAI charge for writing to a cache, as multiples of the price of input. */
const WRITE_FACTOR = 1.25;
const HOUR_WRITE_FACTOR = 2;

const isCount = (value: unknown): value is number => typeof value === "number" && value >= 0;

/** NaN if a count that has a price is missing. */
function costAt(price: Price, tokens: Tokens): number {
  const { input, output, cacheRead = 0, cacheWrite = 0, cacheWriteForAnHour = 0 } = tokens;
  const charges: [count: number, rate: number][] = [
    [input - cacheRead - cacheWrite, price.input],
    [cacheRead, price.cachedInput ?? price.input],
    [cacheWrite - cacheWriteForAnHour, price.cacheWrite ?? price.input * WRITE_FACTOR],
    [cacheWriteForAnHour, price.cacheWrite ?? price.input * HOUR_WRITE_FACTOR],
    [output, price.output],
  ];
  return charges.reduce((sum, [count, rate]) => (rate === 0 ? sum : sum + count * rate), 0) / 1e6;
}

/** A cost that cannot be known is left out: it is never taken to be zero. */
export async function usageOf(
  counts: Counts,
  { price, listing }: Pricing,
  modelIds: string[],
): Promise<TokenUsage> {
  const known = (count: unknown): number | undefined => (isCount(count) ? count : undefined);
  const uncached = {
    input: known(counts.input) ?? Number.NaN,
    output: known(counts.output) ?? Number.NaN,
  };
  const tokens: Tokens = {
    ...uncached,
    cacheRead: known(counts.cacheRead),
    cacheWrite: known(counts.cacheWrite),
    cacheWriteForAnHour: known(counts.cacheWriteForAnHour),
  };
  async function costOf(used: Tokens): Promise<number | undefined> {
    if (price) return known(costAt(price, used));
    return isCount(used.input + used.output) ? listedCost(listing, modelIds, used) : undefined;
  }

  const calculated = await costOf(tokens);
  const reported = known(counts.costUsd);
  const costUsd = price ? (calculated ?? reported) : (reported ?? calculated);
  const withoutCache = tokens.cacheRead || tokens.cacheWrite ? await costOf(uncached) : undefined;
  const saving =
    isCount(withoutCache) && isCount(calculated) ? roundedAmount(withoutCache - calculated) : 0;
  return {
    ...(isCount(counts.input) && { inputTokens: counts.input }),
    ...(isCount(counts.output) && { outputTokens: counts.output }),
    ...(isCount(costUsd) && { costUsd: roundedAmount(costUsd) }),
    ...(tokens.cacheRead ? { cachedInputTokens: tokens.cacheRead } : {}),
    ...(saving !== 0 && { cacheSavingUsd: saving }),
  };
}
