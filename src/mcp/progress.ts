import type { RunEvent } from "../protocol/events.js";

const SHORTEST_GAP_MS = 100;
/** A client may give up on a call that has been silent, and one model turn can take minutes. */
const LONGEST_GAP_MS = 10_000;

/** Tells the client which node is running, often enough to keep it waiting and no more. */
export function trackProgress(notify: (progress: number, message: string) => void): {
  watch(event: RunEvent): void;
  stop(): void;
} {
  let progress = 0;
  let message = "Starting";
  let sentAt = 0;

  function send(): void {
    sentAt = Date.now();
    notify(++progress, message);
    heartbeat.refresh();
  }

  const heartbeat = setInterval(send, LONGEST_GAP_MS);
  return {
    watch(event) {
      if (event.type !== "node.start") return;
      message = `Running ${event.address}`;
      if (event.time - sentAt >= SHORTEST_GAP_MS) send();
    },
    stop: () => clearInterval(heartbeat),
  };
}
