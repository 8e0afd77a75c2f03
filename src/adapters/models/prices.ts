// The prices and context sizes of hosted models, from the table that is bundled with
// `@pydantic/genai-prices`. Nothing is fetched.
import type { PriceCalculation } from "@pydantic/genai-prices";

/** Whose list of models to look in. With neither field, as for a local server, there is none. */
export interface Listing {
  vendor?: string;
  baseUrl?: string;
}

export interface Tokens {
  /** With those that were read from a cache or written to it. */
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** The part of `cacheWrite` that is kept for an hour, which costs more. */
  cacheWriteForAnHour?: number;
}

async function lookUp(
  { vendor, baseUrl }: Listing,
  modelId: string,
  tokens: Tokens,
): Promise<PriceCalculation | null> {
  if (!vendor) return null;
  const { calcPrice, findProvider } = await import("@pydantic/genai-prices");
  const named = findProvider({ providerId: vendor });
  // The table also matches parts of names, but "openai-local" is not OpenAI.
  const provider =
    named?.id === vendor ? named : baseUrl && findProvider({ providerApiUrl: baseUrl });
  if (!provider) return null;
  const usage = {
    input_tokens: tokens.input,
    output_tokens: tokens.output,
    cache_read_tokens: tokens.cacheRead,
    cache_write_tokens: tokens.cacheWrite,
    cache_write_1h_tokens: tokens.cacheWriteForAnHour,
  };
  try {
    return calcPrice(usage, modelId, { providerId: provider.id });
  } catch {
    // Counts that contradict each other have no price, but the reply is still good.
    return null;
  }
}

/** In US dollars, for the first of `modelIds` that is listed. */
export async function listedCost(
  listing: Listing,
  modelIds: string[],
  tokens: Tokens,
): Promise<number | undefined> {
  for (const modelId of modelIds) {
    const found = await lookUp(listing, modelId, tokens);
    if (found) return found.total_price;
  }
  return undefined;
}

export async function listedContextSize(
  listing: Listing,
  modelId: string,
): Promise<number | undefined> {
  return (await lookUp(listing, modelId, { input: 0, output: 0 }))?.model.context_window;
}
