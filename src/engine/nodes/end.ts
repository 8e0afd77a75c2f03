import { Failure } from "../../base/errors.js";
import { toText } from "../../base/json.js";
import type { EndNode } from "../../language/definition.js";
import { compileTemplate } from "../../language/template.js";
import type { Behaviour, Compiler } from "../frame.js";
import { Ended } from "../stops.js";

export function end(node: EndNode, { definition }: Compiler): Behaviour {
  const { result = definition.result, error } = node;
  const template = error ?? result;
  const render = template === undefined ? undefined : compileTemplate(template);
  return async ({ state, address }) => {
    const value = render?.(state);
    if (error === undefined) throw new Ended({ result: value });
    throw new Ended(new Failure("ended", toText(value ?? null), address));
  };
}
