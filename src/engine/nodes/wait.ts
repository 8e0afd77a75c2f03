import { Failure } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import { parseTime } from "../../base/time.js";
import type { WaitNode } from "../../language/definition.js";
import { compileTemplate } from "../../language/template.js";
import type { Behaviour } from "../frame.js";

function timeOf(value: Json): number {
  const parsed = parseTime(value);
  if ("time" in parsed) return parsed.time;
  throw new Failure("invalid_time", `"at" must give a time, but ${parsed.problem}`);
}

export function wait(node: WaitNode): Behaviour {
  const at = compileTemplate(node.at ?? null);
  return async ({ address, name, state, context }) => {
    const until = node.for === undefined ? { at: timeOf(at(state)) } : { for: node.for };
    await context.port.waitUntil({ address, node: name, until }, context);
    return undefined;
  };
}
