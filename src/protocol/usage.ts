import type { Usage } from "./outcome.js";

/** The fields of `usage` that count calls and reviews, and so can be bounded before a run. */
export const COUNTS = [
  "agentSessions",
  "agentTurns",
  "judgeRequests",
  "reviews",
  "toolCalls",
] as const;

export type Count = (typeof COUNTS)[number];

/** What a run has used before its first call. */
export function noUsage(): Usage & { costUsd: number } {
  return {
    agentSessions: 0,
    agentTurns: 0,
    judgeRequests: 0,
    reviews: 0,
    toolCalls: 0,
    inputTokens: 0,
    outputTokens: 0,
    costUsd: 0,
  };
}
