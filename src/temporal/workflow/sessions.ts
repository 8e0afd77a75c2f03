// A long session's turns go to the workers one at a time, or the history would hold each of them
// once for every later turn. A worker that lacks earlier ones asks for them, which stores nothing.
import { defineQuery, setHandler } from "@temporalio/workflow";
import type { AgentCall } from "../../protocol/calls.js";
import type { Turn } from "../../protocol/host.js";
import { PAGE_LENGTH, sizeOf } from "../limits.js";
import {
  type CallJob,
  type Cursor,
  type FeedPage,
  type LongSession,
  SESSION_QUERY,
} from "../protocol.js";
import { pageOf } from "./feed.js";

/** A request up to this size is sent whole, which spares short sessions the queries. */
const WHOLE_BYTES = 32_000;

const readSession = defineQuery<FeedPage, [id: number, Cursor]>(SESSION_QUERY);

export class Sessions {
  /** By their first turn, which all later requests of a session share. */
  readonly #sessions = new Map<Turn, LongSession>();
  /** The latest request of each session that is sent in parts. */
  readonly #requests = new Map<number, AgentCall["request"]>();

  constructor() {
    setHandler(readSession, (id, cursor) => {
      const { history, ...opening } = this.#requests.get(id) as AgentCall["request"];
      return pageOf([opening, ...history], cursor);
    });
  }

  /** The job as it is to be sent. */
  shorten(job: CallJob): CallJob {
    const { call } = job;
    const first = call.kind === "agent" ? call.request.history[0] : undefined;
    if (call.kind !== "agent" || !first) return job;
    const { history, ...opening } = call.request;
    const session = this.#sessions.get(first) ?? {
      id: this.#sessions.size,
      turns: 0,
      bytes: sizeOf(opening),
    };
    this.#sessions.set(first, session);
    for (; session.turns < history.length; session.turns++)
      session.bytes += sizeOf(history[session.turns]);
    if (session.bytes <= WHOLE_BYTES) return job;
    this.#requests.set(session.id, call.request);
    // A turn may hold many results, and so be too large for a payload by itself.
    const latest = history.slice(-1).filter((turn) => sizeOf(turn) <= PAGE_LENGTH);
    const request = { instructions: "", state: null, tools: [], history: latest };
    return { ...job, call: { ...call, request }, session: { ...session } };
  }
}
