import type { GroupNode } from "../../language/definition.js";
import type { Behaviour, Compiler } from "../frame.js";

export function group(node: GroupNode, compiler: Compiler): Behaviour {
  const body = compiler.block(node.body);
  return async ({ state, context }) => void (await body(state, context));
}
