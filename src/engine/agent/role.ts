import type { JsonSchema } from "../../base/json.js";
import { getOwn } from "../../base/json.js";
import { type AgentDefinition, type AgentNode, DEFAULTS } from "../../language/definition.js";
import { TASK_TOOL, toolsOf } from "../../language/nodes.js";
import type { Compiler } from "../frame.js";
import { schemaOf } from "../schema.js";

/** What an agent is told, given and allowed: a node and its Markdown agent put together. */
export interface Role {
  label: string;
  agent?: string;
  instructions: string;
  model?: string;
  out?: JsonSchema;
  tools: string[];
  delegates: AgentDefinition[];
  maxTurns: number;
  maxToolCalls: number;
  maxTasks: number;
  delegated?: true;
}

const withoutTask = (tools: string[]) => tools.filter((name) => name !== TASK_TOOL);

export function roleOf(node: AgentNode, compiler: Compiler): Role {
  const { agents } = compiler.definition;
  const file = getOwn(agents, node.agent ?? "");
  const delegates = (node.delegates ?? []).map((name) => getOwn(agents, name) as AgentDefinition);
  const tools = withoutTask(toolsOf(node, compiler.definition));
  return {
    label: node.label,
    agent: node.agent,
    instructions: [file?.instructions, node.instructions].filter(Boolean).join("\n\n"),
    model: node.model ?? file?.model,
    out: schemaOf(node.out, compiler),
    tools: delegates.length > 0 ? [...tools, TASK_TOOL] : tools,
    delegates,
    maxTurns: node.maxTurns ?? file?.maxTurns ?? DEFAULTS.maxTurns,
    maxToolCalls: node.maxToolCalls ?? DEFAULTS.maxToolCalls,
    maxTasks: node.maxTasks ?? 0,
  };
}

/** A delegate has only what its own file gives it, and cannot delegate. */
export function delegateRole(file: AgentDefinition, out: JsonSchema | undefined): Role {
  return {
    label: file.name,
    agent: file.name,
    instructions: file.instructions,
    model: file.model,
    out,
    tools: withoutTask(file.tools),
    delegates: [],
    maxTurns: file.maxTurns ?? DEFAULTS.maxTurns,
    maxToolCalls: DEFAULTS.maxToolCalls,
    maxTasks: 0,
    delegated: true,
  };
}
