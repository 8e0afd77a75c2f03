import { Failure } from "../../base/errors.js";
import { toText } from "../../base/json.js";
import type { AskNode } from "../../language/definition.js";
import { valueKey } from "../../language/nodes.js";
import { compileProjection, compileTemplate } from "../../language/template.js";
import { enforce } from "../../schema/fit.js";
import type { Behaviour, Compiler } from "../frame.js";
import { schemaOf } from "../schema.js";

export function ask(node: AskNode, compiler: Compiler): Behaviour {
  const { deadline } = node;
  const question = compileTemplate(node.question);
  const show = node.state === undefined ? undefined : compileProjection(node.state);
  const renderDefault = node.default === undefined ? undefined : compileTemplate(node.default);
  const out = schemaOf(node.out, compiler);
  return async (frame) => {
    const { state } = frame;
    const request = { question: toText(question(state)), ...(show && { state: show(state) }), out };
    // A default that cannot serve fails now, and not days later.
    const fallback = renderDefault && enforce(out, renderDefault(state), "The default");
    const reply = await frame.call("ask", request, deadline === undefined ? {} : { deadline });
    const value = "value" in reply ? enforce(out, reply.value, "The answer") : fallback;
    if (value === undefined)
      throw new Failure("deadline_passed", `Nobody answered within ${deadline} (deadline).`);
    frame.keep(value);
    if (deadline !== undefined) frame.write(`${valueKey(node)}$expired`, !("value" in reply));
    return value;
  };
}
