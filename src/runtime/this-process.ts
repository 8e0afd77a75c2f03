import { setImmediate } from "node:timers/promises";
import { runCode } from "../sandbox/code.js";
import { openScript } from "../sandbox/script.js";
import { performCall } from "./attempts.js";
import type { Platform } from "./platform.js";
import { breathe, sleep } from "./timers.js";

export const thisProcess: Platform = {
  performCall,
  runCode,
  openScript,
  sleep,
  breathe,
  async settle(test) {
    do await setImmediate();
    while (!test());
  },
  now: () => performance.now(),
};
