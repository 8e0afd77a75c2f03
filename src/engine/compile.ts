// A definition to the steps that run it. Templates, conditions and code are parsed once, here.

import type { Json } from "../base/json.js";
import type { Definition, Node } from "../language/definition.js";
import { type ByKind, byKind } from "../language/kinds.js";
import type { Behaviour, Compiler, Step } from "./frame.js";
import { agent } from "./nodes/agent.js";
import { ask } from "./nodes/ask.js";
import { code } from "./nodes/code.js";
import { end } from "./nodes/end.js";
import { escalate } from "./nodes/escalate.js";
import { group } from "./nodes/group.js";
import { judge } from "./nodes/judge.js";
import { loop } from "./nodes/loop.js";
import { map } from "./nodes/map.js";
import { parallel } from "./nodes/parallel.js";
import { pick } from "./nodes/pick.js";
import { router } from "./nodes/router.js";
import { script } from "./nodes/script.js";
import { sift } from "./nodes/sift.js";
import { tool } from "./nodes/tool.js";
import { verify } from "./nodes/verify.js";
import { wait } from "./nodes/wait.js";
import { workflow } from "./nodes/workflow.js";
import { toStep } from "./step.js";

const KINDS: ByKind<Behaviour, [Compiler]> = {
  agent,
  ask,
  code,
  end,
  escalate,
  group,
  invalid() {
    throw new Error("A workflow with errors cannot run.");
  },
  judge,
  loop,
  map,
  parallel,
  pick,
  router,
  script,
  sift,
  tool,
  verify,
  wait,
  workflow,
};

/** `parents` is what the names of a child's nodes start with, such as `child/`. */
export function createCompiler(definition: Definition, parents = ""): Compiler {
  function compileNode(node: Node): Step {
    return toStep(node, parents + node.label, byKind(KINDS, node, compiler));
  }

  const compiler: Compiler = {
    definition,
    child: (label, child) => createCompiler(child, `${parents}${label}/`),
    block(nodes) {
      const steps = nodes.map(compileNode);
      if (steps.length === 1) return steps[0] as Step;
      return async (state, context) => {
        let value: Json | undefined;
        for (const step of steps) value = await step(state, context);
        return value;
      };
    },
  };
  return compiler;
}
