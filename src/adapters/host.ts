// A whole host from a config: its models, commands, APIs, MCP servers and the workspace's tools.

import { dirname, resolve } from "node:path";
import type { Environment } from "../base/secrets.js";
import { matchesWildcard } from "../base/wildcard.js";
import type { Config, McpServer } from "../generated/config.js";
import { isToolPattern } from "../language/agents.js";
import type { Definition } from "../language/definition.js";
import type { Judge } from "../learning/judge.js";
import type { Host, Models, Tool } from "../protocol/host.js";
import { requirementsOf } from "../runtime/requirements.js";
import { readEnvironment } from "./dotenv.js";
import { configuredModels } from "./models/configured.js";
import { apiTools, checkApis } from "./tools/apis.js";
import { commandTools } from "./tools/commands.js";
import { interpreters } from "./tools/interpreters.js";
import { mcpTools } from "./tools/mcp.js";
import { textTools, transferTools } from "./tools/workspace.js";

export interface HostOptions {
  /** A config, or the path of its file. Default: only the built-in providers. */
  config?: Config | string;
  /** The folder of the file tools, commands and scripts. Without it the host has none of them. */
  workspace?: string;
  /** The run's own models. An agent's also serves judges that have no other. */
  models?: Models;
  /** Replaces the config's judge, agent, tools and interpreters, one by one. */
  overrides?: Host;
  /** Files of learned judges, besides those of the config. */
  learned?: readonly string[];
  /** Replaces each learned judge's own share of audits. */
  audit?: number;
  /** What the host will run. MCP servers are then started only if one of these needs them. */
  workflows?: readonly { definition: Definition }[];
  /** Default: the process's variables, over those of the `.env` beside the config. */
  env?: Environment;
}

export interface OpenHost extends Host {
  /** Stops the MCP servers. */
  close(): Promise<void>;
}

/** A bare name may be any server's, but `mcp__server__tool` is only that server's. */
function serversFor(missing: string[], { mcpServers = {} }: Config): Record<string, McpServer> {
  const needed = Object.entries(mcpServers).filter(([server]) =>
    missing.some((tool) => !tool.startsWith("mcp__") || tool.startsWith(`mcp__${server}__`)),
  );
  return Object.fromEntries(needed);
}

/** Not an error, as agents' files that people share name servers that not everybody has. */
function warnOfEmptyPatterns(wanted: string[], names: string[]): void {
  for (const pattern of new Set(wanted.filter(isToolPattern))) {
    if (names.some((name) => matchesWildcard(pattern, name))) continue;
    const message = `An agent runs without ${pattern}, which matches no tool. Add the server to the config's "mcpServers".`;
    process.emitWarning(message, "DocketWarning");
  }
}

function localTools(config: Config, workspace: string, env: Environment): Record<string, Tool> {
  const commands = commandTools(config.commands ?? {}, { cwd: workspace, env });
  return { ...textTools(workspace), ...commands };
}

/** Call `close` when the runs that use the host have ended, however they ended. */
export async function openHost(options: HostOptions = {}): Promise<OpenHost> {
  const { config: given = {}, workspace, overrides = {}, workflows } = options;
  // The reader brings a compiled schema, which a run with no config file need not load.
  const config =
    typeof given === "string" ? (await import("./config.js")).readConfig(given) : given;
  const home = typeof given === "string" ? dirname(resolve(given)) : process.cwd();
  const env = options.env ?? readEnvironment([home]);
  const models = configuredModels(config, env, options.models);
  const inConfig = (config.learned ?? []).map((file) => resolve(home, file));
  const learned = [
    ...new Set([...(options.learned ?? []).map((file) => resolve(file)), ...inConfig]),
  ];
  let judge: Judge = overrides.judge?.bind(overrides) ?? models.judge;
  if (learned.length > 0) {
    const { behindLearned } = await import("./learned.js");
    judge = behindLearned(learned, judge, { config, env, audit: options.audit });
  }

  const own = { ...(workspace && localTools(config, workspace, env)), ...overrides.tools };
  const tools = { ...apiTools(config.apis ?? {}, env), ...own };
  const wanted = workflows
    ?.flatMap(({ definition }) => [...requirementsOf(definition).tools.keys()])
    .filter((name) => !Object.hasOwn(own, name));
  checkApis(config.apis ?? {}, env, wanted ?? []);
  const missing = wanted?.filter((name) => !Object.hasOwn(tools, name));
  const servers = missing ? serversFor(missing, config) : (config.mcpServers ?? {});
  const mcp = await mcpTools(servers, { env, cwd: home });
  warnOfEmptyPatterns(missing ?? [], Object.keys({ ...mcp.tools, ...tools }));

  return {
    judge,
    agent: overrides.agent?.bind(overrides) ?? models.agent,
    checkFile: (kind, ...rest) => (overrides[kind] ? overrides : models).checkFile?.(kind, ...rest),
    resolveModel(kind, model) {
      if (!overrides[kind]) return models.resolveModel(kind, model);
      return overrides.resolveModel ? overrides.resolveModel(kind, model) : model;
    },
    // These came later than the others, so they yield to an MCP server's tools of the same names.
    tools: { ...(workspace && transferTools(workspace)), ...mcp.tools, ...tools },
    interpreters: {
      ...(workspace && interpreters(config.interpreters ?? {}, { cwd: workspace, env })),
      ...overrides.interpreters,
    },
    close: mcp.close,
  };
}
