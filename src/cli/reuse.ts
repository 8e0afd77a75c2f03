import { plural } from "../base/wording.js";
import { asksModel, type Call } from "../protocol/calls.js";
import type { RunEvent } from "../protocol/events.js";

/** A reply that was cut off, or that broke its schema, costs as much as a good one. */
function broughtReply(event: RunEvent): boolean {
  if (event.type === "call.end" && event.status === "complete") return true;
  if (event.type !== "call.end" && event.type !== "call.retry") return false;
  return "error" in event && (event.usage !== undefined || event.rejected !== undefined);
}

/** Which nodes' model calls were reused and which were paid for, over all of a run's resumes. */
export function describeReuse(events: Iterable<RunEvent>, reuse: string): string {
  const calls = new Map<string, Call>();
  const tallies = { reused: new Map<string, number>(), host: new Map<string, number>() };
  for (const event of events) {
    if (event.type === "call.start") calls.set(event.address, event.call);
    const call = calls.get(event.address);
    if (!call || !asksModel(call) || !broughtReply(event)) continue;
    const tally = "source" in event && event.source === "reused" ? tallies.reused : tallies.host;
    const { node } = call;
    tally.set(node, (tally.get(node) ?? 0) + 1);
  }
  const [reused, paid] = [tallies.reused, tallies.host].map((tally) => {
    const total = [...tally.values()].reduce((sum, count) => sum + count, 0);
    const parts = [...tally].map(([node, count]) => (count > 1 ? `${node} ×${count}` : node));
    return plural(total, "model call") + (total > 0 ? ` (${parts.join(", ")})` : "");
  });
  return `From ${reuse}: reused ${reused}, paid for ${paid}.`;
}
