import { readdirSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { DocketError } from "../base/errors.js";
import { member } from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { pathFrom } from "../base/paths.js";
import { didYouMean, listOf, quote } from "../base/wording.js";
import { readSource } from "../load/source.js";
import { readSuite, type Scenario, type Suite } from "./scenario-file.js";

export const SCENARIO_FILE = /\.scenarios\.(ya?ml|json)$/i;

function filesUnder(folder: string, deep: boolean): string[] {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) =>
    a.name < b.name ? -1 : 1,
  );
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return SCENARIO_FILE.test(entry.name) ? [path] : [];
    return deep && entry.name !== "node_modules" && !entry.name.startsWith(".")
      ? filesUnder(path, deep)
      : [];
  });
}

/** The named files, and the scenario files under the named folders. Each path must give one. */
export function findScenarioFiles(paths: readonly string[]): string[] {
  const files = (paths.length > 0 ? paths : ["."]).flatMap((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw new DocketError("no_scenarios", `There is no file or folder ${path}.`);
    const found = stats.isDirectory() ? filesUnder(path, true) : [path];
    if (found.length === 0)
      throw new DocketError("no_scenarios", `There is no *.scenarios.yaml file under ${path}.`);
    return found;
  });
  return [...new Map(files.map((file) => [resolve(file), file])).values()];
}

/** The workflow file that a scenario file names, even if the rest of it is invalid. */
function workflowNamedBy(file: string): string | undefined {
  const named = member(readSource(file, LIMITS.scenarioBytes).source?.value, "workflow");
  return typeof named === "string" ? pathFrom(file, named) : undefined;
}

/**
 * The scenario files of a workflow that lie directly in these folders. `broken` is the error of the
 * first invalid one that may be this workflow's.
 */
export function suitesFor(
  workflowFile: string,
  folders: string[],
  isWanted: (file: string) => boolean = () => true,
): { suites: Suite[]; broken?: unknown } {
  const isOurs = (file: string): boolean => resolve(file) === resolve(workflowFile);
  const distinct = new Map(folders.map((folder) => [resolve(folder), folder]));
  const suites: Suite[] = [];
  let broken: unknown;
  for (const file of [...distinct.values()].flatMap((folder) => filesUnder(folder, false))) {
    try {
      const suite = isWanted(file) ? readSuite(file) : undefined;
      if (suite && isOurs(suite.workflowFile)) suites.push(suite);
    } catch (error) {
      if (isOurs(workflowNamedBy(file) ?? workflowFile)) broken ??= error;
    }
  }
  return { suites, broken };
}

/** A workflow's scenario by name, from the scenario files in the workflow's folder. */
export function findScenario(workflowFile: string, name: string): Scenario {
  const { suites, broken } = suitesFor(workflowFile, [dirname(workflowFile)]);
  const scenarios = suites.flatMap((suite) => suite.scenarios);
  const scenario =
    scenarios.find((candidate) => candidate.name === name) ??
    scenarios.find((candidate) => candidate.name.toLowerCase() === name.toLowerCase());
  if (scenario) return scenario;
  // A broken file matters only when the scenario may be in it.
  if (broken) throw broken;
  const names = scenarios.map((candidate) => candidate.name);
  const hint =
    didYouMean(name, names) ||
    (names.length > 0 ? ` It has ${listOf(names.map(quote), "and")}.` : "");
  throw new DocketError(
    "unknown_scenario",
    `No scenario file beside ${workflowFile} has ${quote(name)} for it.${hint}`,
  );
}
