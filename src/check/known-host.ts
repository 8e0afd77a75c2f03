// What can be told of a host without running a workflow on it.
import { isObject, type Json, type JsonSchema } from "../base/json.js";
import { nearMiss } from "../base/wording.js";

export interface KnownTool {
  parameters?: JsonSchema;
  result?: JsonSchema;
  /** Nobody chose its name for this project, so a host may well have another tool of that name. */
  builtIn?: boolean;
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

/** Whether the arguments are too unlike a built-in tool's to be a slip: `url` for `read`, but not `pth`. */
export function meansAnotherTool({ builtIn, parameters }: KnownTool, args: Json): boolean {
  if (!builtIn || !isObject(parameters) || !isObject(args)) return false;
  const names = Object.keys(parameters.properties ?? {});
  const given = Object.keys(args);
  if (given.length === 0)
    return Array.isArray(parameters.required) && parameters.required.length > 0;
  return given.some((key) => !names.includes(key) && nearMiss(key, names) === undefined);
}
