import type { Port } from "../engine/port.js";

/** The port's ways into the sandbox, with `track` around each piece of work there. */
export function trackedSandbox(
  port: Port,
  track: <T>(work: Promise<T>) => Promise<T>,
): Pick<Port, "runCode" | "openScript"> {
  return {
    runCode: (...job) => track(port.runCode(...job)),
    openScript(state) {
      const script = port.openScript(state);
      return {
        start: (...step) => track(script.start(...step)),
        settle: (...step) => track(script.settle(...step)),
        close: () => script.close(),
      };
    },
  };
}
