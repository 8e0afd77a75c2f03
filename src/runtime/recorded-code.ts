// A resume runs code again, which is pure but for its limits: whether it meets them depends on the
// machine. This port holds each code node and script to the ending that the journal has for it.

import { Failure } from "../base/errors.js";
import type { Json, JsonObject } from "../base/json.js";
import type { Port, Scripts } from "../engine/port.js";
import { FatalFailure } from "../engine/stops.js";
import { lastStep } from "../protocol/addresses.js";
import { passedLimit, type ScriptProgress } from "../protocol/sandbox.js";
import type { Past } from "./past.js";

/** For code that once finished. What stops it now is most likely a transient stall. */
const ATTEMPTS = 3;

function notAgain(address: string, cause: string): FatalFailure {
  return new FatalFailure(
    "replay_mismatch",
    `The code at ${address} fails where it did not before. Resume again, on a machine with more time or memory to spare. ${cause}`,
  );
}

/** The tasks that the script at this address started, as its delegates' first turns show them. */
function tasksStarted({ calls }: Past, script: string): Json[] {
  const tasks: Json[] = [];
  for (const [address, { start }] of calls) {
    if (start.call.kind !== "agent" || !address.startsWith(script)) continue;
    const task = lastStep(lastStep(lastStep(address).owner).owner);
    if (task.kind !== "task" || task.owner !== script) continue;
    const { agent = "", state, out } = start.call.request;
    const description = (state as JsonObject).task as string;
    tasks[task.index] = { agent, description, ...(out !== undefined && { responseSchema: out }) };
  }
  // A task that made no call was refused, as null will be.
  return Array.from(tasks, (task) => task ?? null);
}

function recordedScripts(open: () => Scripts, past: Past): Scripts {
  let sandbox = open();
  /** Of the latest script: its `eval` call, and how many tasks it has started. */
  let address = "";
  let started = 0;
  /** Set while a script that passed a limit is acted out, with no sandbox. */
  let stopped: { error: string; openTasks: number } | undefined;

  function checked(progress: ScriptProgress): ScriptProgress {
    started += progress.tasks.length;
    if (!passedLimit(progress.result)) return progress;
    const gotFurther = past.handled.has(address) || tasksStarted(past, address).length > started;
    if (gotFurther) throw notAgain(address, (progress.result as { error: string }).error);
    return progress;
  }

  const actOut = (tasks: Json[], { error, openTasks }: NonNullable<typeof stopped>) =>
    openTasks > 0 ? { tasks } : { tasks, result: { error } };

  return {
    async start(code, cancellation, at) {
      address = at;
      started = 0;
      stopped = undefined;
      const { error } = past.handled.get(at) ?? {};
      if (!passedLimit({ error })) return checked(await sandbox.start(code, cancellation, at));
      sandbox.close();
      sandbox = open();
      const tasks = tasksStarted(past, at);
      stopped = { error: error as string, openTasks: tasks.length };
      return actOut(tasks, stopped);
    },
    async settle(result, cancellation) {
      if (!stopped) return checked(await sandbox.settle(result, cancellation));
      stopped.openTasks--;
      return actOut([], stopped);
    },
    close: () => sandbox.close(),
  };
}

export function withRecordedCode(live: Port, past: Past): Port {
  return {
    ...live,
    async runCode(request, cancellation, site) {
      const end = past.nodeEnds.get(site.address);
      const failure = end?.error?.code.startsWith("code_") ? end.error : undefined;
      // As with a call, an uncaught failure gets another try.
      if (failure && site.caught) throw new Failure(failure.code, failure.message);
      for (let attempt = 1; ; attempt++) {
        const result = await live.runCode(request, cancellation, site);
        if (!end || failure || "value" in result) return result;
        if (attempt === ATTEMPTS) throw notAgain(site.address, result.error.message);
      }
    },
    openScript: (state) => recordedScripts(() => live.openScript(state), past),
  };
}
