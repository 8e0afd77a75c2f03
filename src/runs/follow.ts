// Following a run. The reader pulls from the journal at its own pace, so it can hold up nothing.
import { DocketError } from "../base/errors.js";
import { copy } from "../base/json.js";
import { quote } from "../base/wording.js";
import type { RunStatus } from "../journal/listing.js";
import type { Journal } from "../journal/store.js";
import type { EventOf } from "../protocol/events.js";
import { checkIdIsText } from "../runtime/options.js";
import type { Changes } from "./changes.js";
import type { LiveRuns } from "./live-runs.js";
import type { FollowedEvent, FollowOptions } from "./runs.js";

/** By then, an event that a live run had before the reader came is in the journal. */
const STORED_WITHIN_MS = 150;

export function checkSequence(after: number): void {
  if (Number.isSafeInteger(after) && after >= 0) return;
  const message = `"after" must be the sequence of an event, but is ${quote(after)}.`;
  throw new DocketError("invalid_argument", message);
}

/** Whether more events are to be expected without anybody resuming the run. */
export function isUnderWay(status: RunStatus): boolean {
  return status === "running" || status === "waiting" || status === "interrupted";
}

interface Service {
  journal: Journal;
  live: LiveRuns;
  changes: Changes;
  isClosed(): boolean;
}

export async function* follow(
  { journal, live, changes, isClosed }: Service,
  runId: string,
  { after = 0, signal }: FollowOptions,
): AsyncGenerator<FollowedEvent> {
  checkIdIsText(runId);
  checkSequence(after);
  const reader = journal.reader(runId);
  const subscription = changes.subscribe(runId);
  // By address. What the reader has not taken yet is joined into one, which bounds its memory.
  const deltas = new Map<string, EventOf<"call.delta">>();
  /** The calls that have started since the reader came. */
  const started = new Set<string>();
  const stopWatching = live.watch(runId, (event) => {
    if (event.type === "call.start" && event.call.kind === "agent") started.add(event.address);
    if (event.type !== "call.delta") return;
    const earlier = deltas.get(event.address);
    const text = earlier?.attempt === event.attempt ? earlier.text + event.text : event.text;
    deltas.set(event.address, { ...event, text });
  });
  function* takeDelta(address: string): Generator<FollowedEvent> {
    const delta = deltas.get(address);
    deltas.delete(address);
    if (delta) yield delta;
  }

  // A delta is given only between the start and the end of its call.
  const inFlight = new Set<string>();
  try {
    let sequence = after === 0 ? 0 : reader.skipTo(after);
    // The start of a call may be among the events that were skipped.
    const skippedFrom = sequence > 0 ? Date.now() + STORED_WITHIN_MS : Infinity;
    while (!signal?.aborted) {
      const isLast = isClosed() || !isUnderWay(journal.standing(runId).status);
      if (!journal.isOpen) return;
      const hasOlderStarts = Date.now() >= skippedFrom;
      for (const event of reader.events()) {
        if (event.type === "call.start") inFlight.add(event.address);
        if (++sequence > after) {
          if (event.type === "call.end") yield* takeDelta(event.address);
          yield { ...copy(event), sequence };
        }
        if (event.type === "call.end") {
          inFlight.delete(event.address);
          started.delete(event.address);
        }
        if (signal?.aborted) return;
      }
      if (isLast) return;
      for (const address of [...deltas.keys()])
        if (inFlight.has(address) || (hasOlderStarts && !started.has(address)))
          yield* takeDelta(address);
      await subscription.next(() => deltas.size > 0 || isClosed() || signal?.aborted === true);
    }
  } finally {
    stopWatching();
    subscription.close();
  }
}
