// What can be told of a host without running a workflow on it.
import { getOwn, isObject, type Json, type JsonSchema, mapValues } from "../base/json.js";
import { nearMiss } from "../base/wording.js";
import type { Definition } from "../language/definition.js";
import { allNodes } from "../language/nodes.js";

export interface KnownTool {
  parameters?: JsonSchema;
  result?: JsonSchema;
  /** Nobody chose its name for this project, so a host may well have another tool of that name. */
  builtIn?: boolean;
  /** A built-in tool that the first release lacked, so workflows may use its name for another. */
  addedLater?: boolean;
}

export type KnownTools = Record<string, KnownTool>;

export interface KnownHost {
  tools: KnownTools;
  interpreters: string[];
  mcpServers: string[];
  /** What keeps a name from meaning a model, if anything. */
  modelProblem(kind: "agent" | "judge", model: string): string | undefined;
  /** The host has nothing else. Otherwise it may add to all this, or replace any of it. */
  isComplete: boolean;
}

/** The given arguments, as those that the tool has or nearly has (`pth` for `read`), and the rest (`url`). */
export function sortArguments(
  { parameters }: KnownTool,
  args: Json,
): { familiar: string[]; foreign: string[] } {
  const names = Object.keys((isObject(parameters) && parameters.properties) || {});
  const given = isObject(args) ? Object.keys(args) : [];
  const familiar = given.filter((key) => names.includes(key) || nearMiss(key, names));
  return { familiar, foreign: given.filter((key) => !familiar.includes(key)) };
}

/** Whether a call of a built-in tool's name may well be meant for a host's own tool. */
export function meansAnotherTool(tool: KnownTool, args: Json): boolean {
  const { builtIn, parameters } = tool;
  if (!builtIn || !isObject(parameters) || !isObject(args)) return false;
  if (Object.keys(args).length === 0)
    return Array.isArray(parameters.required) && parameters.required.length > 0;
  return sortArguments(tool, args).foreign.length > 0;
}

/**
 * The tools to hold a workflow's calls to. Unless the host is complete, that leaves out a built-in tool
 * that is called with none of its arguments, and what a host's tool of a later name would differ in.
 */
export function toolsToCheck(host: KnownHost, definition: Definition): KnownTools {
  if (host.isComplete) return host.tools;
  const tools = mapValues(host.tools, (tool) =>
    tool.addedLater ? { ...tool, result: undefined } : tool,
  );
  for (const { node } of allNodes(definition)) {
    if (node.node !== "tool") continue;
    const tool = getOwn(tools, node.tool);
    if (!tool?.builtIn) continue;
    const { familiar, foreign } = sortArguments(tool, node.args ?? {});
    if (foreign.length > 0 && (tool.addedLater || familiar.length === 0)) delete tools[node.tool];
  }
  return tools;
}
