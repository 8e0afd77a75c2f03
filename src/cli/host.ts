// The host of every command that makes calls, from its flags.

import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { findConfig } from "../adapters/config-names.js";
import { readEnvironment } from "../adapters/dotenv.js";
import { type OpenHost, openHost as openConfiguredHost } from "../adapters/host.js";
import { DocketError, messageOf } from "../base/errors.js";
import type { Environment } from "../base/secrets.js";
import { quote } from "../base/wording.js";
import type { Definition } from "../language/definition.js";
import type { Embed } from "../learning/judge.js";
import type { Host, Models } from "../protocol/host.js";
import { toNumber } from "./flag-values.js";
import { collect } from "./input.js";

export interface HostFlags {
  host?: string;
  config?: string;
  model?: string;
  judge?: string;
  workspace?: string;
  learned?: string[];
  audit?: number;
}

export interface HostNeeds {
  /** The workflow to be run. Without it, everything that is configured is started. */
  definition?: Definition;
  /** The workspace when --workspace is not given: a folder of the run's own. */
  defaultWorkspace: string;
  /** Where relative paths start, and the config and `.env` are looked for. Default: the current folder. */
  directory?: string;
}

export function addHostFlags(command: Command): Command {
  return command
    .option("--host <module>", "a module whose default export is a Host")
    .option("--config <file>", "the config to use instead of docket.config.yaml")
    .option("--model <model>", "the model for every agent, such as anthropic/<id>")
    .option("--judge <model>", "the model for every judge")
    .option("--learned <file>", "a learned judge to put in front of the real one", collect)
    .option(
      "--audit <share>",
      "the share of its requests that go to the real judge anyway",
      toNumber,
    )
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

function workspaceFrom(workspace: string | undefined, { defaultWorkspace }: HostNeeds): string {
  if (workspace === undefined) return defaultWorkspace;
  if (workspace !== "" && canBeFolder(resolve(workspace))) return workspace;
  throw new DocketError(
    "invalid_usage",
    `--workspace needs a folder, but got ${quote(workspace)}.`,
  );
}

/** The variables that a `.env` has put into the process's own, of which no other run may inherit any. */
const exported = new Set<string>();

function environmentOf(directories: readonly string[], runFolder: string): Environment {
  const own = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !exported.has(name)),
  );
  // Commands that make no calls read no `.env`, and all must agree on where the journal is.
  const { DOCKET_HOME, ...variables } = readEnvironment(directories, own);
  if (
    variables.DOCKET_ENCRYPTION_KEY &&
    !readEnvironment([".", runFolder], own).DOCKET_ENCRYPTION_KEY
  ) {
    throw new DocketError(
      "invalid_key",
      "DOCKET_ENCRYPTION_KEY would encrypt nothing in the .env beside the config. Set it in the environment, or in the current folder's .env.",
    );
  }
  return { ...variables, ...(own.DOCKET_HOME !== undefined && { DOCKET_HOME: own.DOCKET_HOME }) };
}

function exportToProcess(environment: Environment): void {
  for (const name of exported) delete process.env[name];
  exported.clear();
  for (const [name, value] of Object.entries(environment)) {
    if (name in process.env) continue;
    process.env[name] = value;
    exported.add(name);
  }
}

/** The config's path, if there is one, and the variables of the `.env` files beside it and here. */
function findSettings(
  flags: HostFlags,
  definition: Definition | undefined,
  locate = (path: string): string => path,
): { config?: string; environment: Environment } {
  const workflowFolder = dirname(definition?.steps[0]?.position.file ?? ".");
  const config =
    flags.config === undefined
      ? findConfig([".", workflowFolder].map(locate))
      : locate(flags.config);
  const folder = locate(".");
  const environment = environmentOf(
    [config === undefined ? folder : dirname(config), folder],
    folder,
  );
  return { config, environment };
}

export async function openEmbeddings(flags: HostFlags, definition: Definition): Promise<Embed> {
  const { config, environment } = findSettings(flags, definition);
  const { readConfig } = await import("../adapters/config.js");
  const { configuredEmbeddings } = await import("../adapters/models/embeddings.js");
  return configuredEmbeddings(config === undefined ? {} : readConfig(config), environment);
}

/**
 * A run's host, which must be closed on every way out. The process is left as it is, unless there is
 * a host module: that can find the keys of `.env` only in `process.env`.
 */
export async function openRunHost(
  flags: HostFlags,
  needs: HostNeeds,
): Promise<{ host: OpenHost; environment: Environment }> {
  const { definition, directory } = needs;
  const locate = (path: string): string =>
    directory === undefined ? path : resolve(directory, path);
  let { config, environment } = findSettings(flags, definition, locate);
  if (flags.host !== undefined) {
    exportToProcess(environment);
    // The module may set more variables as it loads.
    environment = process.env;
  }
  const host = await openConfiguredHost({
    config,
    env: environment,
    workspace: workspaceFrom(flags.workspace && locate(flags.workspace), needs),
    models: modelsOf(flags),
    // No run stores these, so they are always from the current folder.
    learned: flags.learned,
    audit: flags.audit,
    overrides: flags.host === undefined ? undefined : await importHost(locate(flags.host)),
    workflows: definition && [{ definition }],
  });
  return { host, environment };
}

/** For a command with one host. `.env` goes into `process.env`, whose keys no message may show. */
export async function openHost(flags: HostFlags, needs: HostNeeds): Promise<OpenHost> {
  const { host, environment } = await openRunHost(flags, needs);
  if (environment !== process.env) exportToProcess(environment);
  return host;
}
