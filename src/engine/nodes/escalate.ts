import { toText } from "../../base/json.js";
import type { EscalateNode } from "../../language/definition.js";
import { compileTemplate } from "../../language/template.js";
import type { Behaviour } from "../frame.js";

export function escalate(node: EscalateNode): Behaviour {
  const reason = compileTemplate(node.reason);
  return async (frame) => frame.escalate(toText(reason(frame.state)), node.kind);
}
