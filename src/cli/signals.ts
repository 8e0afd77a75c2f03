import { EXIT } from "./output.js";

/** The first signal cancels the run, which then stores its ending. A second does not wait for that. */
export function cancelOnSignals(): AbortController {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      if (controller.signal.aborted) process.exit(EXIT.cancelled);
      controller.abort();
    });
  }
  return controller;
}
