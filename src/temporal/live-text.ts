// What agents are writing right now. It travels in heartbeats, which no history stores, and which
// Temporal shows to whoever describes the workflow.
import type { Client, WorkflowExecutionDescription } from "@temporalio/client";
import type { EventOf, RunEvent } from "../protocol/events.js";
import type { LiveText } from "../viewer/live-text.js";
import { decodeFirst } from "./codec.js";
import type { Writing } from "./protocol.js";

/** Temporal keeps every call's latest heartbeat in the workflow's state, which has a limit of 8 MB. */
const TAIL_LENGTH = 2_000;

type Delta = EventOf<"call.delta">;

export function extend(
  soFar: Writing | undefined,
  { address, attempt, text }: Pick<Delta, "address" | "attempt" | "text">,
): Writing {
  const { length, tail } = soFar?.attempt === attempt ? soFar : { length: 0, tail: "" };
  return {
    address,
    attempt,
    length: length + text.length,
    tail: (tail + text).slice(-TAIL_LENGTH),
  };
}

/** The text from a place on, with a mark for what is no longer in the tail. */
function textFrom({ length, tail }: Writing, place: number): string {
  const gap = length - tail.length - place;
  return gap > 0 ? `…${tail}` : tail.slice(-gap);
}

async function writingsIn(client: Client, run: WorkflowExecutionDescription): Promise<Writing[]> {
  const details = (run.raw.pendingActivities ?? []).map(({ heartbeatDetails }) =>
    decodeFirst<Writing | undefined>(client, heartbeatDetails?.payloads),
  );
  return (await Promise.all(details)).flatMap((writing) => writing ?? []);
}

export async function readHeartbeats(client: Client, runId: string): Promise<LiveText> {
  const writings = await writingsIn(client, await client.workflow.getHandle(runId).describe());
  return Object.fromEntries(writings.map((writing) => [writing.address, textFrom(writing, 0)]));
}

/** Turns heartbeats into deltas for one follower, each between the start and the end of its call. */
export class Deltas {
  /** What the follower has been given of each turn in flight, by address. */
  readonly #given = new Map<string, Writing | undefined>();

  constructor(private readonly client: Client) {}

  /** Call it with each event that the follower comes to. */
  note(event: RunEvent): void {
    if (event.type === "call.start" && event.call.kind === "agent")
      this.#given.set(event.address, undefined);
    if (event.type === "call.end") this.#given.delete(event.address);
  }

  async take(run: WorkflowExecutionDescription): Promise<Delta[]> {
    return (await writingsIn(this.client, run)).flatMap((writing): Delta[] => {
      const { address, attempt } = writing;
      const before = this.#given.get(address);
      const place = before?.attempt === attempt ? before.length : 0;
      if (!this.#given.has(address) || writing.length <= place) return [];
      this.#given.set(address, writing);
      return [
        { type: "call.delta", address, attempt, text: textFrom(writing, place), time: Date.now() },
      ];
    });
  }
}
