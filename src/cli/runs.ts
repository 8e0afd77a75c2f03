// The run service of the commands. Each run gets the host, config, `.env` and workspace that it started with.
import type { JsonObject } from "../base/json.js";
import type { Journal } from "../journal/store.js";
import type { Definition } from "../language/definition.js";
import type { HostedRun } from "../runs/live-runs.js";
import { LocalRuns, type LocalRunsOptions } from "../runs/local-runs.js";
import { hostResponder } from "../runtime/host-responder.js";
import type { Responder } from "../runtime/responder.js";
import type { Scenario } from "../scenarios/scenario-file.js";
import { workspaceOf } from "./home.js";
import { type HostFlags, modelsOf, openRunHost } from "./host.js";
import { absolutePaths, folderOf, type Settings, settingsOf } from "./settings.js";

/** All that it takes to open a run's host. */
export interface RunSetup {
  runId: string;
  definition: Definition;
  flags: HostFlags;
  /** Where the paths among the flags start. Default: the current folder. */
  directory?: string;
  /** Takes the place of the host. */
  scenario?: Scenario;
}

export async function scenarioOf(
  file: string,
  definition: Definition,
  name?: string,
): Promise<Scenario | undefined> {
  if (name === undefined) return undefined;
  const { findScenario } = await import("../scenarios/find.js");
  const { withScenarioFiles } = await import("../scenarios/files.js");
  return withScenarioFiles(findScenario(file, name), definition);
}

/** The flags that a stored run started with, under the paths that are given now. */
export async function setupOf(run: HostedRun, given: HostFlags): Promise<RunSetup> {
  const { runId, definition, file, models } = run;
  const settings: Settings = run.settings ?? {};
  const paths = absolutePaths(given);
  const { host, config, workspace } = { ...settings, ...paths };
  const isLive = paths.host ?? paths.config;
  return {
    runId,
    definition,
    flags: {
      host,
      config,
      workspace,
      model: models.agent,
      judge: models.judge,
      learned: given.learned,
      audit: given.audit,
    },
    directory: folderOf(settings),
    scenario: file && !isLive ? await scenarioOf(file, definition, settings.scenario) : undefined,
  };
}

/** Each start or resume takes a fresh responder, as a scenario's has state. */
export async function openResponders(
  journal: Journal,
  { runId, definition, flags, directory, scenario }: RunSetup,
): Promise<{ next(): Responder; close(): Promise<void> }> {
  if (scenario) {
    const { createScript } = await import("../scenarios/script.js");
    return { next: () => createScript(scenario), close: async () => {} };
  }
  const defaultWorkspace = workspaceOf(runId, journal.directory);
  const { host, environment } = await openRunHost(flags, {
    definition,
    defaultWorkspace,
    directory,
  });
  return { next: () => hostResponder(host, environment), close: () => host.close() };
}

interface CliRunsOptions
  extends Pick<LocalRunsOptions, "maxLiveRuns" | "onError" | "onEvent" | "settings"> {
  /** Whether to go on with every due run, and with the interrupted runs of services. */
  recover: boolean;
}

/** For a command that has many runs. New ones get the flags' host and models. */
export function openCliRuns(
  journal: Journal,
  flags: HostFlags,
  { recover, settings, ...options }: CliRunsOptions,
): LocalRuns {
  return new LocalRuns(journal, {
    ...options,
    recovery: recover ? "all" : "none",
    settings: { ...(settingsOf(flags) as JsonObject), ...settings },
    models: modelsOf(flags),
    async open(run) {
      const { next, close } = await openResponders(journal, await setupOf(run, flags));
      return { responder: next(), close };
    },
  });
}
