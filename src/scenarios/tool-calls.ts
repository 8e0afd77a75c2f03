// Holds a scenario's tool calls to the schemas of the built-in and configured tools.
import { getOwn, isObject } from "../base/json.js";
import { quote } from "../base/wording.js";
import { type KnownTool, type KnownTools, meansAnotherTool } from "../check/known-host.js";
import type { RunEvent } from "../protocol/events.js";
import { misfit } from "../schema/fit.js";
import type { Scenario } from "./scenario-file.js";
import { replyKeys } from "./script.js";

/**
 * A scenario may leave out the parts of a result that it does not need. A built-in tool's result is not
 * checked, as nothing tells it from that of a host's own tool with the same name and arguments.
 */
function scriptedResultOf({ result, builtIn }: KnownTool): KnownTool["result"] {
  return builtIn || !isObject(result) ? undefined : { ...result, required: [] };
}

/** This is done after the run, so that no request, and so no pin, depends on the config. */
export function toolCallProblems(
  { tools: described, requests = {} }: Scenario,
  events: readonly RunEvent[],
  known: KnownTools,
): string[] {
  const problems = new Set<string>();
  const open = new Map<string, { name: string; tool: KnownTool }>();
  function note(name: string, problem: string | undefined): void {
    if (!problem) return;
    problems.add(`${problem}\nIf ${quote(name)} is your host's own tool, list it under "tools".`);
  }
  for (const event of events) {
    if (event.type === "call.start" && event.call.kind === "tool" && !event.call.script) {
      const { tool: name, args } = event.call.request;
      const tool = getOwn(known, name);
      // A pinned call was recorded, so the real tool accepted its arguments.
      const isPinned = replyKeys(event.call).some((key) => Object.hasOwn(requests, key));
      if (!tool || isPinned || Object.hasOwn(described, name) || meansAnotherTool(tool, args))
        continue;
      note(name, misfit(tool.parameters, args, `The call of ${quote(name)} at ${event.address}`));
      open.set(event.address, { name, tool });
    } else if (event.type === "call.end" && event.status === "complete" && "value" in event.reply) {
      const call = open.get(event.address);
      if (!call) continue;
      const subject = `The reply of ${quote(call.name)} at ${event.address}`;
      note(call.name, misfit(scriptedResultOf(call.tool), event.reply.value, subject));
    }
  }
  return [...problems];
}
