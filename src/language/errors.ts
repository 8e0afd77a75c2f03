import type { TokenUsage } from "./host.js";

/** Why a run or a node failed, as data. */
export interface ErrorInfo {
  code: string;
  message: string;
  address: string;
}

/** Docket refused to start, or could not use a file or a store. The message is for a person. */
export class DocketError extends Error {
  override name = "DocketError";

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** A failure inside a run. It gets the address of the first node that it passes through. */
export class Failure extends Error {
  override name = "Failure";

  constructor(
    readonly code: string,
    message: string,
    public address?: string,
  ) {
    super(message);
  }

  get info(): ErrorInfo {
    return { code: this.code, message: this.message, address: this.address ?? "" };
  }
}

export interface CallErrorOptions {
  /**
   * `true`: a passing fault such as a rate limit, tried three times even without `retry`.
   * `false`: never tried again. Unset: tried again as the node's `retry` says.
   */
  retryable?: boolean;
  /** How long the service asked us to wait. */
  retryAfterMs?: number;
  /** What the failed attempt cost, if it is known. */
  usage?: TokenUsage;
}

/** What an adapter or tool throws to give its failure a code of its own and to steer retries. */
export class CallError extends Error {
  override name = "CallError";

  constructor(
    readonly code: string,
    message: string,
    readonly options: CallErrorOptions = {},
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  const message = (error as { message?: unknown } | null | undefined)?.message;
  return typeof message === "string" ? message : String(error);
}
