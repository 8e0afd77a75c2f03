import { plural } from "../base/wording.js";
import { asksModel } from "../protocol/calls.js";
import type { RunEvent } from "../protocol/events.js";

/** Which nodes' model calls were reused and which were paid for, over all of a run's resumes. */
export function describeReuse(events: Iterable<RunEvent>, reuse: string): string {
  const nodes = new Map<string, string>();
  const tallies = { reused: new Map<string, number>(), host: new Map<string, number>() };
  for (const event of events) {
    if (event.type === "call.start") nodes.set(event.address, event.call.node);
    if (event.type !== "call.end" || event.status !== "complete" || !asksModel(event)) continue;
    const tally = event.source === "reused" ? tallies.reused : tallies.host;
    const node = nodes.get(event.address) as string;
    tally.set(node, (tally.get(node) ?? 0) + 1);
  }
  const [reused, paid] = [tallies.reused, tallies.host].map((tally) => {
    const total = [...tally.values()].reduce((sum, count) => sum + count, 0);
    const parts = [...tally].map(([node, count]) => (count > 1 ? `${node} ×${count}` : node));
    return plural(total, "model call") + (total > 0 ? ` (${parts.join(", ")})` : "");
  });
  return `From ${reuse}: reused ${reused}, paid for ${paid}.`;
}
