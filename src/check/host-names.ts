// Whether the host has the tools, interpreters and models that a workflow names.
import { didYouMean, nearMiss, quote } from "../base/wording.js";
import { isToolPattern } from "../language/agents.js";
import type { Definition, Node } from "../language/definition.js";
import { traitsOf } from "../language/kinds.js";
import { allNodes } from "../language/nodes.js";
import { type KnownHost, type KnownTool, sortArguments } from "./known-host.js";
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

/** The same for `raed`, `reead` and `Read` as for `read`. */
const lettersOf = (name: string): string =>
  [...name.toLowerCase().replace(/(.)\1+/g, "$1")].sort().join("");

/** Whether `name` is a slip for the tool `near`, and not another word, as `fund` is beside `find`. */
function isSlip(name: string, near: string, tool: KnownTool, node: Node): boolean {
  if (lettersOf(name) === lettersOf(near)) return true;
  if (tool.addedLater) return false;
  const { familiar, foreign } = sortArguments(tool, (node.node === "tool" && node.args) || {});
  if (foreign.length > 0) return false;
  return !tool.builtIn || familiar.length > 0 || name.length < near.length;
}

/** Unless the host is complete, a name that is no slip is taken for one of its own tools. */
function toolProblem(name: string, node: Node, host: KnownHost): string | undefined {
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
  const names = Object.keys(host.tools);
  const near = nearMiss(name, names);
  const isWrong =
    host.isComplete || (near && isSlip(name, near, host.tools[near] as KnownTool, node));
  return isWrong ? `No tool is named ${quote(name)}.${didYouMean(name, names)}` : undefined;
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
        say("unknown-tool", call.tool, toolProblem(call.tool, node, host));
      } else if (call.kind === "script") {
        say("unknown-interpreter", call.interpreter, interpreterProblem(call.interpreter, host));
      } else if (call.kind !== "ask" && call.model !== undefined) {
        say("unknown-model", call.model, host.modelProblem(call.kind, call.model));
      }
    }
  }
}
