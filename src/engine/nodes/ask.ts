import { toText } from "../../base/json.js";
import type { AskNode } from "../../language/definition.js";
import { compileProjection, compileTemplate } from "../../language/template.js";
import { enforce } from "../../schema/fit.js";
import type { Behaviour, Compiler } from "../frame.js";
import { schemaOf } from "../schema.js";

export function ask(node: AskNode, compiler: Compiler): Behaviour {
  const question = compileTemplate(node.question);
  const show = node.state === undefined ? undefined : compileProjection(node.state);
  const out = schemaOf(node.out, compiler);
  return async (frame) => {
    const { state } = frame;
    const request = { question: toText(question(state)), ...(show && { state: show(state) }), out };
    const { value } = await frame.call("ask", request);
    return frame.keep(enforce(out, value, "The answer"));
  };
}
