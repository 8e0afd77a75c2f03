// What a workflow needs of its host, on every branch, so that a run is refused before it spends.

import { formatPosition } from "../base/diagnostic.js";
import { DocketError, messageOf } from "../base/errors.js";
import { getOwn } from "../base/json.js";
import { didYouMean, quote } from "../base/wording.js";
import { expandTools } from "../language/agents.js";
import type { Definition, Node } from "../language/definition.js";
import { traitsOf } from "../language/kinds.js";
import { allNodes } from "../language/nodes.js";
import type { Host, Models } from "../protocol/host.js";
import { validatorOf } from "../schema/validation.js";
import { toolNames, toolOf } from "./host-tools.js";

/** Each model (undefined is the host's default), tool and interpreter, with the first node that needs it. */
interface Requirements {
  agent: Map<string | undefined, Node>;
  judge: Map<string | undefined, Node>;
  tools: Map<string, Node>;
  interpreters: Map<string, Node>;
}

const known = new WeakMap<Definition, Requirements>();

export function requirementsOf(root: Definition): Requirements {
  const cached = known.get(root);
  if (cached) return cached;
  const needs: Requirements = {
    agent: new Map(),
    judge: new Map(),
    tools: new Map(),
    interpreters: new Map(),
  };
  for (const { node, definition } of allNodes(root)) {
    const need = <Key>(map: Map<Key, Node>, key: Key) => map.set(key, map.get(key) ?? node);
    for (const call of traitsOf(node).calls(node, definition)) {
      if (call.kind === "tool") need(needs.tools, call.tool);
      else if (call.kind === "script") need(needs.interpreters, call.interpreter);
      else if (call.kind !== "ask") need(needs[call.kind], call.model);
    }
  }
  known.set(root, needs);
  return needs;
}

function toolProblem(host: Host, name: string): string | undefined {
  const tool = toolOf(host, name);
  if (!tool) return `, which the host lacks.${didYouMean(name, toolNames(host))}`;
  if (typeof tool.run !== "function") return ', which has no "run" function.';
  try {
    if (tool.parameters !== undefined) validatorOf(tool.parameters);
    return undefined;
  } catch (error) {
    return `, whose "parameters" are not a usable JSON Schema: ${messageOf(error)}.`;
  }
}

export function checkHost(host: Host, definition: Definition, models: Models): void {
  const needs = requirementsOf(definition);
  const lacks = (node: Node, what: string) =>
    `${formatPosition(node.position)}: ${quote(node.label)} needs ${what}`;
  const kinds = ["judge", "agent"] as const;
  const adapters = kinds.flatMap((kind) => {
    const [node] = needs[kind].values();
    return node && typeof host[kind] !== "function"
      ? [lacks(node, `the ${kind} adapter, which the host lacks.`)]
      : [];
  });
  const tools = [...needs.tools].flatMap(([tool, node]) =>
    expandTools({ tools: [tool] }, () => toolNames(host)).flatMap((name) => {
      const problem = toolProblem(host, name);
      return problem ? [lacks(node, `the tool ${quote(name)}${problem}`)] : [];
    }),
  );
  for (const [name, node] of needs.interpreters) {
    if (typeof getOwn(host.interpreters, name) === "function") continue;
    const hint =
      didYouMean(name, Object.keys(host.interpreters ?? {})) ||
      ' Name its program under "interpreters" in docket.config.yaml, as in "python: [python3]".';
    tools.push(lacks(node, `the interpreter ${quote(name)}, which the host lacks.${hint}`));
  }
  if (adapters.length + tools.length > 0) {
    throw new DocketError(
      adapters.length > 0 ? "missing_adapter" : "missing_tool",
      [...adapters, ...tools].join("\n"),
    );
  }
  for (const kind of kinds) {
    for (const [model, node] of needs[kind]) {
      try {
        host.resolveModel?.(kind, models[kind] ?? model);
      } catch (error) {
        const code = error instanceof DocketError ? error.code : "unknown_model";
        throw new DocketError(code, lacks(node, `a model. ${messageOf(error)}`));
      }
    }
  }
}
