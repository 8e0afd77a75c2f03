// What is known of the host that the command line would give a workflow. Nothing is started.
import { dirname } from "node:path";
import { type Diagnostic, WorkflowError } from "../base/diagnostic.js";
import { getOwn, type JsonSchema, mapValues } from "../base/json.js";
import { nearMiss } from "../base/wording.js";
import type { KnownHost, KnownTool, KnownTools } from "../check/known-host.js";
import type { Config } from "../generated/config.js";
import type { Host, Tool } from "../protocol/host.js";
import { BUILT_IN_TOOLS } from "../runtime/host-tools.js";
import { FILE_SCHEMA } from "../schema/file.js";
import { readConfig } from "./config.js";
import { findConfig } from "./config-names.js";
import { problemWithModel } from "./models/aliases.js";
import { API_RESULT, apiTools } from "./tools/apis.js";
import { COMMAND_RESULT, commandParameters } from "./tools/commands.js";
import type { McpTool } from "./tools/mcp.js";
import { workspaceTools } from "./tools/workspace.js";

/** The built-in tools that are not listed here give any text. */
const BUILT_IN_RESULTS: Record<string, JsonSchema> = {
  now: { type: "string", format: "date-time" },
  "read-file": FILE_SCHEMA,
};

const ADDED_LATER = ["now", "read-file", "write-file"];

function toolsOf({ apis = {}, commands = {} }: Config): KnownTools {
  return {
    ...mapValues({ ...BUILT_IN_TOOLS, ...workspaceTools(".") }, ({ parameters }, name) => ({
      parameters,
      result: getOwn(BUILT_IN_RESULTS, name) ?? { type: "string" },
      builtIn: true,
      addedLater: ADDED_LATER.includes(name),
    })),
    ...mapValues(apiTools(apis, {}), ({ parameters }) => ({ parameters, result: API_RESULT })),
    ...mapValues(commands, (command) => ({
      parameters: commandParameters(command),
      result: COMMAND_RESULT,
    })),
  };
}

function describe(config: Config): KnownHost {
  return {
    tools: toolsOf(config),
    interpreters: Object.keys(config.interpreters ?? {}),
    mcpServers: Object.keys(config.mcpServers ?? {}),
    modelProblem(_, model) {
      // A bare name, such as "large", is what a host's own adapter would take.
      const isOurs = model.includes("/") || nearMiss(model, Object.keys(config.aliases ?? {}));
      return isOurs ? problemWithModel(model, config) : undefined;
    },
    isComplete: false,
  };
}

interface ConfigSearch {
  /** The config to use, instead of looking for one. */
  config?: string;
  /** Where to look, in order. Default: the current folder, then the workflow's. */
  folders?: readonly string[];
  /** Gives a config, or throws a `WorkflowError`. */
  read?(file: string): Config;
}

export interface KnownSetup {
  host: KnownHost;
  config: Config;
  configFile?: string;
  /** The config's mistakes. With any, only what is built in is known. */
  diagnostics: Diagnostic[];
}

export function configFileOf(workflowFile: string, search: ConfigSearch): string | undefined {
  return search.config ?? findConfig(search.folders ?? [".", dirname(workflowFile)]);
}

export function knownHostOf(workflowFile: string, search: ConfigSearch = {}): KnownSetup {
  const { read = readConfig } = search;
  const configFile = configFileOf(workflowFile, search);
  try {
    const config = configFile === undefined ? {} : read(configFile);
    return { host: describe(config), config, configFile, diagnostics: [] };
  } catch (error) {
    if (!(error instanceof WorkflowError)) throw error;
    return { host: describe({}), config: {}, configFile, diagnostics: error.diagnostics };
  }
}

/** All of a host, once it is open. `own` is the module whose parts replace the config's. */
export function completeHost({ host, config }: KnownSetup, open: Host, own: Host): KnownHost {
  const opened = mapValues(open.tools ?? {}, (tool: Tool | McpTool, name): KnownTool => {
    const { parameters } = tool;
    if (getOwn(own.tools, name)) return { parameters };
    return "result" in tool ? { parameters, result: tool.result } : { ...getOwn(host.tools, name) };
  });
  return {
    tools: { ...host.tools, ...opened },
    interpreters: Object.keys(open.interpreters ?? {}),
    mcpServers: host.mcpServers,
    modelProblem: (kind, model) => (own[kind] ? undefined : problemWithModel(model, config)),
    isComplete: true,
  };
}
