import { setImmediate, setTimeout } from "node:timers/promises";
import { runCode } from "../sandbox/code.js";
import { openScript } from "../sandbox/script.js";
import { performCall } from "./attempts.js";
import type { Platform } from "./platform.js";
import { setAlarm, sleep, whenIdle, yieldIfBusy } from "./timers.js";

const QUICK_TURNS = 200;

async function settle(test: () => boolean): Promise<void> {
  await setImmediate();
  // Code on a worker thread may take seconds, which is too long to spin for.
  for (let turn = 0; !test(); turn++) await (turn < QUICK_TURNS ? setImmediate() : setTimeout(1));
}

/** The sandbox is told the run, so that runs take turns in it, and which `version` to be. */
export function thisProcess(runId: string, version?: number): Platform {
  return {
    performCall,
    runCode: (request, cancellation) => runCode({ ...request, version }, cancellation, runId),
    openScript: (state) => openScript(state, runId, version),
    sleep,
    yieldIfBusy,
    settle,
    setAlarm,
    whenIdle,
    now: () => performance.now(),
  };
}
