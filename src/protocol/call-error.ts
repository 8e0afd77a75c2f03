import type { Json } from "../base/json.js";
import type { TokenUsage } from "./usage.js";

export interface CallErrorOptions {
  /**
   * `true`: a transient fault such as a rate limit, tried three times even without `retry`.
   * `false`: never tried again. Unset: tried again as the node's `retry` says.
   */
  retryable?: boolean;
  /** How long the service asked us to wait. */
  retryAfterMs?: number;
  /**
   * The next attempt has a better chance than this one had, as when a call only has to wait its turn
   * under a rate limit. Up to ten such failures of a call do not count towards its attempts.
   */
  uncounted?: boolean;
  /** What the failed attempt cost, if it is known. */
  usage?: TokenUsage;
  /** The reply that came but could not be used. The journal keeps it, for a person to read. */
  rejected?: Json;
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
