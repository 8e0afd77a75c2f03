import type { Script } from "node:vm";

// Not imported, because the engine is also bundled for Temporal, which has no Node modules and
// limits the time of a workflow's code by itself.
const vm = globalThis.process?.getBuiltinModule?.("node:vm");
let runner: { script: Script; context: { work?: () => unknown } } | undefined;

/**
 * What `work` gives, or undefined if it takes too long. Nothing else can interrupt a regular expression.
 * Work that a stalled machine kept from running starts again, so it must be safe to repeat.
 */
export function withinTime<T extends {}>(ms: number, work: () => T): T | undefined {
  if (!vm) return work();
  const started = process.cpuUsage();
  for (;;) {
    const result = withinClockTime(ms, work);
    if (result !== undefined) return result;
    const { user, system } = process.cpuUsage(started);
    if ((user + system) / 1000 >= ms / 2) return undefined;
  }
}

function withinClockTime<T>(ms: number, work: () => T): T | undefined {
  if (!vm) return work();
  runner ??= { script: new vm.Script("work()"), context: vm.createContext({}) };
  const { script, context } = runner;
  context.work = work;
  try {
    return script.runInContext(context, { timeout: ms });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    return undefined;
  } finally {
    context.work = undefined;
  }
}
