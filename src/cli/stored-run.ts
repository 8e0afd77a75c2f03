import type { Journal } from "../journal/store.js";
import type { RunHeader } from "../protocol/run-record.js";
import { type DriveFlags, type Driven, scenarioOf } from "./drive.js";
import { absolutePaths, returnToDirectory, type Settings } from "./settings.js";

/** Goes to a stored run's folder, and gives the flags that it started with, under those given now. */
export async function returnToRun(
  journal: Journal,
  header: RunHeader,
  flags: DriveFlags,
): Promise<{ driven: Required<Pick<Driven, "repeat">> & Driven; flags: DriveFlags }> {
  const { runId, definition, file, models, reuse } = header;
  const settings: Settings = header.settings ?? {};
  const given = absolutePaths(flags);
  returnToDirectory(settings);
  const live = given.host ?? given.config;
  const scenario =
    file && !live ? await scenarioOf(file, header.definition, settings.scenario) : undefined;
  const repeat = Object.entries(given).flatMap(([name, path]) => [`--${name}`, path]);
  return {
    driven: { journal, runId, definition, scenario, reuse, repeat },
    flags: { ...flags, ...settings, ...given, model: models.agent, judge: models.judge },
  };
}
