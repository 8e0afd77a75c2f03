// Whether the host has the tools, interpreters and models that a workflow names.
import { didYouMean, quote } from "../base/wording.js";
import { isToolPattern } from "../language/agents.js";
import type { Definition, Node } from "../language/definition.js";
import { traitsOf } from "../language/kinds.js";
import { allNodes } from "../language/nodes.js";
import type { KnownHost } from "./known-host.js";
import { at, type Reporter, type Site } from "./reporter.js";

/** Where a node names something, or else the Markdown agent that does. */
function siteOf(node: Node, name: string): Site {
  for (const field of ["tool", "tools", "with", "model"]) {
    const value = (node as unknown as Record<string, unknown>)[field];
    if (value === name) return at(node, field);
    if (Array.isArray(value) && value.includes(name)) return at(node, field, value.indexOf(name));
  }
  return at(node, "agent" in node ? "agent" : "delegates");
}

/** Unless the host is complete, a name that is like no other is taken for one of its own tools. */
function toolProblem(name: string, host: KnownHost): string | undefined {
  if (Object.hasOwn(host.tools, name)) return undefined;
  const server = /^mcp__(.+?)__/.exec(name)?.[1];
  if (
    server !== undefined &&
    !host.mcpServers.some((other) => name.startsWith(`mcp__${other}__`))
  ) {
    const hint = didYouMean(server, host.mcpServers);
    if (hint) return `The config has no MCP server ${quote(server)}.${hint}`;
  }
  if (isToolPattern(name)) return undefined;
  const hint = didYouMean(name, Object.keys(host.tools));
  return hint || host.isComplete ? `No tool is named ${quote(name)}.${hint}` : undefined;
}

function interpreterProblem(name: string, { interpreters }: KnownHost): string | undefined {
  if (interpreters.includes(name)) return undefined;
  const hint =
    didYouMean(name, interpreters) || ' Name its program under "interpreters" in the config.';
  return `No interpreter is named ${quote(name)}.${hint}`;
}

export function checkHostNames(definition: Definition, host: KnownHost, report: Reporter): void {
  for (const { node, definition: owner } of allNodes(definition)) {
    const say = (code: string, name: string, problem: string | undefined): void => {
      if (problem) report.error(code, problem, siteOf(node, name));
    };
    for (const call of traitsOf(node).calls(node, owner)) {
      if (call.kind === "tool") {
        say("unknown-tool", call.tool, toolProblem(call.tool, host));
      } else if (call.kind === "script") {
        say("unknown-interpreter", call.interpreter, interpreterProblem(call.interpreter, host));
      } else if (call.kind !== "ask" && call.model !== undefined) {
        say("unknown-model", call.model, host.modelProblem(call.kind, call.model));
      }
    }
  }
}
