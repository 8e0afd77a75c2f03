// What a run uses: one table of the fields, and their sums.

/** What providers' prompt caches did. Each field is absent until there is something to tell. */
export interface CacheUsage {
  /** The part of `inputTokens` that was read from a cache. */
  cachedInputTokens?: number;
  /** How much more it would have cost with no cache. Negative while writes outweigh reads. */
  cacheSavingUsd?: number;
}

export const CACHE_FIELDS = ["cachedInputTokens", "cacheSavingUsd"] as const;

export interface Usage extends CacheUsage {
  agentSessions: number;
  agentTurns: number;
  judgeRequests: number;
  reviews: number;
  toolCalls: number;
  inputTokens: number;
  outputTokens: number;
  /** Null when any model's reply had no price. */
  costUsd: number | null;
}

/**
 * A `count` of calls or reviews can be bounded before a run. `tokens` and `cost` are amounts, which
 * only the replies tell.
 */
const FIELDS = {
  agentSessions: "count",
  agentTurns: "count",
  judgeRequests: "count",
  reviews: "count",
  toolCalls: "count",
  inputTokens: "tokens",
  outputTokens: "tokens",
  costUsd: "cost",
} as const satisfies Record<UsageField, string>;

/** The fields that every run has, and that a budget can limit. */
type UsageField = Exclude<keyof Usage, keyof CacheUsage>;
type Measure = (typeof FIELDS)[UsageField];
type FieldOf<M extends Measure> = {
  [Field in UsageField]: (typeof FIELDS)[Field] extends M ? Field : never;
}[UsageField];

export const USAGE_FIELDS = Object.keys(FIELDS) as UsageField[];

function fieldsOf<M extends Measure>(...measures: M[]): FieldOf<M>[] {
  return USAGE_FIELDS.filter((field) => measures.includes(FIELDS[field] as M)) as FieldOf<M>[];
}

export const COUNTS = fieldsOf("count");
export const TOKENS = fieldsOf("tokens");
export const AMOUNTS = fieldsOf("tokens", "cost");

export type Count = FieldOf<"count">;

/** The tokens and cost of some calls. */
export type Spent = Pick<Usage, FieldOf<"tokens" | "cost">> & CacheUsage;

/** What one attempt at a call says that it spent. */
export type TokenUsage = Partial<Spent>;

function zeros<Field extends string>(fields: Field[]): Record<Field, number> {
  return Object.fromEntries(fields.map((field) => [field, 0])) as Record<Field, number>;
}

const [NO_USAGE, NOTHING_SPENT] = [zeros(USAGE_FIELDS), zeros(AMOUNTS)];

export const noUsage = (): Usage & { costUsd: number } => ({ ...NO_USAGE });
export const nothingSpent = (): Spent => ({ ...NOTHING_SPENT });

/** Rounding keeps a sum the same in whatever order the replies arrive. */
export const roundedAmount = (amount: number): number => Math.round(amount * 1e12) / 1e12;

export function addCacheUsage(total: CacheUsage, more: CacheUsage): void {
  for (const field of CACHE_FIELDS) {
    if (more[field]) total[field] = roundedAmount((total[field] ?? 0) + more[field]);
  }
}

/** Adds `more` to `total`, whose cost is unknown from the first part that has no price. */
export function addSpent(total: Spent, more: TokenUsage): void {
  for (const field of TOKENS) total[field] += more[field] ?? 0;
  addCacheUsage(total, more);
  total.costUsd =
    total.costUsd === null || typeof more.costUsd !== "number"
      ? null
      : total.costUsd + more.costUsd;
}

export const totalTokens = (spent: Spent): number => spent.inputTokens + spent.outputTokens;
