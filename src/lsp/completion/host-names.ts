// The tools and models that a workflow could name. Nothing that the config names is started.
import { join } from "node:path";
import { CompletionItemKind } from "vscode-languageserver";
import { CONFIG_NAMES } from "../../adapters/config-names.js";
import { BUILT_IN } from "../../adapters/models/built-in.js";
import { workspaceTools } from "../../adapters/tools/workspace.js";
import { isObject, type Json, member } from "../../base/json.js";
import { toolNames as builtInNames, toolOf } from "../../runtime/host-tools.js";
import { foldersAround, type Project } from "../project.js";
import { parseTree } from "../text/tree.js";
import type { Suggestion } from "./suggestion.js";

/** The nearest config, beside the file or above it. It may be half-typed too. */
export function configNear(project: Project, file: string): Json {
  const text = foldersAround(file)
    .flatMap((folder) => CONFIG_NAMES.map((name) => project.text(join(folder, name))))
    .find((found) => found !== undefined);
  return text === undefined ? null : parseTree(text).value;
}

function section(config: Json, name: string): [string, Json][] {
  const value = member(config, name);
  return isObject(value) ? Object.entries(value) : [];
}

export function toolNames(config: Json): Suggestion[] {
  const tool = (label: string, detail: string, description?: Json): Suggestion => ({
    label,
    kind: CompletionItemKind.Function,
    detail,
    documentation: typeof description === "string" ? description : undefined,
  });
  return [
    ...section(config, "commands").map(([name, command]) =>
      tool(name, "command", member(command, "description")),
    ),
    ...section(config, "apis").flatMap(([name, api]) =>
      ["get", "send"].map((verb) => tool(`${name}-${verb}`, "API", member(api, "description"))),
    ),
    ...Object.entries(workspaceTools(".")).map(([name, { description }]) =>
      tool(name, "built in", description),
    ),
    ...builtInNames({}).map((name) => tool(name, "built in", toolOf({}, name)?.description)),
    ...section(config, "mcpServers").map(([name]) =>
      tool(`mcp__${name}__`, "a tool of this MCP server"),
    ),
  ];
}

export function modelNames(config: Json): Suggestion[] {
  const model = (label: string, detail: string): Suggestion => ({
    label,
    kind: CompletionItemKind.Value,
    detail,
  });
  const aliases = section(config, "aliases");
  const named = [...aliases, ...section(config, "models")]
    .flatMap(([, value]) => value)
    .filter((value) => typeof value === "string");
  const priced = section(config, "prices")
    .map(([name]) => name)
    .filter((name) => name.includes("/"));
  const providers = [
    ...section(config, "providers").map(([name]) => name),
    ...Object.keys(BUILT_IN),
  ];
  return [
    ...aliases.map(([name]) => model(name, "alias")),
    ...[...named, ...priced].map((name) => model(name, "in the config")),
    ...providers.map((name) => model(`${name}/`, "provider")),
  ];
}

export function interpreterNames(config: Json): Suggestion[] {
  return section(config, "interpreters").map(([label]) => ({
    label,
    kind: CompletionItemKind.Value,
  }));
}
