// What sets a run apart, beyond the targets that it covers. A run with a new feature is kept and
// varied, which leads step by step to targets that several choices must come together for.
import { isObject, type Json } from "../../base/json.js";
import type { RunEvent } from "../../protocol/events.js";
import type { Trial } from "./trial.js";

const roughly = (count: number): string => (count > 3 ? "many" : String(count));

function describeValue(value: Json | undefined, name: string, depth: number): string[] {
  if (Array.isArray(value)) return [`${name} has ${roughly(value.length)}`];
  if (isObject(value)) {
    const members = depth < 2 ? Object.entries(value).slice(0, 12) : [];
    return members.flatMap(([key, inner]) => describeValue(inner, `${name}.${key}`, depth + 1));
  }
  if (typeof value === "string") return [`${name} is ${value === "" ? "empty" : "text"}`];
  return [`${name} is ${typeof value === "number" ? Math.sign(value) : value}`];
}

function describeEvent(event: RunEvent): string[] {
  switch (event.type) {
    case "node.end": {
      // What code works out is nearly always for a later condition.
      const written = event.kind === "code" ? event.patch : [];
      const values = written.flatMap(({ path, value }) =>
        describeValue(value, `${event.node} ${path.replace(/\d+/g, "")}`, 0),
      );
      return [`${event.node} ${event.status} ${event.error?.code}`, ...values];
    }
    case "route":
      return [`${event.node} ${event.chosen !== null} ${event.taken} ${event.fallback}`];
    case "map.start":
      return [`${event.node} has ${roughly(event.count)}`];
    case "loop.round":
      return [`${event.node} round ${roughly(event.round)} ${event.done}`];
    case "review":
      return [`${event.node} round ${roughly(event.round)} ${event.accepted}`];
    default:
      return [];
  }
}

export function featuresOf({ events, reached, result }: Trial): Set<string> {
  const ids = [...reached].map(({ id }) => id);
  return new Set([...ids, ...events.flatMap(describeEvent), `ends ${result.status}`]);
}
