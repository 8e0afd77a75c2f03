// What a person sees on stderr while a run goes on.
import type { RunEvent } from "../language/events.js";
import { inform } from "./output.js";

export interface Progress {
  onEvent(event: RunEvent): void;
  /** Leaves the terminal free for a prompt or a summary. A later event starts the display again. */
  stop(): void;
}

export function startProgress({ quiet }: { quiet?: boolean }): Progress {
  return {
    onEvent(event) {
      if (!quiet && event.type === "node.end") inform(`${event.status} ${event.address}`);
    },
    stop() {},
  };
}
