import { getOwn } from "../base/json.js";
import type { Host, Tool } from "../protocol/host.js";

/** The tools that need nothing from a host, so every run has them. */
export const BUILT_IN_TOOLS: Record<string, Tool> = {
  now: {
    description: "Gives the current date and time in UTC, as ISO 8601 text.",
    parameters: { type: "object", properties: {}, additionalProperties: false },
    repeatable: true,
    run: () => new Date().toISOString(),
  },
};

/** A host's own tool comes before a built-in one of the same name. */
export function toolOf(host: Host, name: string): Tool | undefined {
  return getOwn(host.tools, name) ?? getOwn(BUILT_IN_TOOLS, name);
}

export function toolNames(host: Host): string[] {
  return Object.keys({ ...host.tools, ...BUILT_IN_TOOLS });
}
