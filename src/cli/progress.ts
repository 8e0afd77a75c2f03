// What a person sees on stderr while a run goes on.
import type { Definition } from "../language/definition.js";
import type { RunEvent } from "../protocol/events.js";
import { RunTree } from "../runs/tree/tree.js";
import { LiveDisplay } from "../terminal/live.js";
import { createLog } from "../terminal/log.js";
import { inform } from "./output.js";

export interface Progress {
  onEvent(event: RunEvent): void;
  /** Leaves the terminal free for a prompt or a summary. A later event starts the display again. */
  stop(): void;
}

interface ProgressOptions {
  quiet?: boolean;
  /** With it, the nodes within a `parallel` are nested exactly. */
  definition?: Definition;
}

export function startProgress({ quiet, definition }: ProgressOptions): Progress {
  if (quiet) return { onEvent() {}, stop() {} };
  const log = process.stderr.isTTY && process.env.TERM !== "dumb" ? undefined : createLog();
  let tree = new RunTree(definition);
  let display: LiveDisplay | undefined;

  function stop(): void {
    display?.close();
    display = undefined;
  }

  function onEvent(event: RunEvent): void {
    // A resume tells the whole run again from its start.
    if (event.type === "run.start") {
      stop();
      tree = new RunTree(definition);
    }
    const entry = tree.add(event);
    if (log) {
      const line = log(event, entry, tree.now);
      if (line) inform(line);
    } else {
      display ??= new LiveDisplay(tree, process.stderr, [process.stdout]);
    }
  }

  return { onEvent, stop };
}
