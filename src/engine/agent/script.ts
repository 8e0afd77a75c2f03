// The `eval` tool: an agent's own JavaScript, which may start tasks.

import { EVAL_TOOL } from "../../language/agents.js";
import { partAddress } from "../../protocol/addresses.js";
import type { ToolDefinition } from "../../protocol/host.js";
import type { TaskResult } from "../../protocol/sandbox.js";
import type { Cancellation } from "../cancellation.js";
import type { Scripts } from "../port.js";
import type { Role } from "./role.js";
import { Tasks } from "./tasks.js";

const ABOUT =
  "Runs JavaScript in a sandbox and returns the value of its last expression. Top-level await works, and variables " +
  "persist between calls. The global `state` holds the state that you were first given. There is no clock, randomness, file or network.";
const ABOUT_TASKS =
  " `await task({ agent, description, responseSchema })` does what the task tool does, and throws if the task fails. " +
  "To work through a list, start every task and await them with Promise.all or Promise.allSettled.";

export function evalDefinition({ delegates }: Role): ToolDefinition {
  return {
    name: EVAL_TOOL,
    description: delegates.length > 0 ? ABOUT + ABOUT_TASKS : ABOUT,
    parameters: {
      type: "object",
      required: ["code"],
      properties: { code: { type: "string", description: "The JavaScript to run." } },
    },
  };
}

/** The script learns of results in the order in which it made the tasks, however they finish. */
export async function runScript(
  script: Scripts,
  code: string,
  tasks: Tasks,
  address: string,
  cancellation: Cancellation,
): Promise<TaskResult> {
  const started: Promise<TaskResult>[] = [];
  try {
    let progress = await script.start(code, cancellation, address);
    for (let settled = 0; !progress.result; settled++) {
      for (const args of progress.tasks) {
        const task = tasks.start(args, partAddress(address, "task", started.length));
        // It may stop before its turn to be awaited comes.
        task.catch(() => {});
        started.push(task);
      }
      progress = await script.settle(await (started[settled] as Promise<TaskResult>), cancellation);
    }
    return progress.result;
  } finally {
    await Tasks.finish(started);
  }
}
