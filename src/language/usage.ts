import type { Usage } from "./outcome.js";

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
