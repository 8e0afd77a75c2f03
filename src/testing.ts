import { fileURLToPath } from "node:url";
import { knownHostOf } from "./adapters/known-host.js";
import { type Exploration, type ExploreOptions, exploreFile } from "./scenarios/explore/explore.js";

export { type EvaluateOptions, type Evaluation, evaluate, liftJudge } from "./evaluation/index.js";
export { type LoadedScenario, loadScenarios, testScenarios } from "./scenarios/load.js";
export type { Exploration, ExploreOptions };

/** Searches a workflow for faults, as `docket explore` does. Throws if it or its rules are invalid. */
export async function explore(
  file: string | URL,
  options: ExploreOptions = {},
): Promise<Exploration> {
  const path = file instanceof URL ? fileURLToPath(file) : file;
  const { tools } = knownHostOf(path).host;
  const { runs, coverage, findings, notes } = await exploreFile(path, options, tools);
  return { runs, coverage, findings, notes };
}
