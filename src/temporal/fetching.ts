// What a worker fetches from a workflow, so that the history need not hold it: the earlier turns of a
// session (workflow/sessions.ts), and the large input of slow code (workflow/large-inputs.ts).
import { Context } from "@temporalio/activity";
import type { AgentCall, Call } from "../protocol/calls.js";
import {
  type CallJob,
  type Cursor,
  type FeedPage,
  INPUT_QUERY,
  type LargeInput,
  SESSION_QUERY,
} from "./protocol.js";

const MOST_BYTES = 100_000_000;

/** A session's request without its history, and then each of its turns. */
type Parts = object[];

/** The parts from `from` up to `to`, from the workflow whose activity this is. */
async function fetchParts(query: string, id: number, from: number, to: number): Promise<Parts> {
  const { client, info } = Context.current();
  const { workflowId, runId } = info.workflowExecution as { workflowId: string; runId: string };
  const handle = client.workflow.getHandle(workflowId, runId);
  let text = "";
  for (let cursor: Cursor = [from, 0]; cursor[0] < to; ) {
    const page: FeedPage = await handle.query<FeedPage, [number, Cursor]>(query, id, cursor);
    if (page.text === "") throw new Error("The workflow no longer holds what was asked for.");
    text += page.text;
    cursor = page.next;
  }
  return text.split("\n", to - from).map((line) => JSON.parse(line));
}

export async function wholeInput<Input extends object>(sent: Input | LargeInput): Promise<Input> {
  return "inputId" in sent
    ? ((await fetchParts(INPUT_QUERY, sent.inputId, 0, 1))[0] as Input)
    : sent;
}

/** Gives each job's call with its whole request. It remembers the latest sessions. */
export function createCallReader(): (job: CallJob) => Promise<Call> {
  const kept = new Map<string, { parts: Parts; bytes: number }>();
  let total = 0;

  function forget(key: string): void {
    total -= kept.get(key)?.bytes ?? 0;
    kept.delete(key);
  }

  function keep(key: string, parts: Parts, bytes: number): void {
    forget(key);
    for (const oldest of kept.keys()) {
      if (total + bytes <= MOST_BYTES) break;
      forget(oldest);
    }
    kept.set(key, { parts, bytes });
    total += bytes;
  }

  return async ({ call, session }) => {
    if (!session || call.kind !== "agent") return call;
    const key = `${Context.current().info.workflowExecution?.runId}/${session.id}`;
    const sent = call.request.history;
    const needed = 1 + session.turns - sent.length;
    const known = kept.get(key)?.parts.slice(0, needed) ?? [];
    const missing =
      known.length < needed
        ? await fetchParts(SESSION_QUERY, session.id, known.length, needed)
        : [];
    const parts = [...known, ...missing, ...sent];
    keep(key, parts, session.bytes);
    const [opening, ...history] = parts;
    return { ...call, request: { ...opening, history } } as AgentCall;
  };
}
