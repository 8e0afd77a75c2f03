// What an agent is told, given and allowed, once its node and its Markdown file are put together.
import { getOwn } from "../base/json.js";
import { matchesWildcard } from "../base/wildcard.js";
import { quote } from "../base/wording.js";
import { type AgentDefinition, type AgentNode, DEFAULTS, type Definition } from "./definition.js";

/** The tools that the engine itself serves. */
export const TASK_TOOL = "task";
export const EVAL_TOOL = "eval";

export const isHostTool = (name: string): boolean => name !== TASK_TOOL && name !== EVAL_TOOL;

/** `mcp__server__*` stands for the tools that the server has when the workflow runs. */
export const isToolPattern = (name: string): boolean =>
  name.startsWith("mcp__") && name.includes("*");

/** An agent's tools, with each pattern replaced by those of the host's tools that match it. */
export function expandTools(
  { tools, disallowedTools = [] }: Pick<Agent, "tools" | "disallowedTools">,
  hostTools: () => string[],
): string[] {
  if (!tools.some(isToolPattern)) return tools;
  // Sorted, so that a request does not depend on the order in which a server lists its tools.
  const allowed = hostTools()
    .filter((name) => !disallowedTools.some((pattern) => matchesWildcard(pattern, name)))
    .sort();
  const expanded = tools.flatMap((tool) =>
    isToolPattern(tool) ? allowed.filter((name) => matchesWildcard(tool, name)) : [tool],
  );
  return [...new Set(expanded)];
}

/** The tools whose calls a person must approve, and how long they have for each. */
export interface Approval {
  tools: string[];
  deadline?: string;
}

export function approvalOf({ approve = [] }: Pick<AgentNode, "approve">): Approval {
  return Array.isArray(approve) ? { tools: approve } : approve;
}

/** An approval's question, up to the tool's name. It is in stored requests, so it may not change. */
export const approvalQuestionStart = (label: string): string =>
  `May ${quote(label)} call the tool `;

/** An MCP server's tool has two names, `pay` and `mcp__bank__pay`, and neither escapes an approval. */
export function mayBeSameTool(a: string, b: string): boolean {
  const qualifies = (long: string, short: string): boolean =>
    long.startsWith("mcp__") && long.endsWith(`__${short}`);
  const covers = isToolPattern(a) && matchesWildcard(a, b);
  return a === b || covers || qualifies(a, b) || qualifies(b, a);
}

/** Whether a pattern's server may have this tool, under either of its names. */
export function mayInclude(pattern: string, name: string): boolean {
  if (!isToolPattern(pattern) || name.includes("*")) return false;
  return !name.startsWith("mcp__") || matchesWildcard(pattern, name);
}

export interface Agent {
  label: string;
  /** The name of its Markdown file's agent, if it has one. */
  agent?: string;
  instructions: string;
  model?: string;
  tools: string[];
  disallowedTools?: string[];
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
    disallowedTools: node.tools ? undefined : file?.disallowedTools,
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
