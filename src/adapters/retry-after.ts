/** The milliseconds that a `Retry-After` header asks to wait. It gives seconds or a date. */
export function readRetryAfter(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  const wait = [Number(header) * 1000, Date.parse(header) - Date.now()].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}
