// Temporal stalls or terminates a workflow that passes one of its limits, so Docket stops short.
import type { Problem } from "./protocol.js";

/** docs/deploy/temporal.md lists these, beside Temporal's own. */
export const TEMPORAL_LIMITS = {
  payloadBytes: 2_000_000,
  /** What is sent in one workflow task, unless it is a single payload. */
  taskBytes: 1_500_000,
  /** The results of one shard, which travel in several payloads. */
  reportBytes: 8_000_000,
  historyBytes: 40_000_000,
  historyEvents: 40_000,
  pendingCalls: 500,
} as const;

/** Text of this many characters fits a payload, whatever the characters are. */
export const PAGE_LENGTH = 500_000;

export const LIMIT_CODE = "temporal_limit";

export function sizeOf(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length;
}

export const megabytes = (bytes: number): string => `${Math.ceil(bytes / 100_000) / 10} MB`;

/** `subject` names what has that size: "The request". */
export function oversize(
  subject: string,
  bytes: number,
  limit: number = TEMPORAL_LIMITS.payloadBytes,
): Problem | undefined {
  if (bytes <= limit) return undefined;
  return {
    code: LIMIT_CODE,
    message: `${subject} takes ${megabytes(bytes)}, and on Temporal the limit is ${megabytes(limit)}. Pass ids or paths instead of contents, or run it without Temporal.`,
  };
}
