import { setImmediate, setTimeout } from "node:timers/promises";
import { runCode } from "../sandbox/code.js";
import { openScript } from "../sandbox/script.js";
import { performCall } from "./attempts.js";
import type { Platform } from "./platform.js";
import { breathe, sleep } from "./timers.js";

const QUICK_TURNS = 200;

export const thisProcess: Platform = {
  performCall,
  runCode,
  openScript,
  sleep,
  breathe,
  async settle(test) {
    await setImmediate();
    // Code on a worker thread may take seconds, which is too long to spin for.
    for (let turn = 0; !test(); turn++) await (turn < QUICK_TURNS ? setImmediate() : setTimeout(1));
  },
  now: () => performance.now(),
};
