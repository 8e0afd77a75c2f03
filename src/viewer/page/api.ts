// Talking to the viewer's server.
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../base/errors.js";

/** With a body, a POST. Throws the server's own message if it refuses. */
export async function request<Reply>(path: string, body?: unknown): Promise<Reply> {
  const headers = { "content-type": "application/json" };
  const options = body === undefined ? {} : { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The viewer does not answer. Is docket view still running?");
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error.message);
  return reply;
}

export interface Polled<Value> {
  value?: Value;
  /** Why the latest try failed, if it did. */
  problem?: string;
}

/** Calls `next` again and again with what it gave before, for as long as the component is shown. */
export function usePolling<Value>(
  next: (before?: Value) => Promise<Value>,
  pauseMs: number,
): Polled<Value> {
  const [polled, setPolled] = useState<Polled<Value>>({});
  useEffect(() => {
    let stopped = false;
    async function poll(before?: Value): Promise<void> {
      if (stopped) return;
      const latest = await next(before).then(
        (value) => ({ value }),
        (error) => ({ value: before, problem: messageOf(error) }),
      );
      setPolled(latest);
      setTimeout(() => poll(latest.value), pauseMs);
    }
    poll();
    return () => {
      stopped = true;
    };
  }, []);
  return polled;
}
