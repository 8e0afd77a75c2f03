// Each turn's request holds its whole session, so written out one by one, a run's events grow with
// the square of its turns. In their compact form a turn holds only what is new.

import { type Json, sameJson } from "../base/json.js";
import { lastStep } from "./addresses.js";
import type { AgentCall } from "./calls.js";
import type { EventOf } from "./events.js";

type Request = AgentCall["request"];

type TurnStart = EventOf<"call.start"> & {
  call: AgentCall;
  /**
   * The address of the latest earlier `call.start` whose request this one builds on. The request then
   * has only the fields that differ, and in `history` only the turns to add.
   */
  continues?: string;
};

/** Gives each event of one stream in its other form. Anything but an agent's turn stays as it is. */
type Recode = <Event extends { type: string }>(event: Event) => Event;

const isTurnStart = (event: { type: string }): event is TurnStart =>
  event.type === "call.start" && (event as EventOf<"call.start">).call.kind === "agent";

const same = (a: unknown, b: unknown): boolean => sameJson(a as Json, b as Json);

function buildsOn(request: Request, earlier: Request): boolean {
  return (
    Object.keys(earlier).every((field) => field in request) &&
    earlier.history.every((turn, index) => same(turn, request.history[index]))
  );
}

export function createCompactor(): Recode {
  /** The latest turn by the address of its session, and by its node for sessions that span rounds. */
  const bySession = new Map<string, AgentCall>();
  const byNode = new Map<string, AgentCall>();
  return (event) => {
    if (!isTurnStart(event)) return event;
    const { call } = event;
    const { request } = call;
    const session = lastStep(call.address).owner;
    const earlier = bySession.get(session) ?? byNode.get(call.node);
    bySession.set(session, call);
    if (!call.delegated) byNode.set(call.node, call);
    if (!earlier || request.history.length === 0 || !buildsOn(request, earlier.request))
      return event;
    const changed = Object.entries(request).filter(
      ([field, value]) => !same(value, earlier.request[field as keyof Request]),
    );
    const history = request.history.slice(earlier.request.history.length);
    const news = { ...Object.fromEntries(changed), history };
    return { ...event, call: { ...call, request: news }, continues: earlier.address };
  };
}

export function createExpander(): Recode {
  const requests = new Map<string, Request>();
  return (event) => {
    if (!isTurnStart(event)) return event;
    const { continues, ...start } = event;
    const news = event.call.request;
    const earlier = continues === undefined ? undefined : requests.get(continues);
    const request = earlier
      ? { ...earlier, ...news, history: [...earlier.history, ...news.history] }
      : news;
    requests.set(event.address, request);
    return { ...start, call: { ...event.call, request } } as unknown as typeof event;
  };
}
