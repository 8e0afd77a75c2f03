import { Failure } from "../../base/errors.js";
import { quote } from "../../base/wording.js";
import type { ToolNode } from "../../language/definition.js";
import { compileTemplate } from "../../language/template.js";
import { enforce, misfit } from "../../schema/fit.js";
import type { Behaviour, Compiler } from "../frame.js";
import { schemaOf } from "../schema.js";

export function tool(node: ToolNode, compiler: Compiler): Behaviour {
  const render = compileTemplate(node.args ?? {});
  const out = schemaOf(node.out, compiler);
  const theCall = `The call of ${quote(node.tool)}`;
  const theResult = `The result of ${quote(node.tool)}`;
  const details = out === undefined ? undefined : { demands: out };
  return async (frame) => {
    const { port, caught } = frame.context;
    const audience = { forPerson: !caught };
    const args = render(frame.state);
    const { problem } = port.earlierCheck?.({ address: frame.address, caught }) ?? {
      problem: misfit(port.describeTool(node.tool).parameters, args, theCall, audience),
    };
    if (problem) throw new Failure("invalid_arguments", problem);
    const { value } = await frame.call("tool", { tool: node.tool, args }, details);
    return frame.keep(enforce(out, value, theResult, audience));
  };
}
