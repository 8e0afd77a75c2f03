import type { ScriptNode } from "../../language/definition.js";
import { compileProjection } from "../../language/template.js";
import { enforce } from "../../schema/fit.js";
import type { Behaviour, Compiler } from "../frame.js";
import { schemaOf } from "../schema.js";

export function script(node: ScriptNode, compiler: Compiler): Behaviour {
  const { with: tool, source, repeatable = false } = node;
  const input = compileProjection(node.state);
  const out = schemaOf(node.out, compiler);
  const details = { script: { repeatable }, ...(out !== undefined && { demands: out }) };
  return async (frame) => {
    const { value } = await frame.call("tool", { tool, args: input(frame.state), source }, details);
    return frame.keep(enforce(out, value, "What the script printed"));
  };
}
