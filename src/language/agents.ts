// What an agent is told, given and allowed, once its node and its Markdown file are put together.
import { getOwn } from "../base/json.js";
import { type AgentDefinition, type AgentNode, DEFAULTS, type Definition } from "./definition.js";

/** The tools that the engine itself serves. */
export const TASK_TOOL = "task";
export const EVAL_TOOL = "eval";

export const isHostTool = (name: string): boolean => name !== TASK_TOOL && name !== EVAL_TOOL;

/** The tools whose calls a person must approve, and how long they have for each. */
export interface Approval {
  tools: string[];
  deadline?: string;
}

export function approvalOf({ approve = [] }: Pick<AgentNode, "approve">): Approval {
  return Array.isArray(approve) ? { tools: approve } : approve;
}

/** An MCP server's tool has two names, `pay` and `mcp__bank__pay`, and neither escapes an approval. */
export function mayBeSameTool(a: string, b: string): boolean {
  const qualifies = (long: string, short: string): boolean =>
    long.startsWith("mcp__") && long.endsWith(`__${short}`);
  return a === b || qualifies(a, b) || qualifies(b, a);
}

export interface Agent {
  label: string;
  /** The name of its Markdown file's agent, if it has one. */
  agent?: string;
  instructions: string;
  model?: string;
  tools: string[];
  lifetime?: AgentDefinition["lifetime"];
  delegates: AgentDefinition[];
  maxTurns: number;
  maxToolCalls: number;
  maxTasks: number;
}

/** The node overrides its file, but for the instructions, which follow the file's. */
export function agentOf(
  node: Omit<AgentNode, "node" | "position" | "state">,
  { agents }: Pick<Definition, "agents">,
): Agent {
  const file = getOwn(agents, node.agent ?? "");
  const delegates = (node.delegates ?? []).flatMap((name) => getOwn(agents, name) ?? []);
  const tools = (node.tools ?? file?.tools ?? []).filter((name) => name !== TASK_TOOL);
  return {
    label: node.label,
    agent: node.agent,
    instructions: [file?.instructions, node.instructions].filter(Boolean).join("\n\n"),
    model: node.model ?? file?.model,
    tools: delegates.length > 0 ? [...tools, TASK_TOOL] : tools,
    lifetime: node.lifetime ?? file?.lifetime,
    delegates,
    maxTurns: node.maxTurns ?? file?.maxTurns ?? DEFAULTS.maxTurns,
    maxToolCalls: node.maxToolCalls ?? DEFAULTS.maxToolCalls,
    maxTasks: node.maxTasks ?? 0,
  };
}

/** A delegate has only what its own file gives it, and cannot delegate. */
export function delegateOf(file: AgentDefinition): Agent {
  return agentOf({ label: file.name, agent: file.name }, { agents: { [file.name]: file } });
}
