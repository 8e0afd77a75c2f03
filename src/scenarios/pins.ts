// Pins hold each call to the request that it made when it was recorded. What several calls have in
// common is written once, under a key that applies to them all.

import { getOwn, isObject, type Json, type JsonObject, sameJson, setOwn } from "../base/json.js";
import { plural, quote } from "../base/wording.js";
import type { Call } from "../protocol/calls.js";
import type { RunEvent } from "../protocol/events.js";
import { differences } from "./differences.js";
import { replyKeys } from "./script.js";

export type Pins = Record<string, JsonObject>;
type Parts = Map<string, Json>;

const MOST_PROBLEMS = 10;

export function callsIn(events: readonly RunEvent[]): Call[] {
  return events.flatMap((event) => (event.type === "call.start" ? [event.call] : []));
}

/** Only the last turn of a history is pinned. The rest repeats replies and earlier requests. */
function pinOf(call: Call): JsonObject {
  if (call.kind !== "agent") return call.request as JsonObject;
  const { history, ...request } = call.request;
  const latest = history.at(-1) ?? {};
  return {
    ...request,
    ...("feedback" in latest && { feedback: latest.feedback }),
    ...("state" in latest && { nextState: latest.state }),
  } as unknown as JsonObject;
}

/** Starts the name of a part that is one key of the state. */
const STATE_KEY = "state.";

/** A pin's fields one by one, and the keys of its state too, as map items differ in only a few. */
function partsOf(pin: JsonObject): Parts {
  return new Map(
    Object.entries(pin).flatMap(([field, value]): [string, Json][] => {
      const members = field === "state" && isObject(value) ? Object.entries(value) : [];
      if (members.length === 0) return [[field, value]];
      return members.map(([key, member]) => [STATE_KEY + key, member]);
    }),
  );
}

/** Of two parts with one name, the later counts. */
function joinParts(parts: Iterable<[string, Json]>): JsonObject {
  const pin: JsonObject = {};
  const state: JsonObject = {};
  for (const [name, value] of parts) {
    const isStateKey = name.startsWith(STATE_KEY);
    if (isStateKey) setOwn(state, name.slice(STATE_KEY.length), value);
    setOwn(pin, isStateKey ? "state" : name, isStateKey ? state : value);
  }
  return pin;
}

export function pinCalls(calls: readonly Call[]): Pins {
  const pinned = calls.map((call) => ({ keys: replyKeys(call), parts: partsOf(pinOf(call)) }));
  const groups = new Map<string, { size: number; shared: Parts }>();
  for (const { keys, parts } of pinned) {
    for (const key of keys) {
      const { size, shared } = groups.get(key) ?? { size: 0, shared: new Map(parts) };
      for (const [name, part] of shared) if (!sameJson(part, parts.get(name))) shared.delete(name);
      groups.set(key, { size: size + 1, shared });
    }
  }
  const sizeOf = (key: string): number => groups.get(key)?.size ?? 0;
  const pins: Pins = {};
  for (const { keys, parts } of pinned) {
    // The key that applies to the most calls takes what it can first.
    for (const key of keys.sort((a, b) => sizeOf(b) - sizeOf(a))) {
      const taken = [...(groups.get(key)?.shared ?? [])].filter(([name]) => parts.delete(name));
      const earlier = partsOf(getOwn(pins, key) ?? {});
      if (taken.length > 0) setOwn(pins, key, joinParts([...earlier, ...taken]));
    }
  }
  return pins;
}

/** Tools by name, so that adding one does not make every later one look changed. */
function comparable(pin: JsonObject): JsonObject {
  if (!Array.isArray(pin.tools) || !pin.tools.every(isObject)) return pin;
  return {
    ...pin,
    tools: Object.fromEntries(pin.tools.map((tool): Json[] => [tool.name ?? "", tool])),
  };
}

/** A problem for each way in which requests changed, however many calls it affects. */
export function changedRequests(pins: Pins, calls: readonly Call[]): string[] {
  const addresses = new Map<string, string[]>();
  for (const call of calls) {
    const layers = replyKeys(call)
      .map((key) => getOwn(pins, key))
      .filter((pin) => pin !== undefined);
    if (layers.length === 0) continue;
    const pin = joinParts(layers.reverse().flatMap((layer) => [...partsOf(layer)]));
    const request = pinOf(call);
    if (sameJson(pin, request)) continue;
    const named = differences("", comparable(pin), comparable(request));
    const change = (named.length > 0 ? named : differences("", pin, request)).join("\n");
    if (!addresses.has(change)) addresses.set(change, []);
    addresses.get(change)?.push(call.address);
  }
  const problems = [...addresses].map(([change, [first, ...others]]) => {
    const more = others.length > 0 ? ` (and ${plural(others.length, "more call")})` : "";
    return `The request at ${first}${more} differs from its pin:\n${change}`.replaceAll(
      "\n",
      "\n  ",
    );
  });
  const rest = problems.splice(MOST_PROBLEMS).length;
  return rest > 0 ? [...problems, `${plural(rest, "more request")} changed.`] : problems;
}

export function unusedPins(pins: Pins, calls: readonly Call[]): string[] {
  const used = new Set(calls.flatMap(replyKeys));
  return Object.keys(pins)
    .filter((key) => !used.has(key))
    .map((key) => `No call made the request that is pinned under ${quote(key)}.`);
}
