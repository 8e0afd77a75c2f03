// A run's events as server-sent events.
import { streamSSE } from "hono/streaming";
import { isUnderWay } from "../runs/follow.js";
import type { FollowedEvent } from "../runs/runs.js";
import { mayUse } from "./access.js";
import type { Exchange, Service } from "./context.js";
import { unknownRun } from "./errors.js";
import { checkQuery, readWhole } from "./requests.js";

/** Proxies close a connection that is silent for long. */
const KEEP_ALIVE_MS = 15_000;
/** A reader that takes nothing for this long loses its place among the open streams. */
const STALLED_MS = 60_000;
const RECONNECT_MS = 1000;

export async function streamEvents(
  service: Service,
  exchange: Exchange,
  runId: string,
): Promise<Response> {
  const { req, env } = exchange;
  checkQuery(exchange, ["after"]);
  const after =
    readWhole("Last-Event-ID", req.header("last-event-id") || undefined) ??
    readWhole("after", req.query("after"));
  const { workflow, status } = await service.runs.get(runId);
  if (!mayUse(exchange.var.caller, workflow)) throw unknownRun();
  const signal = service.holdStream(exchange);
  const events = service.runs.follow(runId, { after, signal })[Symbol.asyncIterator]();
  const hasEnded = !isUnderWay(status);
  const first = hasEnded ? await events.next() : undefined;
  // `EventSource` connects again whenever a stream ends, until it gets this status.
  if (first?.done && !signal.aborted) return exchange.body(null, 204);

  env.outgoing.setTimeout(STALLED_MS, () => env.outgoing.destroy());
  // Without it, nginx holds the events back.
  exchange.header("x-accel-buffering", "no");
  return streamSSE(exchange, async (stream) => {
    const send = (event: FollowedEvent): Promise<void> =>
      stream.writeSSE({ data: JSON.stringify(event), id: event.sequence?.toString() });
    const keepAlive = setInterval(() => stream.write(":\n\n"), KEEP_ALIVE_MS);
    signal.addEventListener("abort", () => stream.abort());
    try {
      await stream.write(`retry: ${RECONNECT_MS}\n\n`);
      // Each write waits for the reader, and the run does not wait for the write.
      for (let step = first ?? (await events.next()); !step.done; step = await events.next()) {
        await send(step.value);
      }
    } catch (error) {
      if (!signal.aborted) service.onError?.(error);
    } finally {
      clearInterval(keepAlive);
      await events.return?.();
    }
  });
}
