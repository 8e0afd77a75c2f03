// `?wait=SECONDS`: holding a request until its run next stops.
import { hasCode } from "../base/errors.js";
import { quote } from "../base/wording.js";
import type { RunDetails } from "../runs/runs.js";
import { checkMay } from "./access.js";
import type { Exchange, Service } from "./context.js";
import { badRequest } from "./errors.js";
import { withoutPath } from "./lists.js";
import { checkQuery } from "./requests.js";

export const LONGEST_WAIT_SECONDS = 600;

/** Gives the run when it stops, or as it is when the time is up or the server stops. */
export type Wait = (runId: string) => Promise<RunDetails>;

/** Undefined without `?wait`. Call it first, so that a refused wait has changed nothing. */
export function readWait({ runs, holdStream }: Service, exchange: Exchange): Wait | undefined {
  checkQuery(exchange, ["wait"]);
  const written = exchange.req.query("wait");
  if (written === undefined) return undefined;
  if (!/^\d+(\.\d+)?$/.test(written) || Number(written) > LONGEST_WAIT_SECONDS) {
    throw badRequest(
      `"wait" takes 0 to ${LONGEST_WAIT_SECONDS} seconds, but got ${quote(written)}.`,
    );
  }
  checkMay(exchange.var.caller, ["read"], '"wait", which gives the run');
  const ended = holdStream(exchange);
  return async (runId) => {
    const over = new AbortController();
    const timer = setTimeout(() => over.abort(), ended.aborted ? 0 : Number(written) * 1000);
    ended.addEventListener("abort", () => over.abort());
    try {
      await runs.result(runId, { signal: over.signal });
    } catch (error) {
      // A run that nothing is running has stopped too.
      const isInterrupted = hasCode(error, "run_interrupted");
      if (!over.signal.aborted && !isInterrupted) throw error;
    } finally {
      clearTimeout(timer);
    }
    return withoutPath(await runs.get(runId));
  };
}
