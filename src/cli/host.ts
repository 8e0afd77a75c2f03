// The host of every command that makes calls, from its flags.
import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { findConfig } from "../adapters/config-names.js";
import { readEnvironment } from "../adapters/dotenv.js";
import { type OpenHost, openHost as openConfiguredHost } from "../adapters/host.js";
import { DocketError, messageOf } from "../base/errors.js";
import { quote } from "../base/wording.js";
import type { Definition } from "../language/definition.js";
import type { Host, Models } from "../protocol/host.js";

export interface HostFlags {
  host?: string;
  config?: string;
  model?: string;
  judge?: string;
  workspace?: string;
}

export interface HostNeeds {
  /** The workflow to be run. Without it, everything that is configured is started. */
  definition?: Definition;
  /** The workspace when --workspace is not given: a folder of the run's own. */
  defaultWorkspace: string;
}

export function addHostFlags(command: Command): Command {
  return command
    .option("--host <module>", "a module whose default export is a Host")
    .option("--config <file>", "the config to use instead of docket.config.yaml")
    .option("--model <model>", "the model for every agent, such as anthropic/<id>")
    .option("--judge <model>", "the model for every judge")
    .option("--workspace <dir>", "the folder that the file tools and commands work in");
}

/** The run's overrides. */
export function modelsOf({ model, judge }: HostFlags): Models {
  return { ...(model !== undefined && { agent: model }), ...(judge !== undefined && { judge }) };
}

export async function importHost(file: string): Promise<Host> {
  const module = await import(pathToFileURL(resolve(file)).href).catch((error) => {
    throw new DocketError("invalid_host", `Cannot load the host ${file}: ${messageOf(error)}`);
  });
  if (typeof module.default !== "object" || module.default === null) {
    throw new DocketError(
      "invalid_host",
      `${file} must have a default export such as { judge, agent, tools }.`,
    );
  }
  return module.default;
}

/** Whether a folder is there, or can be made there. */
function canBeFolder(path: string): boolean {
  return existsSync(path) ? statSync(path).isDirectory() : canBeFolder(dirname(path));
}

function workspaceFrom({ workspace }: HostFlags, { defaultWorkspace }: HostNeeds): string {
  if (workspace === undefined) return defaultWorkspace;
  if (workspace !== "" && canBeFolder(resolve(workspace))) return workspace;
  throw new DocketError(
    "invalid_usage",
    `--workspace needs a folder, but got ${quote(workspace)}.`,
  );
}

/** Into the process's own environment, where a host module looks for its keys. */
function loadDotenv(directories: readonly string[]): void {
  // Commands that make no calls read no `.env`, and all must agree on where the journal is.
  const { DOCKET_HOME, ...variables } = readEnvironment(directories);
  if (variables.DOCKET_ENCRYPTION_KEY && !readEnvironment(["."]).DOCKET_ENCRYPTION_KEY) {
    throw new DocketError(
      "invalid_key",
      "DOCKET_ENCRYPTION_KEY would encrypt nothing in the .env beside the config. Set it in the environment, or in the current folder's .env.",
    );
  }
  Object.assign(process.env, variables);
}

/** The host must be closed on every way out. */
export async function openHost(flags: HostFlags, needs: HostNeeds): Promise<OpenHost> {
  const { definition } = needs;
  const workflowFolder = dirname(definition?.steps[0]?.position.file ?? ".");
  const config = flags.config ?? findConfig([".", workflowFolder]);
  loadDotenv([dirname(config ?? "."), "."]);
  return openConfiguredHost({
    config,
    env: process.env,
    workspace: workspaceFrom(flags, needs),
    models: modelsOf(flags),
    overrides: flags.host === undefined ? undefined : await importHost(flags.host),
    workflows: definition && [{ definition }],
  });
}
