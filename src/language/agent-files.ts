import type { AgentDefinition } from "./definition.js";
import { type Diagnostic, diagnose, type Place } from "./diagnostic.js";

/** Reads the Markdown agents in the named files and folders. `place` is where each was named. */
export function readAgents(named: readonly { path: string; place: Place }[]): {
  agents: Record<string, AgentDefinition>;
  diagnostics: Diagnostic[];
} {
  const refuse = ({ place }: { place: Place }) =>
    diagnose("error", "unsupported", "Markdown agents are not supported yet.", place);
  return { agents: {}, diagnostics: named.map(refuse) };
}
