import { plural } from "../base/wording.js";

const LONGEST_WAIT_MS = 120_000;

/** The milliseconds that a `Retry-After` header asks to wait. It gives seconds or a date. */
export function readRetryAfter(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  const wait = [Number(header) * 1000, Date.parse(header) - Date.now()].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}

/** What to tell the user if a server asks for a longer wait than a call makes. */
export function adviceIfTooLong(waitMs: number | undefined): string | undefined {
  if (waitMs === undefined || waitMs <= LONGEST_WAIT_MS) return undefined;
  return `It asks for a wait of ${plural(Math.ceil(waitMs / 60_000), "minute")}; try again after that.`;
}
