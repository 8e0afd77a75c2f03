import { quote } from "../../base/wording.js";
import type { ToolNode } from "../../language/definition.js";
import { compileTemplate } from "../../language/template.js";
import { enforce } from "../../schema/fit.js";
import type { Behaviour, Compiler } from "../frame.js";
import { schemaOf } from "../schema.js";

export function tool(node: ToolNode, compiler: Compiler): Behaviour {
  const render = compileTemplate(node.args ?? {});
  const out = schemaOf(node.out, compiler);
  const name = quote(node.tool);
  return async (frame) => {
    const { parameters } = frame.context.port.describeTool(node.tool);
    const args = enforce(
      parameters,
      render(frame.state),
      `The call of ${name}`,
      "invalid_arguments",
    );
    const { value } = await frame.call(
      "tool",
      { tool: node.tool, args },
      out === undefined ? {} : { demands: out },
    );
    return frame.keep(enforce(out, value, `The result of ${name}`));
  };
}
