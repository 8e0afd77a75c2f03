// Talking to the server.
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import type { Refusal } from "../replies.js";

export class Refused extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.message);
  }
}

export const codeOf = (error: unknown): string | undefined =>
  error instanceof Refused ? error.refusal.code : undefined;

/** Fired on the window when the server wants a token. */
export const SIGNED_OUT = "signed-out";

/** Paths are relative, so that the page also works below a proxy's prefix. */
export async function request<Reply>(path: string, options?: RequestInit): Promise<Reply> {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.status === 401) dispatchEvent(new Event(SIGNED_OUT));
  const reply = await response.json().catch(() => {
    throw new Error(`The server's reply, with the status ${response.status}, is not JSON.`);
  });
  if (!response.ok) throw new Refused(reply.error);
  return reply;
}

export function post<Reply>(path: string, body: unknown): Promise<Reply> {
  const headers = { "content-type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body) });
}

export function upload(file: File): Promise<Json> {
  return request(withQuery("v1/files", { name: file.name }), { method: "POST", body: file });
}

/** Leaves out what is undefined or empty. */
export function withQuery(
  path: string,
  query: Record<string, string | number | undefined>,
): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

interface Polled<Value> {
  value?: Value;
  /** Why the latest try failed, if it did. */
  problem?: string;
}

/**
 * Calls `next` again and again with what it gave before, for as long as the component is shown.
 * Another `key` starts it anew. What the server refuses is no longer shown, as it may be untrue.
 */
export function usePolling<Value>(
  key: string,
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
        (error) => ({ value: codeOf(error) ? undefined : before, problem: messageOf(error) }),
      );
      if (stopped) return;
      setPolled(latest);
      setTimeout(() => poll(latest.value), pauseMs);
    }
    poll();
    return () => {
      stopped = true;
    };
  }, [key]);
  return polled;
}
