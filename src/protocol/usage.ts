// What a run uses: one table of the fields, and their sums.

export interface Usage {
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
} as const satisfies Record<keyof Usage, string>;

type Measure = (typeof FIELDS)[keyof Usage];
type FieldOf<M extends Measure> = {
  [Field in keyof Usage]: (typeof FIELDS)[Field] extends M ? Field : never;
}[keyof Usage];

export const USAGE_FIELDS = Object.keys(FIELDS) as (keyof Usage)[];

function fieldsOf<M extends Measure>(...measures: M[]): FieldOf<M>[] {
  return USAGE_FIELDS.filter((field) => measures.includes(FIELDS[field] as M)) as FieldOf<M>[];
}

export const COUNTS = fieldsOf("count");
export const TOKENS = fieldsOf("tokens");
export const AMOUNTS = fieldsOf("tokens", "cost");

export type Count = FieldOf<"count">;

/** The tokens and cost of some calls. */
export type Spent = Pick<Usage, FieldOf<"tokens" | "cost">>;

/** What one attempt at a call says that it spent. */
export type TokenUsage = Partial<Spent>;

function zeros<Field extends string>(fields: Field[]): Record<Field, number> {
  return Object.fromEntries(fields.map((field) => [field, 0])) as Record<Field, number>;
}

const [NO_USAGE, NOTHING_SPENT] = [zeros(USAGE_FIELDS), zeros(AMOUNTS)];

export const noUsage = (): Usage & { costUsd: number } => ({ ...NO_USAGE });
export const nothingSpent = (): Spent => ({ ...NOTHING_SPENT });

/** Adds `more` to `total`, whose cost is unknown from the first part that has no price. */
export function addSpent(total: Spent, more: TokenUsage): void {
  for (const field of TOKENS) total[field] += more[field] ?? 0;
  total.costUsd =
    total.costUsd === null || typeof more.costUsd !== "number"
      ? null
      : total.costUsd + more.costUsd;
}

export const totalTokens = (spent: Spent): number => spent.inputTokens + spent.outputTokens;
