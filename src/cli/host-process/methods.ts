// What a host module's process and the command that started it ask of each other.
import type { Environment } from "../../base/secrets.js";
import type { Tool } from "../../protocol/host.js";

type ModelKind = "agent" | "judge";

/** A host without its functions. */
export interface HostOutline {
  functions: (ModelKind | "resolveModel" | "checkFile")[];
  tools: Record<string, Omit<Tool, "run"> & { canRun: boolean }>;
  interpreters: string[];
  /** The module may have set more variables as it loaded. */
  environment: Environment;
}

export interface HostCall {
  id: number;
  kind: ModelKind | "checkFile" | "tool" | "interpreter";
  /** Of the tool or interpreter. */
  name?: string;
  /** What comes before the request or context. */
  args: unknown[];
  /** The request or context, without its signal and its functions. */
  context: object;
  /** The names of those functions. */
  callbacks: string[];
}

export interface ChildMethods {
  load(file: string): Promise<HostOutline>;
  resolveModel(request: { kind: ModelKind; model?: string }): string | undefined;
  call(call: HostCall): Promise<unknown>;
  abort(id: number): void;
}

export interface ParentMethods {
  callback(request: { id: number; name: string; args: unknown[] }): unknown;
}
