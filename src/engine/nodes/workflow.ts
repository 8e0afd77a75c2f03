import type { WorkflowNode } from "../../language/definition.js";
import { compileProjection, type Render } from "../../language/template.js";
import { prefixInside } from "../../protocol/addresses.js";
import { acceptInput, compileDocument } from "../document.js";
import type { Behaviour, Compiler } from "../frame.js";
import { State, withoutEngineKeys } from "../state.js";

export function workflow(node: WorkflowNode, compiler: Compiler): Behaviour {
  // No input may hold the engine's keys, so handing on the whole state leaves them behind.
  const input: Render =
    node.input === "{$}"
      ? (state) => withoutEngineKeys(state.toObject())
      : compileProjection(node.input);
  const run = compileDocument(compiler.child(node.label, node.workflow));
  return async (frame) => {
    const audience = { forPerson: !frame.context.caught };
    const state = State.of(acceptInput(node.workflow, input(frame.state), audience));
    const context = { ...frame.context, prefix: prefixInside(frame.address), sessions: undefined };
    return frame.keep(await run(state, context));
  };
}
