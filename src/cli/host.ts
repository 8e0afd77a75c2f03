// The host of every command that makes calls, from its flags.

import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { findConfig } from "../adapters/config-names.js";
import { type OpenHost, openHost as openConfiguredHost } from "../adapters/host.js";
import { DocketError } from "../base/errors.js";
import type { Environment } from "../base/secrets.js";
import { quote } from "../base/wording.js";
import type { Definition } from "../language/definition.js";
import type { Embed } from "../learning/judge.js";
import type { Host, Models } from "../protocol/host.js";
import { environmentOf, exportOnce, processHas } from "./environment.js";
import { toNumber } from "./flag-values.js";
import type { ModulePlace } from "./host-process/parent.js";
import { importHost } from "./import-host.js";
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

interface HostNeeds {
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

const locatorIn =
  (directory: string | undefined) =>
  (path: string): string =>
    directory === undefined ? path : resolve(directory, path);

/** The config's path, if there is one, and the variables of the `.env` files beside it and here. */
function findSettings(
  flags: HostFlags,
  definition: Definition | undefined,
  directory?: string,
): { config?: string; environment: Environment } {
  const locate = locatorIn(directory);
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
 * For the entry of a command, before any run: `.env` goes into `process.env`, where a host module
 * of this folder looks for its keys. Only the first call of a process does anything.
 */
export function loadDotenv(flags: HostFlags, definition?: Definition, directory?: string): void {
  exportOnce(findSettings(flags, definition, directory).environment);
}

async function openModule(
  place: ModulePlace,
  definition: Definition | undefined,
  models: Models,
): Promise<{ module: Host; environment: Environment }> {
  if (place.directory === process.cwd() && processHas(place.environment)) {
    // The module may set more variables as it loads.
    return { module: await importHost(place.file), environment: process.env };
  }
  const { hostInOwnProcess } = await import("./host-process/parent.js");
  return hostInOwnProcess(place, definition, models);
}

/** A run's host, which must be closed on every way out. It leaves the process as it is. */
export async function openRunHost(
  flags: HostFlags,
  needs: HostNeeds,
): Promise<{ host: OpenHost; environment: Environment }> {
  const { definition, directory } = needs;
  const locate = locatorIn(directory);
  const { config, environment: found } = findSettings(flags, definition, directory);
  const place = { directory: directory ?? process.cwd(), environment: found };
  const { module, environment } =
    flags.host === undefined
      ? { module: undefined, environment: found }
      : await openModule({ ...place, file: locate(flags.host) }, definition, modelsOf(flags));
  const host = await openConfiguredHost({
    config,
    env: environment,
    workspace: workspaceFrom(flags.workspace && locate(flags.workspace), needs),
    models: modelsOf(flags),
    // No run stores these, so they are always from the current folder.
    learned: flags.learned,
    audit: flags.audit,
    overrides: module,
    workflows: definition && [{ definition }],
  });
  return { host, environment };
}

/** For a command with one host. `.env` goes into `process.env`, whose keys no message may show. */
export async function openHost(flags: HostFlags, needs: HostNeeds): Promise<OpenHost> {
  loadDotenv(flags, needs.definition, needs.directory);
  return (await openRunHost(flags, needs)).host;
}
